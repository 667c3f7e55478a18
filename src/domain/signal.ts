import * as z from 'zod';
import { DAY_MS } from '../lib/time.ts';
import type { NewsView } from './news.ts';
import type { Playbook } from './playbook.ts';
import type { Position } from './position.ts';
import type { Snapshot } from './snapshot.ts';

/** A signal's confidence, the hit rate and the rule scores are all about where price stands this much later. */
export const HORIZON_MS = DAY_MS;

export const horizonCandles = (timeframeMs: number): number => Math.ceil(HORIZON_MS / timeframeMs);

/**
 * An analyst's answer for one candle. The same schema sets the model's output format and validates its reply. A model
 * writes the fields in this order, so it reasons before it chooses.
 */
export const signalSchema = z.object({
  reason: z.string(),
  technical_view: z.enum(['bullish', 'bearish', 'neutral']),
  news_view: z.enum(['bullish', 'bearish', 'neutral', 'no_data']),
  direction: z.enum(['long', 'short', 'none']),
  confidence: z.number().min(0).max(100),
  action: z.enum(['open_long', 'open_short', 'add_long', 'add_short', 'hold', 'close']),
});

export type Signal = z.infer<typeof signalSchema>;

/** Everything an analyst is shown for one decision. */
export interface DecisionInput {
  /** When the candle closed. */
  time: number;
  snapshot: Snapshot;
  /** The funding rate is the fraction of a position's value that longs pay at each funding time. */
  fundingRate: number | null;
  news: NewsView;
  position: Position | null;
  playbook: Playbook;
}
