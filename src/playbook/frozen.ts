// What the same signals would have made had the playbook never changed: the yardstick for all learning.
import { SIMULATOR_VERSION } from '../execute/simulate.ts';
import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import type { Setup } from '../loop/setup.ts';
import { startParams } from './bounds.ts';
import { type Books, Rehearsal } from './gate/rehearsal.ts';
import { JournalTape } from './gate/tape.ts';
import { editionAt } from './versions.ts';

/** The daemon keeps this up to date, so that its page replays a few days of minutes and never years of them. */
const CHECKPOINT: StateKey<{ terms: string; until: number; books: Books }> = 'playbook_frozen';

function resume(journal: Journal, setup: Setup) {
  const params = editionAt(journal, setup, 1)?.params ?? startParams(setup.playbook.params);
  const terms = JSON.stringify([
    SIMULATOR_VERSION,
    params,
    setup.capital,
    setup.limits,
    setup.contract,
    setup.slippagePct,
  ]);
  const stored = journal.state.get(CHECKPOINT);
  const checkpoint = stored?.terms === terms ? stored : undefined;
  const tape = new JournalTape(journal, null);
  return { tape, terms, until: checkpoint?.until, rehearsal: new Rehearsal(params, setup, checkpoint?.books) };
}

export async function advanceFrozen(journal: Journal, setup: Setup, now: number): Promise<void> {
  const { tape, terms, until: from, rehearsal } = resume(journal, setup);
  const first = tape.firstSignalTime(0);
  // Yesterday's last candles and funding may not be in the journal yet.
  const until = floorTo(now, DAY_MS) - DAY_MS;
  if (first === null || until <= (from ?? first)) return;
  await tape.play(from ?? floorTo(first, DAY_MS), until, [rehearsal]);
  journal.state.set(CHECKPOINT, { terms, until, books: rehearsal.books });
}

export interface FrozenLine {
  /** Equity at the first signal, at each midnight after it, and at the last candle. */
  points: { time: number; equity: number }[];
  /** When the drawdown breaker tripped. Nobody resumes the frozen line, so it opens nothing after that. */
  trippedAt: number | null;
}

export function frozenLine(journal: Journal, setup: Setup): FrozenLine {
  const { tape, until, rehearsal } = resume(journal, setup);
  const first = tape.firstSignalTime(0);
  const ends = journal.candles.steps().map((step) => (journal.candles.span(step)?.last ?? 0) + step);
  if (first === null || ends.length === 0) return { points: [], trippedAt: null };

  const end = Math.max(...ends);
  for (let day = until ?? floorTo(first, DAY_MS); day < end; day += DAY_MS) {
    const stretch = tape.day(day);
    if (stretch) rehearsal.play(stretch);
  }
  const { dayEnds, equities, breakers } = rehearsal.books;
  const days = dayEnds.map((time, day) => ({ time: Math.min(time, end), equity: equities[day] as number }));
  const points = [{ time: first, equity: setup.capital }, ...days.filter(({ time }) => time > first)];
  return { points, trippedAt: breakers.drawdownTrippedAt };
}
