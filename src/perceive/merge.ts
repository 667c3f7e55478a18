// Resamples candles to a longer timeframe.

import { type Candle, candleAt, type Series, seriesOf } from '../domain/candles.ts';
import { WARM_UP_CANDLES } from '../domain/snapshot.ts';
import { InputError } from '../lib/errors.ts';
import { count } from '../lib/format.ts';
import { DAY_MS, durationText, floorTo } from '../lib/time.ts';

const WEEK_MS = 7 * DAY_MS;

/** Resamples a series to the decision timeframe. Throws `InputError` if too few candles remain for a decision. */
export function resampleForDecisions(series: Series, timeframeMs: number): Series {
  const merged = resample(series, timeframeMs);
  if (merged.time.length >= WARM_UP_CANDLES) return merged;
  const held = count(merged.time.length, `${durationText(timeframeMs)} candle`);
  throw new InputError(`There are only ${held}, and at least ${WARM_UP_CANDLES} are needed to warm up the indicators.`);
}

/** Merges finer candles into candles of `timeframeMs`. A partial candle at either end of the series is left out. */
export function resample(series: Series, timeframeMs: number): Series {
  const { stepMs, time } = series;
  if (timeframeMs === stepMs) return series;
  if (timeframeMs % stepMs !== 0) {
    const [step, timeframe] = [stepMs, timeframeMs].map(durationText);
    throw new InputError(`${step} candles cannot make a ${timeframe} timeframe. Use a whole multiple of ${step}.`);
  }

  // Weeks begin on a Monday, and the Unix epoch was a Thursday.
  const anchor = timeframeMs % WEEK_MS === 0 ? 4 * DAY_MS : 0;
  const merged: Candle[] = [];
  let bucket = Number.NaN;
  for (let index = 0; index < time.length; index++) {
    const candle = candleAt(series, index);
    // Candles that open at a local midnight keep their offset from UTC, even when summer time changes it.
    const onGrid = Math.round(candle.time / stepMs) * stepMs;
    const opensAt = floorTo(onGrid - anchor, timeframeMs) + anchor;
    const current = merged.at(-1);
    if (current && opensAt === bucket) {
      current.high = Math.max(current.high, candle.high);
      current.low = Math.min(current.low, candle.low);
      current.close = candle.close;
      current.volume += candle.volume;
    } else {
      bucket = opensAt;
      merged.push({ ...candle, time: opensAt + candle.time - onGrid });
    }
  }
  const [from = 0, to = 0] = [time.at(0), time.at(-1)];
  const whole = merged.filter((candle) => candle.time >= from && candle.time + timeframeMs <= to + stepMs);
  return seriesOf(whole, timeframeMs);
}
