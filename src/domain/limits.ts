import type { Blackout } from './blackouts.ts';
import type { Params } from './parameters.ts';
import type { Side } from './position.ts';

/** The caps that only a person sets. The keys are those of `limits` in the configuration. */
export interface Limits {
  capital?: number;
  leverage: number;
  max_single_pos_pct: number;
  max_total_add_count: number;
  max_daily_loss_pct: number;
  max_drawdown_pct: number;
  max_entry_drift_pct: number;
  /** After this many losing trades in a row, no entry is made for `pause` milliseconds. */
  loss_streak: { trades: number; pause: number };
  sides: Side | 'both';
  blackouts: readonly Blackout[];
}

/** The settings that the entry and exit rules read. */
export interface TradingRules {
  readonly params: Params;
  readonly limits: Limits;
  readonly timeframeMs: number;
  /** The candle length where prices come from candles, and 0 where they are polled. */
  readonly priceIntervalMs: number;
}
