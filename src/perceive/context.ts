// Keeps the wider view of the market: the ranges of the last days, and the trends of higher timeframes.
import { type Candle, firstAtOrAfter } from '../domain/candles.ts';
import {
  HIGHER_TIMEFRAMES,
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

const periodStart = (time: number, stepMs: number) => floorTo(time - FIRST_MONDAY, stepMs) + FIRST_MONDAY;

/** Returns how far back the context reads. No older candle changes it. */
export function lookbackMs(timeframeMs: number): number {
  const trendSpans = higherTimeframes(timeframeMs).map((name) => (TREND_CANDLES + 1) * HIGHER_TIMEFRAMES[name]);
  return Math.max(RANGE_SPANS['30d'], ...trendSpans) + MAX_GAP_MS + 2 * Math.max(timeframeMs, HOUR_MS);
}

/**
 * Computes the market context from closed candles. Candles under an hour are merged into hourly bars, so a month of
 * minutes needs only 720 of them. The context is rebuilt only when it changes, and snapshots share it until then.
 */
export class ContextTracker {
  readonly #timeframeMs: number;
  readonly #barMs: number;
  readonly #keptBars: number;
  readonly #bars: Candle[] = [];
  /** The open time of each bar, for binary searches. */
  readonly #times: number[] = [];
  readonly #day = new Extremes();
  readonly #week = new Extremes();
  readonly #month = new Extremes();
  #context: MarketContext = { weekday: 'mon', ranges: {}, trends: {} };
  #trendsAt = -Infinity;
  #trendsDueAt = -Infinity;

  constructor(timeframeMs: number) {
    this.#timeframeMs = timeframeMs;
    this.#barMs = Math.max(timeframeMs, HOUR_MS);
    this.#keptBars = Math.ceil(lookbackMs(timeframeMs) / this.#barMs);
  }

  /** Adds a closed candle of the timeframe, or an earlier hourly one, and returns the context at its close. */
  add(candle: Candle, stepMs = this.#timeframeMs): MarketContext {
    const time = stepMs < HOUR_MS ? floorTo(candle.time, HOUR_MS) : candle.time;
    const closesAt = candle.time + stepMs;
    const last = this.#bars.at(-1);
    if (last && time < last.time) return this.#context;
    if (last?.time === time) {
      last.high = Math.max(last.high, candle.high);
      last.low = Math.min(last.low, candle.low);
      last.close = candle.close;
      const withinDay = last.high <= this.#day.high && last.low >= this.#day.low;
      if (withinDay && closesAt < time + this.#barMs) return this.#context;
    } else this.#append({ ...candle, time });

    const end = time + this.#barMs;
    this.#context = {
      weekday: WEEKDAYS.at(Math.floor((closesAt - FIRST_MONDAY) / DAY_MS) % 7) as MarketContext['weekday'],
      ranges: {
        '1d': this.#range(this.#day, end, RANGE_SPANS['1d']),
        '7d': this.#range(this.#week, end, RANGE_SPANS['7d']),
        '30d': this.#range(this.#month, end, RANGE_SPANS['30d']),
      },
      trends: closesAt < this.#trendsDueAt ? this.#context.trends : this.#trends(closesAt),
    };
    return this.#context;
  }

  #append(bar: Candle): void {
    if (this.#bars.length >= 2 * this.#keptBars) {
      this.#bars.splice(0, this.#keptBars);
      this.#times.splice(0, this.#keptBars);
    }
    this.#bars.push(bar);
    this.#times.push(bar.time);
  }

  #range(extremes: Extremes, end: number, spanMs: number): PriceRange | undefined {
    if (spanMs < this.#barMs) return undefined;
    extremes.slide(this.#bars, end - spanMs);
    const from = this.#closeAt(end - spanMs);
    return from === undefined ? undefined : { from, high: extremes.high, low: extremes.low };
  }

  #trends(now: number): MarketContext['trends'] {
    const trends: MarketContext['trends'] = {};
    this.#trendsDueAt = Infinity;
    for (const name of higherTimeframes(this.#timeframeMs)) {
      const stepMs = HIGHER_TIMEFRAMES[name];
      const closedAt = periodStart(now, stepMs);
      const unchanged = closedAt <= this.#trendsAt;
      trends[name] = unchanged ? this.#context.trends[name] : this.#trend(closedAt, stepMs);
      this.#trendsDueAt = Math.min(this.#trendsDueAt, closedAt + stepMs);
    }
    this.#trendsAt = now;
    return trends;
  }

  /** A trend is up if the last close is above a rising average of closes, and down if it is below a falling one. */
  #trend(closedAt: number, stepMs: number): Trend | undefined {
    const close = this.#closeAt(closedAt) ?? Number.NaN;
    // The average rises exactly when the close that joins it is above the one that leaves it.
    const rise = close - (this.#closeAt(closedAt - TREND_CANDLES * stepMs) ?? Number.NaN);
    let lead = 0;
    for (let back = 1; back < TREND_CANDLES; back++) {
      lead += close - (this.#closeAt(closedAt - back * stepMs) ?? Number.NaN);
    }
    if (Number.isNaN(lead + rise)) return undefined;
    if (lead > 0 && rise > 0) return 'up';
    return lead < 0 && rise < 0 ? 'down' : 'flat';
  }

  /** Returns the close of the last bar that had ended by `time`, unless the history does not cover that time. */
  #closeAt(time: number): number | undefined {
    const index = firstAtOrAfter(this.#times, time - this.#barMs + 1) - 1;
    const bar = index < 0 ? undefined : this.#bars[index];
    return bar && time - bar.time - this.#barMs <= MAX_GAP_MS ? bar.close : undefined;
  }
}

/** The high and low of a sliding window. It reads the whole window only when one of the two has left it. */
class Extremes {
  high = -Infinity;
  low = Infinity;
  #highAt = -Infinity;
  #lowAt = -Infinity;

  slide(bars: readonly Candle[], start: number): void {
    let first = bars.length - 1;
    if (this.#highAt < start || this.#lowAt < start) {
      this.high = -Infinity;
      this.low = Infinity;
      while (first > 0 && (bars[first - 1] as Candle).time >= start) first--;
    }
    for (let index = first; index < bars.length; index++) {
      const { time, high, low } = bars[index] as Candle;
      if (high >= this.high) {
        this.high = high;
        this.#highAt = time;
      }
      if (low <= this.low) {
        this.low = low;
        this.#lowAt = time;
      }
    }
  }
}
