import type { EquityPoint } from '../../journal/equity.ts';
import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';

/** A chart is about a thousand pixels wide, so more points than this would not be seen. */
const MAX_POINTS = 2500;
const STEPS_MS = [MINUTE_MS, 15 * MINUTE_MS, HOUR_MS, 4 * HOUR_MS];

/** One point of the equity chart: the returns since the start, in percent. */
export interface CurvePoint {
  time: number;
  botPct: number;
  holdPct: number;
  /** The return under the first playbook's parameters. It is computed once a day, and is null in between. */
  frozenPct: number | null;
  /** The deepest drawdown since the previous point, so that thinning the curve hides no trough. */
  drawdownPct: number;
}

export interface CurveInput {
  capital: number;
  closes: readonly EquityPoint[];
  frozen: readonly { time: number; equity: number }[];
  modelCosts: readonly { time: number; costUsd: number }[];
}

/**
 * Builds the equity chart's lines, net of model cost. The frozen line uses the same signals, so it pays that cost too.
 */
export function curveOf({ capital, closes, frozen, modelCosts }: CurveInput): CurvePoint[] {
  const [first, last] = [closes.at(0), closes.at(-1)];
  if (!first || !last) return [];
  const stepMs = STEPS_MS.find((step) => (last.time - first.time) / step <= MAX_POINTS) ?? DAY_MS;
  const spentBy = foldUpTo(modelCosts, 0, (sum, { costUsd }) => sum + costUsd);
  const frozenBy = foldUpTo(frozen, frozen[0], (_, point) => point);

  const points: CurvePoint[] = [];
  let peak = capital;
  let drawdownPct = 0;
  let dueAt = 0;
  for (const { time, equity, price } of closes) {
    const spent = spentBy(time);
    peak = Math.max(peak, equity - spent);
    drawdownPct = Math.max(drawdownPct, (1 - (equity - spent) / peak) * 100);
    if (time < dueAt && time !== last.time) continue;
    const known = time === last.time ? frozen.at(-1) : frozenBy(time);
    const fresh = known && (time === last.time || known.time > (points.at(-1)?.time ?? 0));
    points.push({
      time,
      botPct: ((equity - spent) / capital - 1) * 100,
      holdPct: (price / first.price - 1) * 100,
      frozenPct: fresh ? ((known.equity - spent) / capital - 1) * 100 : null,
      drawdownPct,
    });
    drawdownPct = 0;
    dueAt = floorTo(time, stepMs) + stepMs;
  }
  return points;
}

/** Returns a function that gives the fold of all `items` up to a time. It must be called with times in rising order. */
export function foldUpTo<Item extends { time: number }, Value>(
  items: readonly Item[],
  start: Value,
  fold: (value: Value, item: Item) => Value,
): (time: number) => Value {
  let value = start;
  let next = 0;
  return (time) => {
    for (let item = items[next]; item && item.time <= time; item = items[++next]) value = fold(value, item);
    return value;
  };
}
