import { signOf } from '../../domain/position.ts';
import { outcomeOf, type Review, type ReviewInput } from '../../domain/review.ts';
import { HOUR_MS } from '../../lib/time.ts';
import type { Wording } from './wording.ts';

/** Reviews a closed trade from its recorded facts, without a model. */
export function ruleReview(input: ReviewInput, say: Wording): Review {
  const { trade, entries, bestPct } = input;
  const outcome = outcomeOf(trade.netPnl);
  const mistake = outcome === 'loss' ? mistakeIn(input) : 'none';
  const facts = {
    won: outcome === 'win',
    rsi: Math.round(entries[0]?.input?.snapshot.momentum.rsi14 ?? 50),
    bestPct: bestPct.toFixed(1),
    hours: Math.round((trade.closedAt - trade.openedAt) / HOUR_MS),
  };
  return { outcome, mistake_type: mistake, lesson: say.lesson(mistake, facts), tags: [trade.side, trade.exitReason] };
}

/** Names the mistake behind a losing trade. A loss that followed the rules has none. */
function mistakeIn({ trade, entries, bestPct }: ReviewInput): Review['mistake_type'] {
  if (trade.exitReason === 'liquidation') return 'overleveraged';
  const entry = entries[0]?.input;
  if (!entry) return 'none';
  const { price, momentum, volatility } = entry.snapshot;
  const { hard_stop_pct: stopPct } = entry.playbook.params;

  if (bestPct >= stopPct / 2) return 'held_too_long';
  const stretched = signOf(trade.side) * (momentum.rsi14 - 50) >= 15;
  if (stretched || price > volatility.boll_upper || price < volatility.boll_lower) return 'chased_move';
  return trade.exitReason === 'hard_stop' && stopPct < 2 * volatility.atr_pct ? 'stop_too_tight' : 'none';
}
