import { DAY_MS, HOUR_MS, MINUTE_MS, round8 } from '../numbers.ts';
import type { PricePath } from './path.ts';
import type { Candle } from './rows.ts';

/** Numbers the candles of one timeframe, so that paging is arithmetic even for months. */
export interface Grid {
  indexAt(timeMs: number): number;
  openOf(index: number): number;
}

export interface Bar extends Candle {
  readonly endMs: number;
  readonly forming: boolean;
}

export interface Page {
  /** Bounds on the open time, both included. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
  limit: number;
  /** Which end to keep when the range holds more than `limit`. */
  keep: 'oldest' | 'newest';
}

const FIRST_MONDAY_MS = 4 * DAY_MS;
const UNIT_MS: Record<string, number> = { m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const BARS_CACHED = 20_000;

/** `unit` is m, h, d, w or M (months). Days begin at midnight in a zone `zoneMs` ahead of UTC. */
export function gridOf(count: number, unit: string, zoneMs = 0): Grid {
  const unitMs = UNIT_MS[unit];
  if (!unitMs) {
    return {
      indexAt(timeMs) {
        const date = new Date(timeMs + zoneMs);
        return Math.floor(((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()) / count);
      },
      openOf: (index) => Date.UTC(1970, index * count) - zoneMs,
    };
  }
  const originMs = (unit === 'w' ? FIRST_MONDAY_MS : 0) - zoneMs;
  return {
    indexAt: (timeMs) => Math.floor((timeMs - originMs) / (count * unitMs)),
    openOf: (index) => originMs + index * count * unitMs,
  };
}

/** The indexes of the grid's times that fall on a page, oldest first. */
export function indexesOn(grid: Grid, page: Page, earliestMs: number, nowMs: number): number[] {
  const first = Math.max(grid.indexAt(earliestMs), grid.indexAt((page.fromMs ?? earliestMs) - 1) + 1);
  const last = grid.indexAt(Math.min(page.toMs ?? nowMs, nowMs));
  const length = Math.max(0, Math.min(page.limit, last - first + 1));
  const start = page.keep === 'oldest' ? first : last - length + 1;
  return Array.from({ length }, (_, offset) => start + offset);
}

/** Serves candles at any timeframe, remembering closed ones because a bot asks for them again and again. */
export class Chart {
  readonly listedMs: number;
  private readonly path: PricePath;
  private readonly closed = new Map<string, Bar>();

  constructor(path: PricePath, nowMs: number) {
    this.path = path;
    const { listedMs } = path.rows;
    const syntheticListedMs = Math.min(Date.UTC(2019, 0), (Math.floor(nowMs / DAY_MS) - 1000) * DAY_MS);
    this.listedMs = Number.isFinite(listedMs) ? listedMs : syntheticListedMs;
  }

  /** Oldest first; the last may be forming. */
  bars(grid: Grid, page: Page, nowMs: number): Bar[] {
    const indexes = indexesOn(grid, page, this.listedMs, nowMs);
    return indexes.map((index) => this.bar(grid.openOf(index), grid.openOf(index + 1), nowMs));
  }

  /** The last 24 hours, taken from the top of an hour so that it is built from remembered candles. */
  day(nowMs: number): Omit<Candle, 'time' | 'close'> {
    const hours = this.bars(gridOf(1, 'h'), { limit: 25, keep: 'newest' }, nowMs);
    const price = this.path.priceAt(nowMs);
    return {
      open: hours[0]?.open ?? price,
      high: Math.max(price, ...hours.map((hour) => hour.high)),
      low: Math.min(price, ...hours.map((hour) => hour.low)),
      volume: round8(hours.reduce((total, hour) => total + hour.volume, 0)),
    };
  }

  forget(): void {
    this.closed.clear();
  }

  private bar(time: number, endMs: number, nowMs: number): Bar {
    if (endMs > nowMs) return this.formingBar(time, endMs, nowMs);
    const key = `${time / MINUTE_MS}-${endMs / MINUTE_MS}`;
    let bar = this.closed.get(key);
    if (!bar) {
      const { open, high, low, close, volume } = this.path.candle(time, endMs);
      bar = { time, open, high, low, close, volume: round8(volume), endMs, forming: false };
      if (this.closed.size >= BARS_CACHED) this.forget();
      this.closed.set(key, bar);
    }
    return bar;
  }

  private formingBar(time: number, endMs: number, nowMs: number): Bar {
    // The extra millisecond takes in a price that was set at this very moment.
    const { open, high, low, volume } = this.path.candle(time, nowMs + 1);
    const close = this.path.priceAt(nowMs);
    const range = { high: Math.max(high, close), low: Math.min(low, close) };
    return { time, open, ...range, close, volume: round8(volume), endMs, forming: true };
  }
}
