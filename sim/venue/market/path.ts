import { round8, roundToStep } from '../numbers.ts';
import { type Candle, cornersOf, lastEarlyIndex, type Row, type RowSource } from './rows.ts';

/** From `fromMs` on, price is held at one figure, or follows the rows times `scale`. */
interface Steer {
  fromMs: number;
  held?: number;
  scale: number;
}

export interface Move {
  timeMs: number;
  price: number;
  /** Nothing traded between the previous price and this one. */
  gap: boolean;
}

const UNSTEERED: Steer = { fromMs: Number.NEGATIVE_INFINITY, scale: 1 };

/** The one history of last-trade prices, from which tickers, candles and triggers are all read. */
export class PricePath {
  readonly rows: RowSource;
  private readonly steers: Steer[] = [];

  constructor(rows: RowSource) {
    this.rows = rows;
  }

  hold(timeMs: number, price: number): void {
    this.steers.push({ fromMs: timeMs, held: price, scale: 1 });
  }

  followFrom(timeMs: number, price: number): void {
    this.steers.push({ fromMs: timeMs, scale: price / this.within(this.rows.rowAt(timeMs), timeMs) });
  }

  /** If the clock is set back, the latest price set by a test stays in force. */
  rewind(timeMs: number): void {
    for (const steer of this.steers) steer.fromMs = Math.min(steer.fromMs, timeMs);
  }

  priceAt(timeMs: number): number {
    const steer = this.steers[this.steerIndexBefore(timeMs + 1)] ?? UNSTEERED;
    return this.steered(steer, this.within(this.rows.rowAt(timeMs), timeMs));
  }

  /** Every turn that price takes after `fromMs`, ending with the price at `toMs`. */
  *moves(fromMs: number, toMs: number): Generator<Move> {
    const steer = this.steers.at(-1) ?? UNSTEERED;
    for (let cursorMs = fromMs; steer.held === undefined && cursorMs <= toMs; ) {
      const row = this.rows.rowAt(cursorMs);
      for (const { timeMs, price } of cornersOf(row)) {
        if (timeMs <= fromMs || timeMs > toMs) continue;
        yield { timeMs, price: this.steered(steer, price), gap: timeMs === row.time };
      }
      cursorMs = row.time + row.lengthMs;
    }
    yield { timeMs: toMs, price: this.priceAt(toMs), gap: false };
  }

  /** What traded from `fromMs` up to, but not at, `toMs`. */
  candle(fromMs: number, toMs: number): Candle {
    const parts: Candle[] = [];
    for (let index = this.steerIndexBefore(fromMs); index < this.steers.length; index++) {
      const steer = this.steers[index] ?? UNSTEERED;
      if (steer.fromMs >= toMs) break;
      const endMs = Math.min(toMs, this.steers[index + 1]?.fromMs ?? toMs);
      parts.push(this.steeredCandle(steer, Math.max(fromMs, steer.fromMs), endMs));
    }
    return parts.reduce(merge);
  }

  private steeredCandle(steer: Steer, fromMs: number, toMs: number): Candle {
    let row = this.rows.rowAt(fromMs);
    let candle = this.slice(row, fromMs, toMs);
    while (row.time + row.lengthMs < toMs) {
      const nextMs = row.time + row.lengthMs;
      row = this.rows.rowAt(nextMs);
      candle = merge(candle, this.slice(row, nextMs, toMs));
    }
    return {
      time: fromMs,
      open: this.steered(steer, candle.open),
      high: this.steered(steer, candle.high),
      low: this.steered(steer, candle.low),
      close: this.steered(steer, candle.close),
      volume: round8(candle.volume),
    };
  }

  private slice(row: Row, fromMs: number, limitMs: number): Candle {
    const toMs = Math.min(limitMs, row.time + row.lengthMs);
    if (toMs - fromMs === row.lengthMs) return row;
    const open = this.within(row, fromMs);
    const close = this.within(row, toMs);
    const passed = cornersOf(row).filter(({ timeMs }) => timeMs > fromMs && timeMs < toMs);
    const prices = [open, close, ...passed.map((corner) => corner.price)];
    const volume = (row.volume * (toMs - fromMs)) / row.lengthMs;
    return { time: fromMs, open, high: Math.max(...prices), low: Math.min(...prices), close, volume };
  }

  private within(row: Row, timeMs: number): number {
    let previous = { timeMs: row.time, price: row.open };
    for (const corner of cornersOf(row)) {
      if (corner.timeMs === timeMs) return corner.price;
      if (corner.timeMs > timeMs) {
        const progress = (timeMs - previous.timeMs) / (corner.timeMs - previous.timeMs);
        const price = roundToStep(previous.price + (corner.price - previous.price) * progress, this.rows.tick);
        return Math.min(row.high, Math.max(row.low, price));
      }
      previous = corner;
    }
    return row.close;
  }

  private steered(steer: Steer, price: number): number {
    return steer.held ?? (steer.scale === 1 ? price : roundToStep(price * steer.scale, this.rows.tick));
  }

  private steerIndexBefore(timeMs: number): number {
    return lastEarlyIndex(this.steers.length, (index) => (this.steers[index]?.fromMs ?? 0) < timeMs);
  }
}

function merge(earlier: Candle, later: Candle): Candle {
  return {
    time: earlier.time,
    open: earlier.open,
    high: Math.max(earlier.high, later.high),
    low: Math.min(earlier.low, later.low),
    close: later.close,
    volume: earlier.volume + later.volume,
  };
}
