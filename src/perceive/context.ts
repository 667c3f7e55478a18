// Keeps the wider view of the market: the ranges of the last days, and the trends of higher timeframes.
import type { Candle } from '../domain/candles.ts';
import {
  HIGHER_TIMEFRAMES,
  type HigherTimeframe,
  higherTimeframes,
  type MarketContext,
  type PriceRange,
  RANGE_SPANS,
  type Trend,
  WEEKDAYS,
} from '../domain/snapshot.ts';
import { DAY_MS, floorTo, HOUR_MS } from '../lib/time.ts';

const TREND_CANDLES = 20;
/** A close still counts as the price for this long, which bridges a weekend with a holiday. */
const MAX_GAP_MS = 4 * DAY_MS;
/** Weeks begin on a Monday, and the Unix epoch was a Thursday. */
const FIRST_MONDAY = 4 * DAY_MS;

/** A candle of the timeframe, or an hour of shorter ones. */
type ContextBar = Readonly<Pick<Candle, 'time' | 'high' | 'low' | 'close'>>;

/** The last trend computed for each higher timeframe, and when that timeframe's last candle had closed. */
type TrendCache = Map<HigherTimeframe, { closedAt: number; trend: Trend | undefined }>;

const barLengthMs = (timeframeMs: number) => Math.max(timeframeMs, HOUR_MS);

/** Returns how far back the context reads. No older candle changes it. */
export function lookbackMs(timeframeMs: number): number {
  const trendSpans = higherTimeframes(timeframeMs).map((name) => (TREND_CANDLES + 1) * HIGHER_TIMEFRAMES[name]);
  return Math.max(RANGE_SPANS['30d'], ...trendSpans) + MAX_GAP_MS + 2 * barLengthMs(timeframeMs);
}

/**
 * Collects the closed candles from which the market context is computed. Candles under an hour are merged into hourly
 * bars, so a month of minutes needs only 720 of them.
 */
export class ContextTracker {
  readonly #timeframeMs: number;
  readonly #keptBars: number;
  readonly #trendCache: TrendCache = new Map();
  /** The bars before the newest. Contexts that were handed out share this array, so it is only appended to. */
  #earlier: ContextBar[] = [];
  #newest: ContextBar | undefined;

  constructor(timeframeMs: number) {
    this.#timeframeMs = timeframeMs;
    this.#keptBars = Math.ceil(lookbackMs(timeframeMs) / barLengthMs(timeframeMs));
  }

  /** Adds a closed candle of the timeframe, or an earlier hourly one, and returns the context at its close. */
  add(candle: Candle, stepMs = this.#timeframeMs): MarketContext {
    const time = stepMs < HOUR_MS ? floorTo(candle.time, HOUR_MS) : candle.time;
    let bar = this.#newest;
    if (bar?.time === time) {
      bar = { time, high: Math.max(bar.high, candle.high), low: Math.min(bar.low, candle.low), close: candle.close };
    } else if (!bar || time > bar.time) {
      if (this.#earlier.length >= 2 * this.#keptBars) this.#earlier = this.#earlier.slice(this.#keptBars);
      if (bar) this.#earlier.push(bar);
      bar = { time, high: candle.high, low: candle.low, close: candle.close };
    }
    this.#newest = bar;
    return new LazyContext(this.#earlier, bar, candle.time + stepMs, this.#timeframeMs, this.#trendCache);
  }
}

/**
 * The market context at one candle's close. Each part is computed only when it is read, since most candles of a replay
 * with the rules analyst read none. Candles that are added later do not change it.
 */
class LazyContext implements MarketContext {
  readonly #earlier: readonly ContextBar[];
  readonly #earlierCount: number;
  readonly #newest: ContextBar;
  readonly #now: number;
  readonly #timeframeMs: number;
  readonly #trendCache: TrendCache;
  #ranges: MarketContext['ranges'] | undefined;

  constructor(
    earlier: readonly ContextBar[],
    newest: ContextBar,
    now: number,
    timeframeMs: number,
    trendCache: TrendCache,
  ) {
    this.#earlier = earlier;
    this.#earlierCount = earlier.length;
    this.#newest = newest;
    this.#now = now;
    this.#trendCache = trendCache;
    this.#timeframeMs = timeframeMs;
  }

  get weekday(): MarketContext['weekday'] {
    return WEEKDAYS.at(Math.floor((this.#now - FIRST_MONDAY) / DAY_MS) % 7) as MarketContext['weekday'];
  }

  get ranges(): MarketContext['ranges'] {
    this.#ranges ??= {
      '1d': this.#range(RANGE_SPANS['1d']),
      '7d': this.#range(RANGE_SPANS['7d']),
      '30d': this.#range(RANGE_SPANS['30d']),
    };
    return this.#ranges;
  }

  get trends(): MarketContext['trends'] {
    const trends: MarketContext['trends'] = {};
    for (const name of higherTimeframes(this.#timeframeMs)) {
      const stepMs = HIGHER_TIMEFRAMES[name];
      const closedAt = floorTo(this.#now - FIRST_MONDAY, stepMs) + FIRST_MONDAY;
      if (this.#trendCache.get(name)?.closedAt !== closedAt)
        this.#trendCache.set(name, { closedAt, trend: this.#trend(closedAt, stepMs) });
      trends[name] = this.#trendCache.get(name)?.trend;
    }
    return trends;
  }

  /** The journal stores the whole context with each decision. */
  toJSON(): MarketContext {
    return { weekday: this.weekday, ranges: this.ranges, trends: this.trends };
  }

  #range(spanMs: number): PriceRange | undefined {
    const barMs = barLengthMs(this.#timeframeMs);
    const start = this.#newest.time + barMs - spanMs;
    const from = this.#closeAt(start);
    if (spanMs < barMs || Number.isNaN(from)) return undefined;
    let { high, low } = this.#newest;
    const bars = this.#earlier;
    for (let index = this.#countBefore(start), end = this.#earlierCount; index < end; index++) {
      const bar = bars[index] as ContextBar;
      if (bar.high > high) high = bar.high;
      if (bar.low < low) low = bar.low;
    }
    return { from, high, low };
  }

  /** A trend is up if the last close is above a rising average of closes, and down if it is below a falling one. */
  #trend(closedAt: number, stepMs: number): Trend | undefined {
    const close = this.#closeAt(closedAt);
    // The average rises exactly when the close that joins it is above the one that leaves it.
    const rise = close - this.#closeAt(closedAt - TREND_CANDLES * stepMs);
    let lead = 0;
    for (let back = 1; back < TREND_CANDLES; back++) lead += close - this.#closeAt(closedAt - back * stepMs);
    if (Number.isNaN(lead + rise)) return undefined;
    if (lead > 0 && rise > 0) return 'up';
    return lead < 0 && rise < 0 ? 'down' : 'flat';
  }

  /** Returns the close of the last bar that had ended by `time`, or NaN if the history does not cover that time. */
  #closeAt(time: number): number {
    const openedBy = time - barLengthMs(this.#timeframeMs);
    const bar = this.#newest.time <= openedBy ? this.#newest : this.#earlier[this.#countBefore(openedBy + 1) - 1];
    return bar && openedBy - bar.time <= MAX_GAP_MS ? bar.close : Number.NaN;
  }

  /** Counts the earlier bars that opened before `time`, by binary search. */
  #countBefore(time: number): number {
    let low = 0;
    let high = this.#earlierCount;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#earlier[middle] as ContextBar).time < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
