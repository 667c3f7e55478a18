import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { expectedCostUsd } from '../../adapters/models/cost.ts';
import { checkAnalystSecrets } from '../../app/analysts.ts';
import { type HistoryOptions, readHistory } from '../../app/history.ts';
import type { History } from '../../backtest/synthetic.ts';
import { loadSettings, parseConfig, type Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import type { Emit } from '../../domain/events.ts';
import { type Setup, setupOf } from '../../domain/setup.ts';
import { WARM_UP_CANDLES } from '../../domain/snapshot.ts';
import { count, money } from '../../lib/format.ts';
import { durationText } from '../../lib/time.ts';
import { resampleForDecisions } from '../../perceive/merge.ts';
import { DEFAULT_BUDGET_USD } from '../support/arguments.ts';
import { type BacktestOptions, backtest, repliesPath } from '../support/backtest.ts';
import { type CommonOptions, show } from '../support/output.ts';
import { checkOutputs } from '../support/replay-files.ts';
import { resultLines } from '../support/result.ts';

interface ReplayCommandOptions extends CommonOptions, HistoryOptions, BacktestOptions {
  analyst: 'rules' | 'claude';
  symbol?: string;
}

/** Runs the loop over historical candles. It exits with 1 if the cost is declined or the budget runs out. */
export default async function replayCommand(options: ReplayCommandOptions): Promise<number> {
  const settings = await loadSettings(options.config);
  const { config } = settings;
  const history = readHistory(options);
  const decisions = resampleForDecisions(history.series, history.timeframeMs).time.length - WARM_UP_CANDLES + 1;
  const named = options.symbol && parseConfig({ exchange: { symbol: options.symbol } }, '--symbol').exchange.symbol;
  const symbol = named || history.symbol || config.exchange.symbol;
  await checkOutputs(options);

  config.analyst.kind = options.analyst;
  config.exchange.symbol = symbol;
  // A file may hold candles of a length that no venue serves.
  config.timeframe = durationText(history.timeframeMs) as Config['timeframe'];
  const setup = setupOf(config, { mode: 'replay', venue: basename(options.candles) });
  const budget = options.analyst === 'claude' ? await agreedBudget(settings, setup, history, decisions, options) : 0;
  if (budget === null) return 1;

  const { result, journal } = await backtest(settings, setup, history, { ...options, budget });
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
  setup: Setup,
  history: History,
  decisions: number,
  options: ReplayCommandOptions,
): Promise<number | null> {
  const { config, env } = settings;
  const [{ agreeToSpend }, { useProxy }] = await Promise.all([
    import('../support/confirm.ts'),
    import('../../adapters/proxy.ts'),
  ]);
  useProxy(config, env);
  await checkAnalystSecrets(settings);

  // Each prompt depends on earlier replies, so only a run with a zero budget can tell how far the cached replies reach.
  let unpaid = decisions;
  if (existsSync(repliesPath(config))) {
    let budgetRanOut = false;
    const watch: Emit = (event) => {
      budgetRanOut ||= event.type === 'trouble' && event.trouble === 'budget';
    };
    const { result, journal } = await backtest(settings, setup, history, { frozen: options.frozen, budget: 0 }, watch);
    journal.close();
    if (!budgetRanOut) return 0;
    // If every candle was covered, only the review of the last trade remains to be paid for.
    unpaid = result.left_by_budget ?? 1;
  }
  const budget = options.budget ?? DEFAULT_BUDGET_USD;
  const stored = unpaid < decisions ? `, after ${decisions - unpaid} that stored replies cover` : '';
  const quote =
    `Expected cost: about ${money(expectedCostUsd(config, unpaid))} USD for ${count(unpaid, 'decision')} by ` +
    `${config.analyst.model}${stored}. The budget is ${budget} USD; if it runs out, the replay ends there.`;
  return (await agreeToSpend(quote, options)) ? budget : null;
}
