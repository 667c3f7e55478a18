import { ACCOUNT } from '../../domain/account.ts';
import type { Journal } from '../../journal/journal.ts';
import { iso } from '../../lib/time.ts';
import { decisionsOf } from './decisions.ts';
import { tradesOf } from './trades.ts';

export type Why = ReturnType<typeof whyOf>;

/** The last decision, holds included, with the thesis of the open position or else the last closed trade. */
export function whyOf(journal: Journal) {
  const position = journal.state.get(ACCOUNT)?.position ?? null;
  return {
    decision: decisionsOf(journal, 1)[0] ?? null,
    position: position && {
      trade_id: position.tradeId,
      side: position.side,
      opened_at: iso(position.openedAt),
      thesis: position.thesis,
    },
    last_trade: position ? null : (tradesOf(journal, 1)[0] ?? null),
  };
}
