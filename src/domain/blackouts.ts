// A blackout is a span of time, dated or weekly, in which the owner allows no new risk.
import { DAY_MS, MINUTE_MS, minuteText } from '../lib/time.ts';

export const WEEK_MS = 7 * DAY_MS;

export interface Blackout {
  /** The span includes `from` and excludes `to`. For a weekly blackout, these are the times of one occurrence. */
  from: number;
  to: number;
  weekly: boolean;
  /** Whether a position is closed before the blackout begins. */
  flat: boolean;
}

/** Returns the start of the occurrence that is in force at `time` or comes next, or Infinity if there is none. */
function nextStart({ from, to, weekly }: Blackout, time: number): number {
  if (weekly) return from + (Math.floor((time - to) / WEEK_MS) + 1) * WEEK_MS;
  return time < to ? from : Infinity;
}

/** A position is closed this long before a flat blackout, which leaves time to retry a failed order. */
const CLOSE_AHEAD_MS = 5 * MINUTE_MS;

/** Returns when the next flat blackout needs the position closed. With candles, that is on the last price before it. */
export function flatFrom(blackouts: readonly Blackout[], time: number, priceIntervalMs: number): number {
  let start = Infinity;
  for (const blackout of blackouts) if (blackout.flat) start = Math.min(start, nextStart(blackout, time));
  return start - Math.max(CLOSE_AHEAD_MS, priceIntervalMs - 1);
}

/** True during a blackout, and from the time when a flat one would close a new position at once. */
export function inBlackout(blackouts: readonly Blackout[], time: number, priceIntervalMs: number): boolean {
  for (const blackout of blackouts) if (nextStart(blackout, time) <= time) return true;
  return flatFrom(blackouts, time, priceIntervalMs) <= time;
}

/** Formats a blackout as "Fri 21:00 to Sun 22:00 UTC (flat)". */
export function blackoutText({ from, to, weekly, flat }: Blackout): string {
  const text = (time: number) =>
    weekly ? `${new Date(time).toUTCString().slice(0, 3)} ${minuteText(time).slice(-5)}` : minuteText(time);
  return `${text(from)} to ${text(to)} UTC${flat ? ' (flat)' : ''}`;
}
