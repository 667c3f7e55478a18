export interface Candle {
  /** The open, in milliseconds. */
  readonly time: number;
  readonly open: number;
  readonly high: number;
  readonly low: number;
  readonly close: number;
  readonly volume: number;
}

/** The finest candle known at some moment. */
export interface Row extends Candle {
  readonly lengthMs: number;
}

export interface RowSource {
  /** The time of the first trade. */
  readonly listedMs: number;
  readonly tick: number;
  rowAt(timeMs: number): Row;
}

/** Returns the tick that gives a price six significant digits, as 0.1 does for BTC. */
export function tickFor(price: number): number {
  return Number(`1e${Math.floor(Math.log10(price)) - 5}`);
}

/** Price moves in straight lines between these, visiting the extreme against the candle's direction first. */
export function cornersOf(row: Row): { timeMs: number; price: number }[] {
  const rising = row.close >= row.open;
  const thirdMs = Math.floor(row.lengthMs / 3);
  return [
    { timeMs: row.time, price: row.open },
    { timeMs: row.time + thirdMs, price: rising ? row.low : row.high },
    { timeMs: row.time + 2 * thirdMs, price: rising ? row.high : row.low },
    { timeMs: row.time + row.lengthMs, price: row.close },
  ];
}

/** The index of the last item for which `isEarly` holds, or -1. Early items must come first. */
export function lastEarlyIndex(length: number, isEarly: (index: number) => boolean): number {
  let low = -1;
  let high = length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (isEarly(middle)) low = middle;
    else high = middle;
  }
  return low;
}
