// Reads the recent past for a decision prompt. It comes from the journal, so that a restart does not change it.
import type { Series } from '../domain/candles.ts';
import type { Setup } from '../domain/setup.ts';
import { WARM_UP_CANDLES } from '../domain/snapshot.ts';
import type { ClosedTrade } from '../domain/trade.ts';
import type { DecisionSummary } from '../journal/decisions.ts';
import type { Journal } from '../journal/journal.ts';

export const SHOWN_CANDLES = 24;
export const SHOWN_DECISIONS = 3;

export interface RecentPast {
  /** The candles of the warm-up period. From hourly candles up, it holds `SHOWN_CANDLES` even after a weekend. */
  candles?: Series;
  /** This analyst's last answers, oldest first. */
  decisions: Pick<DecisionSummary, 'time' | 'signal' | 'block'>[];
  lastExit?: Pick<ClosedTrade, 'side' | 'entryPrice' | 'exitPrice' | 'exitReason' | 'closedAt'>;
}

export function recentPast(journal: Journal, { analyst, timeframeMs }: Setup, time: number): RecentPast {
  const isOwn = (decision: DecisionSummary) => decision.answered && decision.analyst === analyst;
  return {
    candles: journal.candles.series(timeframeMs, time - WARM_UP_CANDLES * timeframeMs, time),
    decisions: journal.decisions.list(SHOWN_CANDLES).filter(isOwn).slice(-SHOWN_DECISIONS),
    lastExit: journal.trades.closed(1)[0],
  };
}
