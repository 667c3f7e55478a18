/** What the market looked like when a candle closed. The keys are the ones users and the model see. */
export interface Snapshot {
  /** The candle's open. */
  time: number;
  price: number;
  trend: { ema_fast: number; ema_slow: number; macd_hist: number; macd_hist_rising: boolean };
  momentum: { rsi14: number; kdj_k: number; kdj_d: number };
  volatility: { boll_upper: number; boll_lower: number; atr_pct: number };
  volume: { vol_ratio_to_ma20: number | null };
}

export const WARM_UP_CANDLES = 100;
