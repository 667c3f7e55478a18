// Loads the signals of `--signals`, and fits them to the candles.
import { readSignals } from '../adapters/files/signals.ts';
import { ruleAction } from '../adapters/rules/signals.ts';
import { UNNAMED_ANALYST } from '../backtest/figures.ts';
import type { Period } from '../backtest/period.ts';
import { type Recording, recordingIn, signalsByClose } from '../backtest/recorded-signals.ts';
import type { Series } from '../domain/candles.ts';
import type { Setup } from '../domain/setup.ts';
import type { SignalFitter } from '../domain/signal-backtest.ts';
import { InputError } from '../lib/errors.ts';
import { count } from '../lib/format.ts';
import { DAY_MS, minuteText } from '../lib/time.ts';
import { type HistoryOptions, isJournalPath } from './history.ts';
import { openRecorded } from './journal.ts';

export type LoadedSignals = ReturnType<typeof loadSignals>;

/** Keeps the signals that fall on the period's `candles`, and adds to `notes` what became of the others. */
export function loadSignals(path: string, candles: Series, period: Period, options: HistoryOptions, notes: string[]) {
  const { signals, analysts } = isJournalPath(path) ? fromJournal(path) : readSignals(path, { ...options, notes });
  const [first, last] = [signals[0], signals.at(-1)];
  if (!first || !last) throw new InputError(`${path} holds no signals yet.`);

  const byClose = new Map(
    signalsByClose(signals, candles)
      .entries()
      .filter(([close]) => close >= period.from && close <= period.to),
  );
  const [from] = byClose.keys();
  if (from === undefined) {
    throw new InputError(
      `The signals in ${path} run from ${minuteText(first.time)} to ${minuteText(last.time)}, and none falls on the ` +
        `candles to be decided, which close from ${minuteText(period.from)} to ${minuteText(period.to)}.`,
    );
  }

  const unused = signals.length - byClose.size;
  const delayed = byClose.entries().reduce((sum, [close, { time }]) => sum + Number(time < close), 0);
  notes.push(
    ...[
      `The signals are those recorded in ${path}, so no model was called. Any reviews and proposals come from "rules".`,
      analysts.length > 1 &&
        `They mix ${count(analysts.length, 'analyst')}, such as ${analysts[0]} and ${analysts[1]}.`,
      unused > 0 &&
        `${unused} of ${count(signals.length, 'signal')} went unused: outside the period, in the warm-up or a gap, or followed by a newer one within a candle.`,
      delayed > 0 && `${count(delayed, 'signal')} came within a candle, and waited for its close.`,
      period.to - last.time > 2 * DAY_MS &&
        `The signals end on ${minuteText(last.time)}, before the candles do. --to ends the period earlier.`,
    ].filter((note) => note !== false),
  );
  return { byClose, from, analyst: analysts.length === 1 ? (analysts[0] as string) : UNNAMED_ANALYST };
}

function fromJournal(path: string): Recording {
  const { journal } = openRecorded(path);
  try {
    return recordingIn(journal);
  } finally {
    journal.close();
  }
}

/**
 * The rule-based analyst's action follows from its direction and the position, so it is worked out again for each run,
 * and equals what that analyst would have said. Other analysts' signals need no fitter of their own.
 */
export function signalFitter({ analyst, limits }: Pick<Setup, 'analyst' | 'limits'>): SignalFitter | undefined {
  if (analyst !== 'rules') return undefined;
  return (recorded, position, params) => {
    const action = ruleAction(recorded, position, params.min_confidence, limits.max_total_add_count);
    if (action === recorded.action) return recorded;
    const { direction, confidence, technical_view, news_view, reason } = recorded;
    return { action, direction, confidence, technical_view, news_view, reason };
  };
}
