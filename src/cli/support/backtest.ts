import { join } from 'node:path';
import { PaperBroker } from '../../adapters/paper/broker.ts';
import { createAnalysts } from '../../app/analysts.ts';
import { ReplayClock } from '../../backtest/recorded-market.ts';
import { replay } from '../../backtest/replay.ts';
import type { History } from '../../backtest/synthetic.ts';
import type { Settings } from '../../config/load.ts';
import { Alerts, type Emit } from '../../domain/events.ts';
import { NO_NEWS } from '../../domain/news.ts';
import type { Analyst } from '../../domain/ports.ts';
import type { WrittenRule } from '../../domain/rule.ts';
import type { Setup } from '../../domain/setup.ts';
import { CallStore } from '../../journal/calls.ts';
import { Journal } from '../../journal/journal.ts';
import { nameOf, standingOf } from '../../learn/roster.ts';
import { inForce, publish } from '../../learn/versions.ts';
import { iso, minuteText } from '../../lib/time.ts';
import type { DroppedChallenger } from '../../loop/challengers.ts';
import { archivedNews } from '../../perceive/archive.ts';
import { caveatLine, caveatsOf } from '../../report/figures/caveats.ts';
import { summaryOf } from '../../report/figures/summary.ts';
import { analystsOf } from '../../report/views/analysts.ts';
import { progressBar } from './progress.ts';
import { type OutputOptions, saveJournal } from './replay-files.ts';

/** Given an empty path, SQLite uses a temporary file that it unlinks at once, so even a crash leaves nothing behind. */
const TEMPORARY_FILE = '';

export interface BacktestOptions extends OutputOptions {
  frozen?: boolean;
  /** What each analyst may spend, by its key. */
  budgetsUsd?: ReadonlyMap<string, number>;
  /** Also asks the other analysts of the roster. */
  withChallengers?: boolean;
  /** The time of the first decision. Earlier candles only warm up the indicators. */
  from?: number;
  /** The written rules that the playbook starts with. */
  rules?: WrittenRule[];
  /** Makes the decisions in the analyst's place. The rule-based analyst, which it is given, then does the reviews. */
  decide?(rules: Analyst): Analyst['decide'];
  /** The key of the analyst that `decide` stands in for, if that is a challenger. */
  decidesFor?: string;
}

export const repliesPath = (config: Settings['config']): string => join(config.data_dir, 'replies.db');

export type BacktestResult = Awaited<ReturnType<typeof backtest>>['result'];

/** Wires a replay, runs it and saves what was asked for. `replay` and `demo` differ only in their history. */
export async function backtest(
  settings: Settings,
  given: Setup,
  history: History,
  options: BacktestOptions,
  emit: Emit = () => {},
) {
  const { series, headlines, funding, notes } = history;
  const { db, report, frozen, from, rules = [], decide, decidesFor = given.analyst, budgetsUsd = new Map() } = options;
  // A promotion changes the setup, and the caller may run the same one again.
  const setup = { ...given, roster: options.withChallengers ? given.roster : undefined };
  // The journal is saved only after the run completes, so a failed run leaves an earlier journal as it was.
  const journal = new Journal(db ? TEMPORARY_FILE : undefined);
  const progress = progressBar('Replaying');
  try {
    const clock = new ReplayClock();
    clock.time = series.time[0] ?? 0;
    const alerts = new Alerts(emit);
    const cachePath = repliesPath(settings.config);
    if (rules.length > 0) {
      const reason = 'The playbook that this replay was given.';
      publish(journal, setup, { ...inForce(journal, setup), createdAt: clock.now(), rules, reason });
    }
    const analysts = await createAnalysts(setup, {
      ...settings,
      journal,
      clock,
      alerts,
      emit,
      history,
      frozen,
      replay: { budgetsUsd, cachePath },
      standIn: decide && { key: decidesFor, decide },
    });
    const tally = await replay({
      setup,
      journal,
      clock,
      series,
      funding,
      notes,
      from,
      ...analysts,
      emit,
      alerts,
      frozen,
      news: headlines.length > 0 ? archivedNews(headlines, setup.symbol) : { at: () => NO_NEWS },
      broker: new PaperBroker(setup),
      lean: !db && !report,
      onProgress: progress.update,
    });

    const summary = summaryOf(journal, setup);
    const dropped = analysts.challengers?.dropped ?? new Map<string, DroppedChallenger>();
    // Recorded signals were given without this run's news, so they cannot have missed it.
    const recorded = decide && !options.decidesFor;
    const result = {
      ...summary,
      ...tally,
      model_paid_usd: journal.store(CallStore).paidUsd(),
      report: report ?? null,
      analysts: analysts.challengers ? analystsOf(journal, setup) : [],
      promotions: standingOf(journal, setup).promotions.map(({ time, name, replaced }) => ({
        time: iso(time),
        name,
        replaced,
      })),
      notes: [
        ...caveatsOf(journal, summary)
          .filter(({ name }) => !(recorded && name === 'news'))
          .map(caveatLine),
        ...dropped
          .entries()
          .map(
            ([key, { time, detail }]) =>
              `The challenger ${nameOf(setup, key)} was not asked after ${minuteText(time)}: ${detail}.`,
          ),
      ],
    };
    if (report) await (await import('../../report/page/file.ts')).saveReport(journal, setup, report, clock.now());
    if (db) saveJournal(journal, db);
    return { result, journal, dropped };
  } catch (error) {
    journal.close();
    throw error;
  } finally {
    progress.done();
  }
}
