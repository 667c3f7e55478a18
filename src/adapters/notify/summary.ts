// The daily summary message.
import type { Setup } from '../../domain/setup.ts';
import type { ClosedTrade } from '../../domain/trade.ts';
import { CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import type { StateKey } from '../../journal/state.ts';
import { edgeReport } from '../../learn/edge/report.ts';
import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import { type Day, summaryLines } from '../../messages/chat/lines.ts';
import { statusOf } from '../../report/views/status.ts';

/** The end of the last day that needs no summary any more. */
const SUMMARISED_UNTIL: StateKey<number> = 'summarised_until';

/** Two days of one-minute candles: a summary is at most a day late, and covers a day. */
const MAX_ROWS = (2 * DAY_MS) / MINUTE_MS;

/**
 * Hands `queue` the newest day's summary, unless that was done before. A new journal waits for its first day to
 * end, and days that were missed while down are not made up.
 */
export function takeDueSummary(
  journal: Journal,
  setup: Setup,
  timeOfDay: string | false,
  now: number,
  queue: (lines: string[]) => void,
): void {
  if (timeOfDay === false) return;
  const [hours = 0, minutes = 0] = timeOfDay.split(':').map(Number);
  const offsetMs = hours * HOUR_MS + minutes * MINUTE_MS;
  const until = floorTo(now - offsetMs, DAY_MS) + offsetMs;

  const done = journal.state.get(SUMMARISED_UNTIL);
  if (done !== undefined && done >= until) return;
  journal.transaction(() => {
    journal.state.set(SUMMARISED_UNTIL, until);
    if (done !== undefined) queue(summaryLines(dayOf(journal, setup, until), statusOf(journal, setup, now), setup));
  });
}

function dayOf(journal: Journal, setup: Setup, until: number): Day {
  const within = (time: number) => time >= until - DAY_MS && time < until;
  const trades = journal.trades.closed(MAX_ROWS).filter(({ closedAt }) => within(closedAt));
  const decisions = journal.decisions.list(MAX_ROWS).filter(({ time }) => within(time));
  const reviews = journal.reviews
    .list(MAX_ROWS)
    .filter(({ createdAt }) => within(createdAt))
    .map((review) => ({ review, trade: journal.trades.get(review.tradeId) as ClosedTrade }));
  return {
    until,
    reviews: reviews.reverse(),
    edge: edgeReport(journal, setup).sentence,
    trades: trades.length,
    wins: trades.filter(({ netPnl }) => netPnl > 0).length,
    netPnl: trades.reduce((sum, { netPnl }) => sum + netPnl, 0),
    decisions: decisions.length,
    executed: decisions.filter(({ executed }) => executed).length,
    blocked: decisions.filter(({ answered, block }) => answered && block).length,
    unanswered: decisions.filter(({ answered }) => !answered).length,
    costUsd: journal.store(CallStore).totalCostUsd(until - DAY_MS, until),
  };
}
