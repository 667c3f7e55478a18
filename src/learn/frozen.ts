// Computes what the same signals would have earned had the playbook never changed. Learning is measured against this.
import { SIMULATOR_VERSION } from '../domain/fills.ts';
import { startParams } from '../domain/parameters.ts';
import type { Setup } from '../domain/setup.ts';
import { type BacktestState, SignalBacktest } from '../domain/signal-backtest.ts';
import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import { JournalSignalHistory } from './gate/signal-history.ts';
import { versionAt } from './versions.ts';

/** The daemon keeps this checkpoint current, so that its page backtests only the last few days. */
const CHECKPOINT: StateKey<{ terms: string; until: number; books: BacktestState }> = 'playbook_frozen';

function resume(journal: Journal, setup: Setup) {
  const params = versionAt(journal, setup, 1)?.params ?? startParams(setup.playbook.params);
  const terms = JSON.stringify([
    SIMULATOR_VERSION,
    params,
    setup.capital,
    setup.limits,
    setup.contract,
    setup.slippagePct,
    setup.timeframeMs,
  ]);
  const stored = journal.state.get(CHECKPOINT);
  const checkpoint = stored?.terms === terms ? stored : undefined;
  const signalHistory = new JournalSignalHistory(journal, null);
  return {
    signalHistory,
    terms,
    until: checkpoint?.until,
    backtest: new SignalBacktest(params, setup, checkpoint?.books),
  };
}

/** Moves the stored checkpoint forward to the start of yesterday. */
export async function advanceFrozen(journal: Journal, setup: Setup, now: number): Promise<void> {
  const { signalHistory, terms, until: from, backtest } = resume(journal, setup);
  const first = signalHistory.firstSignalTime(0);
  // Yesterday's last candles and funding may not be in the journal yet.
  const until = floorTo(now, DAY_MS) - DAY_MS;
  if (first === null || until <= (from ?? first)) return;
  await signalHistory.play(from ?? floorTo(first, DAY_MS), until, [backtest]);
  journal.state.set(CHECKPOINT, { terms, until, books: backtest.state });
}

/** The equity curve under the first version of the playbook. */
export interface FrozenLine {
  /** Equity at the first signal, at each midnight after it, and at the last candle. */
  points: { time: number; equity: number }[];
  /** When the drawdown breaker tripped. The backtest is never resumed, so it opens no trade after that. */
  trippedAt: number | null;
}

export function frozenLine(journal: Journal, setup: Setup): FrozenLine {
  const { signalHistory, until, backtest } = resume(journal, setup);
  const first = signalHistory.firstSignalTime(0);
  const ends = journal.candles.steps().map((step) => (journal.candles.span(step)?.last ?? 0) + step);
  if (first === null || ends.length === 0) return { points: [], trippedAt: null };

  const end = Math.max(...ends);
  for (let day = until ?? floorTo(first, DAY_MS); day < end; day += DAY_MS) {
    const segment = signalHistory.day(day);
    if (segment) backtest.play(segment);
  }
  const { dayEnds, equities, breakers } = backtest.state;
  const days = dayEnds.map((time, day) => ({ time: Math.min(time, end), equity: equities[day] as number }));
  const points = [{ time: first, equity: setup.capital }, ...days.filter(({ time }) => time > first)];
  return { points, trippedAt: breakers.drawdownTrippedAt };
}
