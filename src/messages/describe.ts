// Puts the loop's events into words, in the configured language.
import { sideOf } from '../domain/entry-rules.ts';
import type { EventOf, LoopEvent } from '../domain/events.ts';
import { entrySide } from '../domain/position.ts';
import { coinOf, type Setup } from '../domain/setup.ts';
import { oneLine } from '../lib/text.ts';
import type { Subject, Words } from './english.ts';
import { wordsFor } from './words.ts';

export type { EventOf };

export const subjectOf = ({ mode, symbol }: Pick<Setup, 'mode' | 'symbol'>): Subject => ({
  account: mode === 'live' || mode === 'testnet' ? mode : 'paper',
  coin: coinOf(symbol),
});

/** The first line of a message. It names the bot, because several bots may write to one chat. */
export const headingOf = (setup: Setup): string =>
  `looptrader ${coinOf(setup.symbol)} ${wordsFor(setup).accounts[subjectOf(setup).account]}`;

/** Describes an event on one line, for logs and the demo. */
export function describe(event: LoopEvent, setup: Setup): string {
  const { gap } = wordsFor(setup);
  // Diff lines and outside text may come without a full stop, and would run into what follows.
  const separatorAfter = (line: string) => (/[.!?。！？]$/.test(line) ? gap : '; ');
  return describeInLines(event, setup).reduce((text, line) => text + separatorAfter(text) + line);
}

/** The figures come first and outside text last, so that a message cut to a length limit keeps its figures. */
export function describeInLines(event: LoopEvent, setup: Setup): string[] {
  return sentences(event, setup)
    .map((sentence) => oneLine(sentence || ''))
    .filter(Boolean);
}

type Sentences = (string | false | null | undefined)[];

function sentences(event: LoopEvent, setup: Setup): Sentences {
  const words = wordsFor(setup);
  const subject = subjectOf(setup);
  switch (event.type) {
    case 'started':
      return [words.started(event), event.changes?.length ? words.changed(event.changes) : null];
    case 'stopped':
      return [words.stopped(subject, event.position)];
    case 'decision':
      return decisionSentences(event, words, subject);
    case 'fill':
      return [
        words.fill(subject, event.tradeId, event.role, event.fill),
        event.role !== 'exit' && event.stopPrice !== null && words.stopAt(event.stopPrice),
      ];
    case 'close':
      return [words.closed(subject, event.trade), words.equity(event.equity)];
    case 'review':
      return [
        words.reviewed(subject, event.analyst, event.trade, event.review),
        event.review.lesson && words.lesson(event.review.lesson),
      ];
    case 'playbook':
      return [words.playbook(setup.analyst, event), ...event.changes, event.reason && words.reason(event.reason)];
    case 'size':
      return [words.size(event), event.edge];
    case 'promotion':
      return [words.promotion(event), event.edge && words.edge(event.edge)];
    case 'challenger':
      return [words.challenger(event), event.detail && words.details(event.detail)];
    case 'breaker':
      return [words.breaker(event)];
    case 'control':
      return [words.control(event)];
    case 'trouble':
      return [words.alert(event.trouble, event.on), event.detail && words.details(event.detail)];
  }
}

function decisionSentences({ decision, order }: EventOf<'decision'>, words: Words, subject: Subject): Sentences {
  const { analyst, block, signal } = decision;
  const details = block?.detail && words.details(block.detail);
  if (!decision.answered) return [words.unanswered(analyst, block?.rule ?? 'analyst_failed'), details];

  const side = sideOf(signal.action);
  return [
    words.signal(analyst, signal, decision.input?.snapshot.price),
    order && side && words.order(subject, entrySide(side), order),
    decision.executed && signal.action === 'close' && words.closing(subject),
    block && words.blocked(block.rule),
    details,
    signal.reason && words.reason(signal.reason),
  ];
}
