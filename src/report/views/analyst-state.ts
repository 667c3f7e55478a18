// What the analyst is doing now. It is read from the journal's rows, so it stays true across a restart.
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { DAY_MS, floorTo, MINUTE_MS } from '../../lib/time.ts';

/** A call that has been pending for longer than this was cut off by a crash. */
const LONGEST_CALL_MS = 10 * MINUTE_MS;

export interface AnalystOutage {
  alert: 'budget' | 'model';
  /** The close of the first candle that went undecided. */
  since: number;
  detail: string;
}

/** Returns why the last candle got no signal, unless the budget has been renewed or the model has answered since. */
export function analystOutage(journal: Journal, { analyst }: Setup, now: number): AnalystOutage | null {
  const [last] = journal.decisions.list(1);
  if (!last?.block || last.answered || last.analyst !== analyst) return null;
  const store = journal.store(ReportStore);
  const { rule, detail = '' } = last.block;
  const spent = rule === 'budget' && now < floorTo(last.time, DAY_MS) + DAY_MS;
  const call = store.lastCall(analyst, last.time);
  const failing = rule === 'analyst_failed' && (call?.outcome !== 'ok' || call.id === last.callId);
  return spent || failing ? { alert: spent ? 'budget' : 'model', since: store.blockedSince(rule), detail } : null;
}

/** Returns when the analyst was asked about the candle that closed at `dueAt`, if its answer is still awaited. */
export function askingSince(journal: Journal, { analyst }: Setup, dueAt: number, now: number): number | null {
  const call = journal.store(ReportStore).lastCall(analyst, Math.max(dueAt, now - LONGEST_CALL_MS), 'decide');
  return call?.outcome === 'pending' ? call.time : null;
}
