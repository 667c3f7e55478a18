// Quotes what a replay's models will cost, and shares its budget among them once the person agrees.
import { existsSync } from 'node:fs';
import { challengerCostUsd, expectedCostUsd } from '../../adapters/models/cost.ts';
import { useProxy } from '../../adapters/proxy.ts';
import { checkAnalystSecrets } from '../../app/analysts.ts';
import type { Period } from '../../backtest/period.ts';
import { analystName } from '../../config/analyst.ts';
import type { Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import type { Emit } from '../../domain/events.ts';
import { knowledgeCutoff } from '../../domain/model-catalog.ts';
import { count, money } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, durationMs, iso } from '../../lib/time.ts';
import { DEFAULT_BUDGET_USD } from './arguments.ts';
import { type BacktestOptions, type backtest, repliesPath } from './backtest.ts';
import { agreeToSpend } from './confirm.ts';
import { remark } from './output.ts';

export type ReplayRun = (options: BacktestOptions, emit?: Emit) => ReturnType<typeof backtest>;

interface BudgetOptions {
  budget?: number;
  frozen?: boolean;
  yes?: boolean;
}

/**
 * Returns what each analyst may spend, by its key, or null if the person declined. The budget is shared in proportion to
 * the expected costs, so that no challenger can spend what the analyst needs.
 */
export async function agreedBudgets(
  settings: Settings,
  period: Period,
  run: ReplayRun,
  options: BudgetOptions,
): Promise<Map<string, number> | null> {
  const { config, env } = settings;
  useProxy(config, env);
  await checkAnalystSecrets(settings);
  const models = modelsOf(config);
  for (const model of new Set(models.map(({ model }) => model))) remark(cutoffText(model, period));
  const paid = models.filter(({ costUsd }) => costUsd(1) > 0);
  if (paid.length === 0) return new Map();

  // A free model would be asked in earnest during the trial run, but its replies are then stored for the real one.
  const unpaidOf = existsSync(repliesPath(config))
    ? await trialRun(config, period, run, options)
    : () => period.decisions;
  const lines = paid.map((model) => ({ ...model, unpaid: unpaidOf(model.key) })).filter(({ unpaid }) => unpaid > 0);
  if (lines.length === 0) return new Map();

  const budget = options.budget ?? DEFAULT_BUDGET_USD;
  const totalUsd = lines.reduce((sum, { costUsd, unpaid }) => sum + costUsd(unpaid), 0);
  const items = lines.map(({ name, unpaid }) => {
    const stored = unpaid < period.decisions ? `, after ${period.decisions - unpaid} that stored replies cover` : '';
    return `${count(unpaid, 'decision')} by ${name}${stored}`;
  });
  const limit =
    config.challengers.length === 0
      ? '; if it runs out, the replay ends there'
      : ', shared in proportion to their costs. The replay ends if the analyst in charge spends its share';
  const quote = `Expected cost: about ${money(totalUsd)} USD for ${items.join(' and ')}. The budget is ${budget} USD${limit}.`;
  if (!(await agreeToSpend(quote, options))) return null;
  return new Map(lines.map(({ key, costUsd, unpaid }) => [key, budget * (costUsd(unpaid) / totalUsd)]));
}

/** Lists each analyst that asks a model, with its expected cost for a number of candles. */
function modelsOf(config: Config) {
  const { kind, model } = config.analyst;
  const costUsd = (candles: number) => expectedCostUsd(config, candles);
  const analyst = { kind, model, name: model, key: analystName(config.analyst), costUsd };
  const challengers = config.challengers
    .filter(({ key }) => key !== analyst.key)
    .map((challenger) => ({
      ...challenger,
      costUsd: (candles: number) => challengerCostUsd(config, challenger, candles),
    }));
  return [analyst, ...challengers].filter(({ kind }) => kind !== 'rules');
}

/**
 * Returns how many decisions the stored replies leave unpaid for each analyst. Each prompt depends on earlier replies, so
 * only a run with no budget can tell.
 */
async function trialRun(config: Config, period: Period, run: ReplayRun, { frozen }: BudgetOptions) {
  let budgetRanOut = false;
  const watch: Emit = (event) => {
    budgetRanOut ||= event.type === 'trouble' && event.trouble === 'budget';
  };
  const { result, journal, dropped } = await run({ frozen }, watch);
  journal.close();
  // If every candle was covered, only the review of the last trade remains to be paid for.
  const leftByAll = budgetRanOut ? (result.left_by_budget ?? 1) : 0;
  return (key: string): number => {
    const since = dropped.get(key)?.time;
    if (since === undefined) return leftByAll;
    return Math.min(period.decisions, Math.floor((period.to - since) / durationMs(config.timeframe)) + 1);
  };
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
