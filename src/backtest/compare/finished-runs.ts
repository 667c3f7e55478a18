// Sets the journals of finished runs side by side, over the dates that they share.
import type { EquityPoint } from '../../journal/equity.ts';
import { InputError } from '../../lib/errors.ts';
import { maxDrawdown, returnsOf } from '../../lib/statistics.ts';
import { DAY_MS, floorTo, iso, minuteText } from '../../lib/time.ts';
import { type DailyCurve, figuresOf } from '../figures.ts';

export interface FinishedRun {
  file: string;
  analyst: string;
  symbol: string;
  /** The equity at each close, less what the model had cost by then. */
  closes: readonly EquityPoint[];
  exits: readonly number[];
}

export type SideBySide = ReturnType<typeof sideBySide>['result'];

/** Returns the figures as `--json` prints them, and the curve of each run followed by that of buy-and-hold. */
export function sideBySide(runs: readonly [FinishedRun, ...FinishedRun[]]) {
  const from = Math.max(...runs.map(({ closes }) => closes[0]?.time ?? Infinity));
  const to = Math.min(...runs.map(({ closes }) => closes.at(-1)?.time ?? 0));
  if (from >= to) {
    const spans = runs.map(({ file, closes: [first], closes }) =>
      first
        ? `${file} runs from ${minuteText(first.time)} to ${minuteText(closes.at(-1)?.time ?? 0)}`
        : `${file} is empty`,
    );
    throw new InputError(`These runs share no dates: ${spans.join(', and ')}.`);
  }

  const times = [from];
  for (let time = floorTo(from, DAY_MS) + DAY_MS; time < to; time += DAY_MS) times.push(time);
  const starts = times.filter((time) => time === from || new Date(time).getUTCDate() === 1);
  times.push(to);

  const measure = (closes: readonly EquityPoint[], field: 'equity' | 'price', exits: readonly number[]) => {
    let index = 0;
    const equities = times.map((time) => {
      while ((closes[index + 1]?.time ?? Infinity) <= time) index++;
      return (closes[index] as EquityPoint)[field];
    });
    const curve: DailyCurve = { times, equities, exits: exits.filter((time) => time <= to) };
    const within = closes.filter(({ time }) => time > from && time <= to).map((close) => close[field]);
    const months = starts.map((start, month) => {
      const { return_pct, trades } = figuresOf(curve, start, starts[month + 1]);
      return { month: iso(start).slice(0, 7), return_pct, trades };
    });
    const max_drawdown_pct = 100 * maxDrawdown(returnsOf([equities[0] as number, ...within]));
    return { curve, figures: { ...figuresOf(curve), max_drawdown_pct, months } };
  };
  const measured = runs.map(({ closes, exits, ...names }) => ({ names, ...measure(closes, 'equity', exits) }));
  const held = measure(runs[0].closes, 'price', []);
  return {
    result: {
      from: iso(from),
      to: iso(to),
      runs: measured.map(({ names, figures }) => ({ ...names, ...figures })),
      buy_and_hold: { symbol: runs[0].symbol, ...held.figures },
    },
    curves: [...measured, held].map(({ curve }) => curve),
  };
}
