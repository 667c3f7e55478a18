import * as z from 'zod';
import type { Decision } from './decision.ts';
import type { ClosedTrade } from './trade.ts';

/** An analyst's review of one closed trade, whose lesson feeds later decisions and the playbook. */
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
  /** The opening decision and then each add's, with the snapshot, headlines and playbook of their moment. */
  entries: Decision[];
  /** The best and worst gain while the trade was open, in percent of the average entry price. */
  bestPct: number;
  worstPct: number;
}

/** Classifies a trade by its net profit. Less than half a cent either way is breakeven. */
export function outcomeOf(netPnl: number): Review['outcome'] {
  if (Math.abs(netPnl) < 0.005) return 'breakeven';
  return netPnl > 0 ? 'win' : 'loss';
}
