// Figures for a part of an equity curve, so that replays and comparisons measure in the same way.
import { knowledgeCutoff } from '../domain/model-catalog.ts';
import { returnsOf, sharpe } from '../lib/statistics.ts';
import { DAY_MS, iso, YEAR_DAYS } from '../lib/time.ts';

/** With fewer trades than this, a result is mostly luck. */
export const ENOUGH_TRADES = 30;

/** The analyst's name for recorded signals whose source names none, or several. */
export const UNNAMED_ANALYST = 'recorded signals';

/** An account's equity at the start, at the first close of each later day, and at the end. */
export interface DailyCurve {
  times: readonly number[];
  equities: readonly number[];
  /** When each trade closed. */
  exits: readonly number[];
}

export interface PartFigures {
  days: number;
  return_pct: number;
  sharpe: number;
  trades: number;
}

/** The yearly Sharpe ratio of daily levels. A market that closes at weekends has fewer daily returns in a year. */
export function dailySharpe(levels: readonly number[], days: number): number {
  return sharpe(returnsOf(levels), YEAR_DAYS * Math.min(1, (levels.length - 1) / days || 1));
}

/** Measures the curve between its first points at or after `from` and `to`. */
export function figuresOf({ times, equities, exits }: DailyCurve, from = 0, to = Infinity): PartFigures {
  const last = times.length - 1;
  const indexAt = (time: number) => (time > (times[last] ?? 0) ? last : times.findIndex((point) => point >= time));
  const [start, end] = [indexAt(from), indexAt(to)];
  const [startsAt = 0, endsAt = 0] = [times[start], times[end]];
  const levels = equities.slice(start, end + 1);
  const days = (endsAt - startsAt) / DAY_MS;
  return {
    days,
    return_pct: ((levels.at(-1) ?? 1) / (levels[0] ?? 1) - 1) * 100,
    sharpe: dailySharpe(levels, days),
    trades: days === 0 ? 0 : exits.filter((time) => time >= startsAt && (end === last || time < endsAt)).length,
  };
}

export type ModelMemory = ReturnType<typeof splitAtCutoff>;

/** Sets the days that a model may remember apart from those that it cannot. It is null if the cutoff is not known. */
export function splitAtCutoff(analyst: string, curve: () => DailyCurve) {
  const cutoff = knowledgeCutoff(analyst);
  if (cutoff === null) return null;
  const points = curve();
  return { cutoff: iso(cutoff), before: figuresOf(points, 0, cutoff), after: figuresOf(points, cutoff) };
}
