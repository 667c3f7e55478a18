// Builds the lines of chat replies and of the daily summary.
import type { Alert } from '../../domain/events.ts';
import { paramsInUse } from '../../domain/parameters.ts';
import type { Playbook } from '../../domain/playbook.ts';
import type { Setup } from '../../domain/setup.ts';
import type { ClosedTrade } from '../../domain/trade.ts';
import type { StoredReview } from '../../journal/reviews.ts';
import type { PlaybookHistoryEntry } from '../../learn/history.ts';
import { isChinese } from '../../lib/language.ts';
import { oneLine } from '../../lib/text.ts';
import { minuteText } from '../../lib/time.ts';
import type { AnalystRow } from '../../report/views/analysts.ts';
import type { Profit } from '../../report/views/profit.ts';
import type { Status } from '../../report/views/status.ts';
import type { TradeView } from '../../report/views/trades.ts';
import type { Why } from '../../report/views/why.ts';
import { subjectOf } from '../actions/subject.ts';
import { wordsFor } from '../words.ts';
import { chinese } from './chinese.ts';
import { type ChatWords, english } from './english.ts';

/** What happened in the 24 hours up to `until`. */
export interface Day {
  until: number;
  trades: number;
  wins: number;
  netPnl: number;
  decisions: number;
  executed: number;
  blocked: number;
  unanswered: number;
  costUsd: number;
  /** The estimate of the analyst's edge, as a sentence. */
  edge: string;
  /** The reviews that were written in that time, newest first. */
  reviews: { trade: ClosedTrade; review: StoredReview }[];
}

export const chatWordsFor = ({ language }: Setup): ChatWords => (isChinese(language) ? chinese : english);

export function statusLines(status: Status, setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  const alerts = Object.keys(status.troubles) as Alert[];
  return [
    chat.standing(status),
    ...positionLines(status, setup),
    chat.state(status),
    ...(status.paused_until ? [chat.paused(Date.parse(status.paused_until))] : []),
    ...alerts.map((alert) => wordsFor(setup).alert(alert, true)),
    chat.lastDecision(status.analyst, status.last_decision_at === null ? null : Date.parse(status.last_decision_at)),
  ];
}

export function positionLines(status: Status, setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  return [
    chat.position(subjectOf(setup), status),
    ...(status.stale && status.as_of ? [chat.stale(Date.parse(status.as_of))] : []),
    ...(status.position && status.closing ? [chat.beingClosed] : []),
  ];
}

export function whyLines({ decision, position, last_trade }: Why, setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  return [
    ...(decision ? decisionLines(decision, setup) : [chat.lastDecision(setup.analyst, null)]),
    '',
    position ? chat.thesis(subjectOf(setup), position) : chat.flat,
    ...(last_trade ? tradeLines([last_trade], setup) : []),
  ];
}

function decisionLines(decision: NonNullable<Why['decision']>, setup: Setup): string[] {
  const [chat, words] = [chatWordsFor(setup), wordsFor(setup)];
  const { analyst, answered, blocked_by, blocked_detail, price, reason } = decision;
  const details = blocked_detail && words.details(blocked_detail);
  const lines = answered
    ? [
        blocked_by && words.blocked(blocked_by),
        words.signal(analyst, decision, price ?? undefined),
        decision.executed && chat.actedOn,
        details,
        reason && words.reason(reason),
      ]
    : [words.unanswered(analyst, blocked_by ?? 'analyst_failed'), details];
  return [chat.decidedAt(Date.parse(decision.time)), ...lines.flatMap((line) => line || [])];
}

export function profitLines(profit: Profit, setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  return [
    chat.total(subjectOf(setup), profit),
    ...(profit.model_cost_usd > 0 ? [chat.modelCost(profit)] : []),
    ...(profit.open_net_pnl === null ? [] : [chat.openTrade(profit.open_net_pnl)]),
    ...(['today', 'week', 'month', 'all'] as const).map((name) => chat.period(name, profit.periods[name])),
  ];
}

export function analystLines(rows: AnalystRow[], setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  const roleOf = ({ in_charge, promotion, promotable }: AnalystRow) =>
    in_charge ? 'in_charge' : (promotion ?? (promotable ? 'challenger' : 'baseline'));
  return [...rows.map((row) => chat.analyst(row, roleOf(row))), '', chat.analysts];
}

/** Lists trades newest first, because the end of a long reply is cut off. */
export function tradeLines(trades: TradeView[], setup: Setup): string[] {
  if (trades.length === 0) return [chatWordsFor(setup).noTrades];
  const words = wordsFor(setup);
  return trades.toReversed().flatMap(({ id, side, quantity, review, ...trade }) => [
    '',
    `${minuteText(Date.parse(trade.closed_at))} UTC`,
    words.closed(subjectOf(setup), {
      id,
      side,
      quantity,
      entryPrice: trade.entry_price,
      exitPrice: trade.exit_price,
      exitReason: trade.exit_reason,
      netPnl: trade.net_pnl,
    }),
    ...(review ? [words.lesson(review.lesson)] : []),
  ]);
}

export function playbookLines(
  playbook: Playbook,
  pinned: boolean,
  waiting: PlaybookHistoryEntry | undefined,
  setup: Setup,
): string[] {
  const chat = chatWordsFor(setup);
  return [
    ...(waiting?.proposal
      ? [chat.proposal(waiting.proposal), ...waiting.changes, wordsFor(setup).reason(waiting.reason), '']
      : []),
    chat.version(playbook.version, pinned),
    ...Object.entries(paramsInUse(playbook.params)).map(([name, value]) => `${name} ${value}`),
    ...playbook.rules.map(chat.rule),
  ];
}

export function summaryLines(day: Day, status: Status, setup: Setup): string[] {
  const words = wordsFor(setup);
  const reviews = day.reviews.flatMap(({ trade, review }) => [
    '',
    words.reviewed(subjectOf(setup), review.analyst, trade, review),
    ...(review.lesson ? [words.lesson(review.lesson)] : []),
  ]);
  return [...chatWordsFor(setup).summary(setup.analyst, day), ...statusLines(status, setup), day.edge, ...reviews].map(
    oneLine,
  );
}
