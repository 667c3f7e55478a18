/** One OHLCV candle. `time` is its open, in Unix milliseconds like every time in the code. */
export interface Candle {
  time: number;
  open: number;
  high: number;
  low: number;
  close: number;
  /** The volume is in coins, and is 0 if the source gives none. */
  volume: number;
}

/** Many candles, oldest first, in columns of equal length: a year of minutes takes 25 MB. Gaps are normal. */
export interface Series {
  stepMs: number;
  time: Float64Array;
  open: Float64Array;
  high: Float64Array;
  low: Float64Array;
  close: Float64Array;
  volume: Float64Array;
}

export function candleAt(series: Series, index: number): Candle {
  return {
    time: series.time[index] as number,
    open: series.open[index] as number,
    high: series.high[index] as number,
    low: series.low[index] as number,
    close: series.close[index] as number,
    volume: series.volume[index] as number,
  };
}

/** Returns when a candle closes. A daily candle is an hour short on the day that summer time begins. */
export function candleEnd({ time, stepMs }: Series, index: number): number {
  const end = (time[index] as number) + stepMs;
  return index + 1 < time.length ? Math.min(end, time[index + 1] as number) : end;
}

export function seriesOf(candles: readonly Candle[], stepMs: number): Series {
  const column = (name: keyof Candle) => Float64Array.from(candles, (candle) => candle[name]);
  return {
    stepMs,
    time: column('time'),
    open: column('open'),
    high: column('high'),
    low: column('low'),
    close: column('close'),
    volume: column('volume'),
  };
}

/** The index of the first of the sorted `times` that is at or after `time`. */
export function firstAtOrAfter(times: ArrayLike<number>, time: number): number {
  let low = 0;
  let high = times.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] as number) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the reason why these values cannot be a real candle, or null if they are valid. */
export function candleError({ open, high, low, close, volume }: Candle): string | null {
  if (!Number.isFinite(open + high + low + close + volume)) return 'a value is not a number';
  if (low <= 0 || open <= 0 || close <= 0) return 'a price is at or below zero';
  if (high < low) return 'the high is below the low';
  if (Math.max(open, close) > high || Math.min(open, close) < low) return 'the open or close lies outside high and low';
  return volume < 0 ? 'the volume is negative' : null;
}
