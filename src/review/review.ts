import * as z from 'zod';
import type { Decision } from '../decide/decision.ts';
import type { ClosedTrade } from '../execute/trade.ts';

export const reviewSchema = z.object({
  outcome: z.enum(['win', 'loss', 'breakeven']),
  mistake_type: z.enum([
    'none',
    'chased_move',
    'ignored_news_conflict',
    'stop_too_tight',
    'stop_too_wide',
    'overleveraged',
    'held_too_long',
    'other',
  ]),
  lesson: z.string(),
  tags: z.array(z.string()),
});

export type Review = z.infer<typeof reviewSchema>;

/** Everything an analyst is shown of a closed trade. */
export interface ReviewInput {
  trade: ClosedTrade;
  /** The decision that opened it, with the snapshot, headlines and playbook of that moment; then each add's. */
  entries: Decision[];
  /** The best and worst that price stood against the average entry, in percent of it; gains are positive. */
  bestPct: number;
  worstPct: number;
}

/** Less than half a cent either way is breakeven. */
export function outcomeOf(netPnl: number): Review['outcome'] {
  if (Math.abs(netPnl) < 0.005) return 'breakeven';
  return netPnl > 0 ? 'win' : 'loss';
}
