import { accessSync, constants, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PaperBroker } from '../../adapters/paper/broker.ts';
import { ReplayClock } from '../../backtest/recorded-market.ts';
import { replay } from '../../backtest/replay.ts';
import type { History } from '../../backtest/synthetic.ts';
import type { Settings } from '../../config/load.ts';
import { Journal } from '../../journal/journal.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { type Emit, Troubles } from '../../loop/events.ts';
import type { Setup } from '../../loop/setup.ts';
import { archivedNews } from '../../perceive/archive.ts';
import { NO_NEWS } from '../../perceive/headline.ts';
import { createLearner } from '../../playbook/learner.ts';
import { assertReportPath } from '../../report/path.ts';
import { summaryOf } from '../../report/summary.ts';
import { progressBar } from './progress.ts';
import { thinkersFor } from './thinkers.ts';

export interface BacktestOptions {
  db?: string;
  report?: string;
  frozen?: boolean;
  budget?: number;
}

export type Result = Awaited<ReturnType<typeof backtest>>['result'];

/** Wires a replay, runs it and saves what was asked for. `replay` and `demo` differ only in their history. */
export async function backtest(
  settings: Settings,
  setup: Setup,
  history: History,
  options: BacktestOptions,
  emit: Emit = () => {},
) {
  const { series, headlines, funding } = history;
  const { db, report, frozen, budget: budgetUsd = 0 } = options;
  // The journal takes its name only when it is whole, so a failed run leaves an earlier one as it was.
  const draft = db && `${db}.${process.pid}.partial`;
  const journal = new Journal(draft);
  const progress = progressBar('Replaying');
  try {
    const clock = new ReplayClock();
    clock.time = series.time[0] ?? 0;
    const troubles = new Troubles(emit);
    const cachePath = join(settings.config.data_dir, 'replies.db');
    const { analyst, proposer } = await thinkersFor(setup, {
      ...settings,
      journal,
      clock,
      troubles,
      replay: { budgetUsd, cachePath },
    });
    const tally = await replay({
      setup,
      journal,
      clock,
      series,
      funding,
      analyst,
      emit,
      troubles,
      frozen,
      news: headlines.length > 0 ? archivedNews(headlines, setup.symbol) : { at: () => NO_NEWS },
      learner: createLearner({ setup, journal, clock, proposer, emit, history, frozen }),
      broker: new PaperBroker(setup),
      lean: !db && !report,
      onProgress: progress.update,
    });

    const result = { ...summaryOf(journal, setup), ...tally, report: report ?? null };
    if (report) await (await import('../../report/file.ts')).saveReport(journal, setup, report, clock.now());
    if (!draft) return { result, journal };
    journal.close();
    for (const suffix of ['-wal', '-shm']) rmSync(db + suffix, { force: true });
    renameSync(draft, db);
    return { result, journal: new Journal(db) };
  } catch (error) {
    journal.close();
    if (draft) rmSync(draft, { force: true });
    throw error;
  } finally {
    progress.done();
  }
}

/** Refuses outputs that cannot or must not be written, before any time or money is spent. */
export function checkOutputs({ db, report }: BacktestOptions): void {
  if (report) assertReportPath(report);
  if (db && report && resolve(db) === resolve(report)) throw new InputError('--db and --report name the same file.');
  if (db && existsSync(db) && statSync(db).size > 0) {
    const journal = new Journal(db);
    const mode = journal.setup()?.mode;
    journal.close();
    if (mode !== 'replay' && mode !== 'demo')
      throw new InputError(`${db} is a daemon's journal, and a replay would replace it. Name another file.`);
  }
  for (const path of [db, report].filter((path) => path !== undefined)) {
    try {
      let folder = dirname(resolve(path));
      while (!existsSync(folder)) folder = dirname(folder);
      accessSync(`${folder}/.`, constants.W_OK);
    } catch (error) {
      throw new InputError(`${path} cannot be written: ${messageOf(error)}.`);
    }
  }
}
