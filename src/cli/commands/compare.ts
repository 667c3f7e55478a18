import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isJournalPath } from '../../app/history.ts';
import { journalPath, openRecorded } from '../../app/journal.ts';
import { favourMemory } from '../../app/memory.ts';
import { signalFitter } from '../../app/signals.ts';
import { compareVariants } from '../../backtest/compare/compare.ts';
import { type FinishedRun, sideBySide } from '../../backtest/compare/finished-runs.ts';
import { Sweep } from '../../backtest/compare/sweep.ts';
import { asHold, recordedSignal, signalAt } from '../../backtest/recorded-signals.ts';
import { loadSettings, type Settings } from '../../config/load.ts';
import { knowledgeCutoff } from '../../domain/model-catalog.ts';
import { PARAM_NAMES, startParams } from '../../domain/parameters.ts';
import type { Analyst } from '../../domain/ports.ts';
import type { RecordedSignal } from '../../domain/recorded-signal.ts';
import type { WrittenRule } from '../../domain/rule.ts';
import type { Setup } from '../../domain/setup.ts';
import { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { exportPlaybook } from '../../learn/portable.ts';
import { inForce, publish } from '../../learn/versions.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { finishedRunsPage, variantsPage } from '../../report/compare/page.ts';
import { monthTable, sharedDatesText, variantsText, variantTable } from '../../report/compare/words.ts';
import { caveatLine, caveatsOf } from '../../report/figures/caveats.ts';
import { foldUpTo } from '../../report/figures/curve.ts';
import { backtest } from '../support/backtest.ts';
import { boundsNotes, type Experiment, type ExperimentOptions, loadExperiment } from '../support/experiment.ts';
import { show, table } from '../support/output.ts';
import { type Axis, parseAxes } from '../support/overrides.ts';
import { progressBar } from '../support/progress.ts';
import { checkOutputs } from '../support/replay-files.ts';

interface CompareOptions extends Omit<ExperimentOptions, 'candles'> {
  candles?: string;
  limit?: number;
  save?: string;
  row?: number;
  yes?: boolean;
  report?: string;
}

const DEFAULT_ROWS = 10;
/** These settings change the signals themselves, or nothing in a backtest, so a grid of them would only repeat one row. */
const NOT_SWEPT =
  /^(?:mode|data_dir|language|timeframe|guard_interval|proxy|exchange|analyst|news|notify|web|playbook\.(?:update|approval))\b/;
/** These caveats describe the trades of one run, and the comparison reports them for each row. */
const CAVEATS_OF_ONE_RUN = ['few_trades', 'drawdown_breaker', 'untraded'];

/** Tries variants of the settings on one set of signals, or sets finished runs side by side. */
export default async function compareCommand(options: CompareOptions, journals: string[]): Promise<void> {
  await checkOutputs({ report: options.report });
  return journals.length > 0 ? compareJournals(options, journals) : compareSettings(options);
}

async function compareSettings(options: CompareOptions): Promise<void> {
  const { save, row = 1, report, limit } = options;
  if (options.row && !save) throw new InputError('--row chooses the row for --save. Add --save and a file.');
  if (save && existsSync(save) && !(options.yes && /\.json$/i.test(save)))
    throw new InputError(`${save} exists. Name another file, or add --yes to replace a .json file.`);
  const settings = await loadSettings(options.config, 'rules');
  const axes = await parseAxes(options.set);
  const experiment = options.candles
    ? await loadExperiment(settings, axes, { ...options, candles: options.candles })
    : await ownJournal(settings, axes, options);
  const fixed = experiment.keys.find((key, index) => NOT_SWEPT.test(key) && axes[index]?.values.length !== 1);
  if (fixed) {
    throw new InputError(
      `${fixed} cannot vary on the same signals. Run a replay with --db for each value, and compare those journals.`,
    );
  }
  if (row > experiment.variants.length)
    throw new InputError(`--row is ${row}, but the grid has ${count(experiment.variants.length, 'row')}.`);

  favourMemory();
  const { sweep, prices, notes } = await prepareSweep(settings, experiment);
  const runnable = (variant: Experiment['baseline']) => ({
    ...variant,
    params: startParams(variant.setup.playbook.params),
    settings: { ...variant.setup, fitSignal: signalFitter(variant.setup) },
  });
  const today = runnable(experiment.baseline);
  const progress = progressBar('Comparing');
  const { comparison, ranked } = compareVariants({
    sweep,
    prices,
    today,
    variants: experiment.variants.map(runnable),
    analyst: today.setup.analyst,
    onProgress: progress.update,
  });
  progress.done();

  const text = variantsText(comparison, limit ?? DEFAULT_ROWS);
  const written: string[] = [];
  if (report) {
    const curves = sweep.run([ranked[0] ?? today, today]).map(({ equities }) => equities);
    write(report, variantsPage(comparison, notes, sweep.input.times, [...curves, prices]));
    written.push(`Report: ${report}`);
  }
  const chosen = ranked[row - 1];
  if (save && chosen) {
    write(save, playbookFile(chosen.setup, experiment.rules));
    const others = Object.keys(chosen.given).filter((key) => !(PARAM_NAMES as readonly string[]).includes(key));
    written.push(`Row ${row} is saved. To adopt it: looptrader playbook import ${save}`);
    if (others.length > 0)
      written.push(`A playbook cannot hold ${others.join(' or ')}. Set that in the configuration.`);
    written.push(...boundsNotes(settings.config, [chosen.config]));
  }

  const luck = { ...comparison.luck, sentence: text.verdict };
  const files = { report: report ?? null, saved: save ?? null };
  show(options, { ...comparison, runs: comparison.runs.slice(0, limit), luck, ...files, notes }, () => {
    const { header, rows } = variantTable(comparison, limit ?? DEFAULT_ROWS);
    const paragraphs = [[text.method], table(header, rows), [text.verdict, ...text.findings], notes, written];
    return paragraphs
      .filter((lines) => lines.length > 0)
      .flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
  });
}

/** The bot's journal supplies the candles and the signals, and its playbook in force is part of today's settings. */
function ownJournal(settings: Settings, axes: Axis[], options: CompareOptions) {
  const path = journalPath(settings.config);
  if (!existsSync(path))
    throw new InputError(`There is no journal at ${path}. Run this in a bot's folder, or give --candles.`);
  const { journal, setup } = openRecorded(path);
  const { params, rules } = inForce(journal, { ...setup, playbook: settings.config.playbook });
  journal.close();
  return loadExperiment(settings, axes, { signals: path, ...options, candles: path }, { params, rules });
}

/**
 * Replays the history once without trading. That shows which candles the loop would decide and what the analyst says on
 * each, when a replay measures its equity, and which caveats the data needs.
 */
async function prepareSweep(settings: Settings, { baseline, history, period, signals: recording }: Experiment) {
  const signals: RecordedSignal[] = [];
  const listen =
    (rules: Analyst): Analyst['decide'] =>
    async (input) => {
      const answer = await rules.decide(input);
      if (!answer.ok) return answer;
      const { time, snapshot } = input;
      // The action is worked out again for each variant, and is most often a hold.
      const view = { ...answer.value, action: 'hold' } as const;
      signals.push(recording ? signalAt(recording.byClose, input) : recordedSignal(view, null, time, snapshot.price));
      return { ...answer, value: asHold(answer.value) };
    };
  const run = { frozen: true, from: period.from, decide: listen };
  const { result, journal } = await backtest({ ...settings, config: baseline.config }, baseline.setup, history, run);
  const days = journal.equity.daily();
  const leftOut = [
    ...CAVEATS_OF_ONE_RUN,
    // With a known cutoff each row has its own figures for it. Recorded signals were given without this run's news.
    knowledgeCutoff(baseline.setup.analyst) !== null && 'training_data',
    recording && 'news',
  ];
  const caveats = caveatsOf(journal, result).filter(({ name }) => !leftOut.includes(name));
  journal.close();
  if (days.length < 2) throw new InputError('The period holds one decision and no candle after it to trade on.');
  return {
    sweep: new Sweep({
      series: history.series,
      funding: history.funding,
      signals,
      times: days.map(({ time }) => time),
    }),
    prices: days.map(({ price }) => price),
    notes: caveats.map(caveatLine),
  };
}

function compareJournals(options: CompareOptions, [first = '', ...others]: string[]): void {
  const stray = [first, ...others].find(
    (word) => !isJournalPath(word) && (options.set || /\.(?:csv|json)$/i.test(word)),
  );
  if (stray) {
    throw new InputError(
      `"${stray}" is not a journal. A file of candles goes after --candles, and each key needs its own --set with no ` +
        'spaces in it, like --set hard_stop_pct=2,3 --set take_profit_pct=4,6.',
    );
  }
  const allowed = ['config', 'json', 'report', 'from', 'to'];
  const extra = Object.keys(options).find((flag) => !allowed.includes(flag));
  if (extra || others.length === 0) {
    throw new InputError(
      `${extra ? `--${extra} does not apply to finished runs` : 'Name two journals or more'}. ` +
        `To try other settings on one, use: compare --candles ${first} --signals ${first} --set KEY=A,B`,
    );
  }
  const read = (path: string) => finishedRun(path, options);
  const { result, curves } = sideBySide([read(first), ...others.map(read)]);
  if (options.report) write(options.report, finishedRunsPage(result, curves));
  show(options, { ...result, report: options.report ?? null }, () => {
    const { header, rows } = monthTable(result);
    return [
      ...sharedDatesText(result),
      '',
      ...table(header, rows),
      ...(options.report ? ['', `Report: ${options.report}`] : []),
    ];
  });
}

function finishedRun(file: string, { from = 0, to = Infinity }: CompareOptions): FinishedRun {
  const { journal, setup } = openRecorded(file);
  const spentBy = foldUpTo(journal.store(ReportStore).modelCosts(), 0, (sum, { costUsd }) => sum + costUsd);
  const closes = journal.equity
    .all()
    .filter(({ time }) => time >= from && time <= to)
    .map((close) => ({ ...close, equity: close.equity - spentBy(close.time) }));
  const exits = journal.trades.closed().map(({ closedAt }) => closedAt);
  journal.close();
  return { file, analyst: setup.analyst, symbol: setup.symbol, closes, exits };
}

/** The export of a playbook with this setup's starting parameters and these rules. */
function playbookFile(setup: Setup, rules: WrittenRule[]): string {
  const journal = new Journal();
  publish(journal, setup, { ...inForce(journal, setup), rules });
  const playbook = exportPlaybook(journal, setup);
  journal.close();
  return `${JSON.stringify(playbook, null, 2)}\n`;
}

function write(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw new InputError(`${path} cannot be written: ${messageOf(error)}.`);
  }
}
