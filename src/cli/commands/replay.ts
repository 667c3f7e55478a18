import { existsSync } from 'node:fs';
import { expectedCostUsd } from '../../adapters/models/cost.ts';
import { checkAnalystSecrets } from '../../app/analysts.ts';
import type { Period } from '../../backtest/period.ts';
import { recordedDecisions } from '../../backtest/recorded-signals.ts';
import type { AnalystKind } from '../../config/analyst.ts';
import { loadSettings, type Settings } from '../../config/load.ts';
import type { Emit } from '../../domain/events.ts';
import { isFree, knowledgeCutoff } from '../../domain/model-catalog.ts';
import { InputError } from '../../lib/errors.ts';
import { count, money } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, iso } from '../../lib/time.ts';
import { DEFAULT_BUDGET_USD } from '../support/arguments.ts';
import { type BacktestOptions, backtest, repliesPath } from '../support/backtest.ts';
import { type Experiment, type ExperimentOptions, loadExperiment } from '../support/experiment.ts';
import { remark, show } from '../support/output.ts';
import { parseAxes } from '../support/overrides.ts';
import { checkOutputs } from '../support/replay-files.ts';
import { resultLines } from '../support/result.ts';

interface ReplayCommandOptions extends ExperimentOptions, Omit<BacktestOptions, 'decide' | 'rules'> {
  analyst: AnalystKind;
}

type Run = (options: BacktestOptions, emit?: Emit) => ReturnType<typeof backtest>;

/** Runs the loop over historical candles. It exits with 1 if the cost is declined or the budget runs out. */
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
  const run: Run = (chosen, emit) =>
    backtest(settings, setup, history, { ...chosen, from: period.from, rules, decide }, emit);
  const budget = signals || config.analyst.kind === 'rules' ? 0 : await agreedBudget(settings, period, run, options);
  if (budget === null) return 1;

  const { result, journal } = await run({ ...options, budget });
  journal.close();
  show(options, result, () => [
    ...resultLines(result),
    '',
    ...result.notes,
    ...(options.report ? ['', `Report: ${options.report}`] : []),
  ]);
  return result.left_by_budget === null ? 0 : 1;
}

/** The most that this run may spend, or null if the person declined. */
async function agreedBudget(
  settings: Settings,
  period: Period,
  run: Run,
  options: ReplayCommandOptions,
): Promise<number | null> {
  const { config, env } = settings;
  const { decisions } = period;
  const [{ agreeToSpend }, { useProxy }] = await Promise.all([
    import('../support/confirm.ts'),
    import('../../adapters/proxy.ts'),
  ]);
  useProxy(config, env);
  await checkAnalystSecrets(settings);
  remark(cutoffText(config.analyst.model, period));
  const budget = options.budget ?? DEFAULT_BUDGET_USD;
  if (isFree(config.analyst)) return budget;

  // Each prompt depends on earlier replies, so only a run with a zero budget can tell how far the cached replies reach.
  let unpaid = decisions;
  if (existsSync(repliesPath(config))) {
    let budgetRanOut = false;
    const watch: Emit = (event) => {
      budgetRanOut ||= event.type === 'trouble' && event.trouble === 'budget';
    };
    const { result, journal } = await run({ frozen: options.frozen, budget: 0 }, watch);
    journal.close();
    if (!budgetRanOut) return 0;
    // If every candle was covered, only the review of the last trade remains to be paid for.
    unpaid = result.left_by_budget ?? 1;
  }
  const stored = unpaid < decisions ? `, after ${decisions - unpaid} that stored replies cover` : '';
  const quote =
    `Expected cost: about ${money(expectedCostUsd(config, unpaid))} USD for ${count(unpaid, 'decision')} by ` +
    `${config.analyst.model}${stored}. The budget is ${budget} USD; if it runs out, the replay ends there.`;
  return (await agreeToSpend(quote, options)) ? budget : null;
}

/** Says how much of the period can be evidence about this model. */
function cutoffText(model: string, { from, to }: Period): string {
  const cutoff = knowledgeCutoff(model);
  const days = (start: number) => Math.ceil((to - start) / DAY_MS);
  const all = count(days(from), 'day');
  if (cutoff === null) return `The training cutoff of ${model} is not known, so it may remember any of these ${all}.`;
  const after = `${days(clamp(cutoff, from, to))} of these ${all} lie after the training cutoff of ${model}, ${iso(cutoff).slice(0, 10)}.`;
  return from >= cutoff
    ? after
    : `${after} Only those are evidence. Before it, prompts hide the date and the price level.`;
}
