import * as z from 'zod';
import type { NewsView } from './news.ts';
import type { Playbook } from './playbook.ts';
import type { Position } from './position.ts';
import type { Snapshot } from './snapshot.ts';

/** An analyst's answer for one candle. The same schema sets the model's output format and validates its reply. */
export const signalSchema = z.object({
  action: z.enum(['open_long', 'open_short', 'add_long', 'add_short', 'hold', 'close']),
  direction: z.enum(['long', 'short', 'none']),
  confidence: z.number().min(0).max(100),
  technical_view: z.enum(['bullish', 'bearish', 'neutral']),
  news_view: z.enum(['bullish', 'bearish', 'neutral', 'no_data']),
  reason: z.string(),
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
