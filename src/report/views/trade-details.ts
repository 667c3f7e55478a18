import { ACCOUNT } from '../../domain/account.ts';
import type { Decision } from '../../domain/decision.ts';
import { entrySide } from '../../domain/position.ts';
import type { Review } from '../../domain/review.ts';
import type { Fill, Trade } from '../../domain/trade.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';

/** A decision that opened, added to or closed a trade, with what the analyst was shown for an entry. */
export interface TradeDecision extends Pick<Decision, 'time' | 'analyst' | 'signal' | 'playbookVersion'> {
  shown: Pick<NonNullable<Decision['input']>, 'snapshot' | 'news' | 'fundingRate'> | null;
}

/** A trade with its decisions, fills, stop levels and review, as the page shows it when its row is opened. */
export interface TradeDetails extends Trade {
  steps: TradeDecision[];
  fills: (Fill & { role: 'entry' | 'add' | 'exit' })[];
  /** Each price that the stop was set to, with the time at which it was set. */
  stops: [time: number, price: number][];
  review: (Review & { analyst: string }) | null;
}

/** The newest `limit` closed trades and then the open one, if there is one. */
export function tradeDetailsOf(journal: Journal, limit: number): TradeDetails[] {
  const position = journal.state.get(ACCOUNT)?.position;
  const open = position && journal.trades.get(position.tradeId);
  const trades: Trade[] = journal.trades.closed(limit);
  // The stored trade is updated only at fills, so its best and worst prices come from the position.
  if (open) trades.push({ ...open, bestPrice: position.bestPrice, worstPrice: position.worstPrice });
  return trades.map((trade) => detailsOf(journal, trade));
}

function detailsOf(journal: Journal, trade: Trade): TradeDetails {
  const orders = journal.orders.ofTrade(trade.id).filter(({ status }) => status !== 'failed');
  const entries = orders.filter(({ role }) => role === 'entry');
  const decisionTimes = new Set([trade.decisionTime, ...entries.map(({ decisionTime }) => decisionTime)]);
  if (trade.exitReason === 'signal' && trade.closedAt !== null) {
    decisionTimes.add(journal.store(ReportStore).lastCloseSignal(trade.closedAt));
  }
  // One order can fill in parts, so a fill is an add only from the second entry order on.
  const addsFrom = entries[1]?.createdAt ?? Number.POSITIVE_INFINITY;
  const roleOf = ({ side, time }: Fill) =>
    side !== entrySide(trade.side) ? 'exit' : time < addsFrom ? 'entry' : 'add';

  return {
    ...trade,
    steps: [...decisionTimes].flatMap((time) => {
      const decision = time === null ? null : journal.decisions.at(time);
      return decision ? tradeDecisionOf(decision, time === trade.decisionTime) : [];
    }),
    fills: journal.trades.fills(trade.id).map((fill) => ({ ...fill, role: roleOf(fill) })),
    stops: orders.filter(({ role }) => role === 'stop').map(({ createdAt, price }) => [createdAt, price]),
    review: journal.reviews.of(trade.id),
  };
}

function tradeDecisionOf({ time, analyst, signal, playbookVersion, input }: Decision, opened: boolean): TradeDecision {
  const shown = opened && input ? { snapshot: input.snapshot, news: input.news, fundingRate: input.fundingRate } : null;
  return { time, analyst, signal, playbookVersion, shown };
}
