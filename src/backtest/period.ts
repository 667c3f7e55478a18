// Cuts a history to the dates that were asked for.
import { firstAtOrAfter, type Series } from '../domain/candles.ts';
import { WARM_UP_CANDLES } from '../domain/snapshot.ts';
import { InputError } from '../lib/errors.ts';
import { minuteText } from '../lib/time.ts';
import { lookbackMs } from '../perceive/context.ts';

/** As many candles as the daemon warms up on, after which the indicators no longer depend on where they began. */
const HISTORY_CANDLES = 300;

/** The times of the first and last decision, and the number of decisions. */
export interface Period {
  from: number;
  to: number;
  decisions: number;
}

/** Finds the decisions from `from` to `to` among the `coarse` candles, and keeps the `fine` ones that they need. */
export function cutToPeriod(fine: Series, coarse: Series, from = 0, to = Infinity): { series: Series; period: Period } {
  const { time: opens, stepMs } = coarse;
  const closeOf = (index: number) => (opens.at(index) as number) + stepMs;
  const first = Math.max(WARM_UP_CANDLES - 1, firstAtOrAfter(opens, from - stepMs));
  const end = firstAtOrAfter(opens, to - stepMs + 1);
  if (first >= end) {
    const usable = `${minuteText(closeOf(WARM_UP_CANDLES - 1))} to ${minuteText(closeOf(-1))}`;
    throw new InputError(
      `No candle can be decided between --from and --to. After ${WARM_UP_CANDLES} to warm up, they run from ${usable}.`,
    );
  }
  const warmUpFrom = Math.min(opens[first + 1 - HISTORY_CANDLES] ?? 0, closeOf(first) - lookbackMs(stepMs));
  const start = firstAtOrAfter(fine.time, warmUpFrom);
  const stop = end === opens.length && to === Infinity ? fine.time.length : firstAtOrAfter(fine.time, closeOf(end - 1));
  return {
    series: sliceSeries(fine, start, stop),
    period: { from: closeOf(first), to: closeOf(end - 1), decisions: end - first },
  };
}

export const sliceSeries = (series: Series, start: number, end: number): Series => ({
  stepMs: series.stepMs,
  time: series.time.subarray(start, end),
  open: series.open.subarray(start, end),
  high: series.high.subarray(start, end),
  low: series.low.subarray(start, end),
  close: series.close.subarray(start, end),
  volume: series.volume.subarray(start, end),
});
