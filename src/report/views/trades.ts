import type { Journal } from '../../journal/journal.ts';
import { iso } from '../../lib/time.ts';

export type TradeView = ReturnType<typeof tradesOf>[number];

/** The closed trades, oldest first, as `trades --json` prints them. */
export function tradesOf(journal: Journal, limit?: number) {
  return journal.trades.closed(limit).map((trade) => {
    const review = journal.reviews.of(trade.id);
    return {
      id: trade.id,
      side: trade.side,
      opened_at: iso(trade.openedAt),
      closed_at: iso(trade.closedAt),
      quantity: trade.quantity,
      entry_price: trade.entryPrice,
      exit_price: trade.exitPrice,
      adds: trade.adds,
      fees: trade.fees,
      funding: trade.funding,
      net_pnl: trade.netPnl,
      exit_reason: trade.exitReason,
      review: review && {
        outcome: review.outcome,
        mistake_type: review.mistake_type,
        lesson: review.lesson,
        tags: review.tags,
      },
      fills: journal.trades.fills(trade.id).map((fill) => ({ ...fill, time: iso(fill.time) })),
    };
  });
}
