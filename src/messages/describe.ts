// Puts the loop's events into words, in the configured language.
import { type EventOf, isInDoubt, type LoopEvent } from '../domain/events.ts';
import { coinOf, type Setup } from '../domain/setup.ts';
import { oneLine } from '../lib/text.ts';
import { type Subject, subjectOf } from './actions/subject.ts';
import type { Words } from './english.ts';
import { wordsFor } from './words.ts';

export type { EventOf };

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

/** The action and its figures come first and outside text last, so that a message cut to a length limit keeps its figures. */
export function describeInLines(event: LoopEvent, setup: Setup): string[] {
  return sentences(event, setup)
    .map((sentence) => oneLine(sentence || ''))
    .filter(Boolean);
}

type Sentences = (string | false | null | undefined)[];

function sentences(event: LoopEvent, setup: Setup): Sentences {
  const words = wordsFor(setup);
  const { actions } = words;
  const subject = subjectOf(setup);
  switch (event.type) {
    case 'started':
      return [words.started(event), event.changes?.length ? words.changed(event.changes) : null];
    case 'stopped':
      return [words.stopped(subject, event.position)];
    case 'decision':
      return decisionSentences(event, words, subject);
    case 'fill':
      return [words.fill(subject, event.tradeId, event.role, event.fill)];
    case 'entry':
      return entrySentences(event, words, subject);
    case 'reduce':
      return [actions.reduce(subject, event), actions.risk(event.terms), actions.holding(subject, event.terms)];
    case 'stop':
      return stopSentences(event, words, subject);
    case 'pending':
      return [(event.role === 'entry' ? actions.pendingEntry : actions.pendingExit)(subject, event)];
    case 'unfilled':
      return [actions.unfilled];
    case 'close':
      return closeSentences(event, words, subject);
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

function decisionSentences(event: EventOf<'decision'>, words: Words, subject: Subject): Sentences {
  const { decision } = event;
  const { analyst, block, signal } = decision;
  const sent = decision.executed || isInDoubt(event);
  const details = block?.detail && words.details(block.detail);
  if (!decision.answered) return [words.unanswered(analyst, block?.rule ?? 'analyst_failed'), details];

  // A block comes before the signal, so that nobody trades a signal from the first line of its refusal.
  return [
    block && !sent && words.blocked(block.rule),
    words.signal(analyst, signal, decision.input?.snapshot.price),
    sent && (signal.action === 'close' ? words.closing : words.ordered)(subject),
    details,
    signal.reason && words.reason(signal.reason),
  ];
}

function entrySentences(event: EventOf<'entry'>, words: Words, subject: Subject): Sentences {
  const { actions } = words;
  const { terms, partial, decision } = event;
  return [
    actions.entry(subject, event),
    actions.risk(terms),
    actions.trail(terms),
    terms.takeProfit !== null && actions.takeProfit(terms.takeProfit),
    terms.closesAt !== null && actions.closesAt(terms.closesAt),
    partial && actions.partial(subject, partial),
    !terms.stopRests && actions.stopUnconfirmed,
    actions.holding(subject, terms),
    decision && words.signal(decision.analyst, decision.signal, undefined),
    decision?.signal.reason && words.reason(decision.signal.reason),
  ];
}

function stopSentences(event: EventOf<'stop'>, words: Words, subject: Subject): Sentences {
  const { actions } = words;
  const { change, terms } = event;
  // A rule that is off is named too, because a follower may still have an order for it.
  const rules = [actions.trail(terms), actions.takeProfit(terms.takeProfit), actions.closesAt(terms.closesAt)];
  return [
    actions.stop(subject, event),
    actions.risk(terms),
    change === 'armed' && actions.trail(terms),
    ...(change === 'terms' ? [actions.newTerms, ...rules] : []),
    !terms.stopRests && actions.stopUnconfirmed,
  ];
}

function closeSentences(event: EventOf<'close'>, words: Words, subject: Subject): Sentences {
  const { actions } = words;
  const { trade, equity, reason, follow = { quantity: trade.quantity, price: trade.exitPrice } } = event;
  const done = { pending: actions.exitConfirmed, unannounced: actions.unannounced };
  return [
    typeof follow === 'string' ? done[follow] : actions.close(subject, trade.side, follow),
    words.closed(subject, trade),
    words.equity(equity),
    reason && words.reason(reason),
  ];
}
