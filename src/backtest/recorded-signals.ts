// Signals that were recorded earlier, in a journal or a file, and the analyst that gives them to a replay again.
import { firstAtOrAfter, type Series } from '../domain/candles.ts';
import type { Decision } from '../domain/decision.ts';
import type { Analyst } from '../domain/ports.ts';
import type { Side } from '../domain/position.ts';
import { type RecordedSignal, recordedSignalOf, signalFor } from '../domain/recorded-signal.ts';
import type { DecisionInput, Signal } from '../domain/signal.ts';
import type { SignalFitter } from '../domain/signal-backtest.ts';
import type { Journal } from '../journal/journal.ts';

/** A recorded signal before it has met the candles, which give it a price. */
export type TimedSignal = Omit<RecordedSignal, 'price'>;

export interface Recording {
  /** Oldest first, and at most one for each time. */
  signals: TimedSignal[];
  /** Who gave the signals, as far as the source says. */
  analysts: string[];
}

/** No setting would have let a signal with one of these blocks trade, so it is replayed as a hold. */
export const FINAL_BLOCKS: readonly string[] = [
  'contradiction',
  'position_mismatch',
  'late',
  'news_down',
  'paused',
  'rule',
];

export const oppositeOf = (direction: Signal['direction']): Side | null =>
  direction === 'none' ? null : direction === 'long' ? 'short' : 'long';

/** Every signal of a sweep is built here, so that all have one shape and the backtest's property reads stay fast. */
export function recordedSignal(
  signal: Signal & { declined?: boolean },
  closes: Side | null,
  time: number,
  price = 0,
): RecordedSignal {
  const { action, direction, confidence, technical_view, news_view, declined = false } = signal;
  return { time, price, action, direction, confidence, technical_view, news_view, reason: '', closes, declined };
}

export const asHold = (signal: Signal): Signal => ({ ...signal, action: 'hold', direction: 'none' });

/** Reads a journal's signals as the gate does. Under the recorded settings, the recorded trades come out again. */
export function recordingIn(journal: Journal): Recording {
  const recording: Recording = { signals: [], analysts: [] };
  for (const { time, analyst, block } of journal.decisions.list()) {
    const signal = recordedSignalOf(journal.decisions.at(time) as Decision);
    if (!signal) continue;
    const final = signal.newsDown || FINAL_BLOCKS.includes(block?.rule ?? '');
    recording.signals.push(final ? { ...signal, ...asHold(signal) } : signal);
    if (!recording.analysts.includes(analyst)) recording.analysts.push(analyst);
  }
  return recording;
}

/**
 * Gives each signal to the candle in which it was made, keyed by that candle's close. A signal from within a candle
 * waits for the close, so that it never trades at a price from before it was known. A candle keeps its newest signal.
 */
export function signalsByClose(signals: readonly TimedSignal[], { time: opens, stepMs }: Series) {
  const byClose = new Map<number, TimedSignal>();
  for (const signal of signals) {
    const open = opens[firstAtOrAfter(opens, signal.time - stepMs)];
    if (open !== undefined && open < signal.time) byClose.set(open + stepMs, signal);
  }
  return byClose;
}

const NO_SIGNAL: Signal = {
  action: 'hold',
  direction: 'none',
  confidence: 0,
  technical_view: 'neutral',
  news_view: 'no_data',
  reason: 'No signal was recorded for this candle.',
};

/** Looks up what was recorded for the candle that the loop is deciding. */
export function signalAt(byClose: Map<number, TimedSignal>, { time, snapshot }: DecisionInput): RecordedSignal {
  const recorded = byClose.get(time);
  return recordedSignal(recorded ?? NO_SIGNAL, recorded?.closes ?? null, time, snapshot.price);
}

/** Decides as the signal backtest does, so that a frozen replay and a row of `compare` agree. */
export function recordedDecisions(byClose: Map<number, TimedSignal>, fit?: SignalFitter): Analyst['decide'] {
  return async (input) => {
    const recorded = signalAt(byClose, input);
    const { position, playbook } = input;
    const signal = fit?.(recorded, position, playbook.params) ?? signalFor(recorded, position?.side ?? null);
    const reason = byClose.has(input.time) ? 'A recorded signal.' : NO_SIGNAL.reason;
    const { action, direction, confidence, technical_view, news_view } = signal;
    const value = { action, direction, confidence, technical_view, news_view, reason };
    return { ok: true, value, costUsd: 0, callId: null };
  };
}
