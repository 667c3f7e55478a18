import { type Candle, candleAt, firstAtOrAfter, type Series, seriesOf } from '../domain/candles.ts';
import type { Journal } from '../journal/journal.ts';

/**
 * The finest candles that a journal holds. Its minutes begin when the daemon first ran and pause when it was long
 * down, so wherever they do not fill a candle of the journal's timeframe, that candle stands in for them.
 */
export function journalSeries(journal: Journal, recordedMs: number, wantedMs: number): Series {
  const fine = journal.candles.series(journal.candles.steps()[0] ?? recordedMs);
  if (fine.stepMs === recordedMs || wantedMs % recordedMs !== 0) return fine;

  const coarse = journal.candles.series(recordedMs);
  const candles: Candle[] = [];
  let endsFine = false;
  for (const [index, time] of coarse.time.entries()) {
    const from = firstAtOrAfter(fine.time, time);
    const to = firstAtOrAfter(fine.time, time + recordedMs);
    endsFine = to - from === recordedMs / fine.stepMs;
    if (!endsFine) candles.push(candleAt(coarse, index));
    else for (let row = from; row < to; row++) candles.push(candleAt(fine, row));
  }
  if (candles.length === coarse.time.length) return coarse;

  // The last close, repeated in the last minute, marks a stand-in at the very end as a whole candle.
  const last = candles.at(-1);
  if (last && !endsFine) {
    const { close } = last;
    candles.push({
      time: last.time + recordedMs - fine.stepMs,
      open: close,
      high: close,
      low: close,
      close,
      volume: 0,
    });
  }
  return seriesOf(candles, fine.stepMs);
}
