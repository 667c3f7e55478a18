import { type Candle, candleAt } from '../../domain/candles.ts';
import type { Journal } from '../../journal/journal.ts';
import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import { type Columnar, toColumns } from './columns.ts';

/** A browser draws this many candles without a pause. At one an hour, they cover over two years. */
const MAX_CANDLES = 20_000;
const LONGER_STEPS_MS = [5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS, 4 * HOUR_MS, DAY_MS];

export type ChartCandle = Omit<Candle, 'volume'>;

export interface ChartCandles {
  stepMs: number;
  columns: Columnar<ChartCandle>;
}

/** The journal's candles for the price chart, merged into longer ones if there are too many to draw. */
export function chartCandles(journal: Journal, timeframeMs: number): ChartCandles {
  const storedMs = journal.candles.steps().findLast((step) => step <= timeframeMs) ?? timeframeMs;
  const series = journal.candles.series(storedMs);
  const coveredMs = series.time.length * storedMs;
  const steps = [timeframeMs, ...LONGER_STEPS_MS.filter((step) => step % timeframeMs === 0)];
  const stepMs = steps.find((step) => coveredMs / step <= MAX_CANDLES) ?? DAY_MS;

  const merged: ChartCandle[] = [];
  for (let index = 0; index < series.time.length; index++) {
    const { time, open, high, low, close } = candleAt(series, index);
    const last = merged.at(-1);
    // A file's candles need not lie on UTC boundaries, so those that are not merged keep their own times.
    const start = stepMs === storedMs ? time : floorTo(time, stepMs);
    if (last?.time !== start) merged.push({ time: start, open, high, low, close });
    else Object.assign(last, { high: Math.max(last.high, high), low: Math.min(last.low, low), close });
  }
  return { stepMs, columns: toColumns(merged) };
}
