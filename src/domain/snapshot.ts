import { DAY_MS, HOUR_MS } from '../lib/time.ts';

/** The price and indicators at a candle's close. Users and the model see these keys. */
export interface Snapshot {
  /** The candle's open. */
  time: number;
  price: number;
  trend: { ema_fast: number; ema_slow: number; macd_hist: number; macd_hist_rising: boolean };
  momentum: { rsi14: number; kdj_k: number; kdj_d: number };
  volatility: { boll_upper: number; boll_lower: number; atr_pct: number };
  volume: { vol_ratio_to_ma20: number | null };
  /** Decisions that an earlier version stored have no context. */
  context?: MarketContext;
}

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export const RANGE_SPANS = { '1d': DAY_MS, '7d': 7 * DAY_MS, '30d': 30 * DAY_MS };
export const HIGHER_TIMEFRAMES = {
  '1h': HOUR_MS,
  '4h': 4 * HOUR_MS,
  '1d': DAY_MS,
  '1w': 7 * DAY_MS,
  '4w': 28 * DAY_MS,
};

export type RangeSpan = keyof typeof RANGE_SPANS;
export type HigherTimeframe = keyof typeof HIGHER_TIMEFRAMES;
export type Trend = 'up' | 'down' | 'flat';

/** The price when a span began, and the extremes since. */
export interface PriceRange {
  from: number;
  high: number;
  low: number;
}

/** The wider view of the market. A range or a trend that the history does not cover is undefined. */
export interface MarketContext {
  /** The day in UTC at the candle's close. */
  weekday: (typeof WEEKDAYS)[number];
  ranges: Partial<Record<RangeSpan, PriceRange>>;
  trends: Partial<Record<HigherTimeframe, Trend>>;
}

const HIGHER_NAMES = Object.keys(HIGHER_TIMEFRAMES) as HigherTimeframe[];

/** Returns the two shortest timeframes that are at least four times as long as the bot's own. */
export const higherTimeframes = (timeframeMs: number): HigherTimeframe[] =>
  HIGHER_NAMES.filter((name) => HIGHER_TIMEFRAMES[name] >= 4 * timeframeMs).slice(0, 2);

/** The indicators need this many candles before a decision may use them. */
export const WARM_UP_CANDLES = 100;
