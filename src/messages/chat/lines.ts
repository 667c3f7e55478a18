// Builds the lines of chat replies and of the daily summary.
import type { Alert } from '../../domain/events.ts';
import { paramsInUse } from '../../domain/parameters.ts';
import type { Playbook } from '../../domain/playbook.ts';
import type { Setup } from '../../domain/setup.ts';
import type { PlaybookHistoryEntry } from '../../learn/history.ts';
import { isChinese } from '../../lib/language.ts';
import { oneLine } from '../../lib/text.ts';
import { minuteText } from '../../lib/time.ts';
import type { Status } from '../../report/views/status.ts';
import type { TradeView } from '../../report/views/trades.ts';
import { subjectOf } from '../describe.ts';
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
}

export const chatWordsFor = ({ language }: Setup): ChatWords => (isChinese(language) ? chinese : english);

export function statusLines(status: Status, setup: Setup): string[] {
  const chat = chatWordsFor(setup);
  const alerts = Object.keys(status.troubles) as Alert[];
  return [
    chat.standing(status),
    chat.position(subjectOf(setup), status),
    chat.state(status),
    ...(status.paused_until ? [chat.paused(Date.parse(status.paused_until))] : []),
    ...alerts.map((alert) => wordsFor(setup).alert(alert, true)),
    chat.lastDecision(status.analyst, status.last_decision_at === null ? null : Date.parse(status.last_decision_at)),
  ];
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

export const summaryLines = (day: Day, status: Status, setup: Setup): string[] =>
  [...chatWordsFor(setup).summary(setup.analyst, day), ...statusLines(status, setup)].map(oneLine);
