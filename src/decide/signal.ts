import * as z from 'zod';
import type { Position } from '../execute/position.ts';
import type { NewsView } from '../perceive/headline.ts';
import type { Snapshot } from '../perceive/snapshot.ts';
import type { Playbook } from '../playbook/playbook.ts';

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
  /** A fraction of the position's value, paid by longs at each funding time. */
  fundingRate: number | null;
  news: NewsView;
  position: Position | null;
  playbook: Playbook;
}
