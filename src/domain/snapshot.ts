/** The price and indicators at a candle's close. Users and the model see these keys. */
export interface Snapshot {
  /** The candle's open. */
  time: number;
  price: number;
  trend: { ema_fast: number; ema_slow: number; macd_hist: number; macd_hist_rising: boolean };
  momentum: { rsi14: number; kdj_k: number; kdj_d: number };
  volatility: { boll_upper: number; boll_lower: number; atr_pct: number };
  volume: { vol_ratio_to_ma20: number | null };
}

/** The indicators need this many candles before a decision may use them. */
export const WARM_UP_CANDLES = 100;
