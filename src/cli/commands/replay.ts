import { recordedDecisions } from '../../backtest/recorded-signals.ts';
import type { AnalystKind } from '../../config/analyst.ts';
import { loadSettings } from '../../config/load.ts';
import { InputError } from '../../lib/errors.ts';
import { type BacktestOptions, backtest } from '../support/backtest.ts';
import { type Experiment, type ExperimentOptions, loadExperiment } from '../support/experiment.ts';
import { show } from '../support/output.ts';
import { parseAxes } from '../support/overrides.ts';
import type { ReplayRun } from '../support/replay-budget.ts';
import { checkOutputs } from '../support/replay-files.ts';
import { resultLines } from '../support/result.ts';

interface ReplayCommandOptions extends ExperimentOptions, Omit<BacktestOptions, 'decide' | 'rules'> {
  analyst: AnalystKind;
  budget?: number;
}

/** Runs the loop over historical candles. It exits with 1 if the cost is declined or any analyst is cut short. */
export default async function replayCommand(options: ReplayCommandOptions): Promise<number> {
  const axes = await parseAxes(options.set);
  const several = axes.find(({ values }) => values.length > 1);
  if (several) {
    throw new InputError(
      `--set ${several.key} has several values, and a replay takes one. Write decimals with a point and a list in ` +
        'brackets, or use `compare` to try each.',
    );
  }
  const loaded = await loadSettings(options.config, options.analyst);
  const experiment = await loadExperiment(loaded, axes, options);
  const { history, period, signals, rules } = experiment;
  const { config, setup } = experiment.variants[0] as Experiment['baseline'];
  const settings = { ...loaded, config };
  await checkOutputs(options);

  const fit = signals && (await import('../../app/signals.ts')).signalFitter(setup);
  const decide = signals && (() => recordedDecisions(signals.byClose, fit));
  // The baseline alone is not worth slowing a frozen replay down for.
  const withChallengers = !options.frozen || config.challengers.length > 0;
  const run: ReplayRun = (chosen, emit) =>
    backtest(settings, setup, history, { ...chosen, from: period.from, rules, decide, withChallengers }, emit);
  const asksModel = !signals && [config.analyst, ...config.challengers].some(({ kind }) => kind !== 'rules');
  const budgetsUsd = asksModel
    ? await (await import('../support/replay-budget.ts')).agreedBudgets(settings, period, run, options)
    : undefined;
  if (budgetsUsd === null) return 1;

  const { result, journal, dropped } = await run({ ...options, budgetsUsd });
  journal.close();
  show(options, result, () => [
    ...resultLines(result),
    '',
    ...result.notes,
    ...(options.report ? ['', `Report: ${options.report}`] : []),
  ]);
  return result.left_by_budget === null && dropped.size === 0 ? 0 : 1;
}
