import { basename } from 'node:path';
import { expectedCostUsd } from '../../adapters/claude/cost.ts';
import { loadSettings, parseConfig, type Settings } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { money } from '../../lib/format.ts';
import { durationText } from '../../lib/time.ts';
import { setupOf } from '../../loop/setup.ts';
import { candlesToDecide } from '../../perceive/merge.ts';
import { WARM_UP_CANDLES } from '../../perceive/snapshot.ts';
import { type BacktestOptions, backtest, checkOutputs } from '../support/backtest.ts';
import { type HistoryOptions, readHistory } from '../support/history.ts';
import { type CommonOptions, remark, show } from '../support/output.ts';
import { caveats, resultLines } from '../support/result.ts';
import { checkThinkers } from '../support/thinkers.ts';

interface Options extends CommonOptions, HistoryOptions, BacktestOptions {
  analyst: 'rules' | 'claude';
  budget: number;
  symbol?: string;
  yes?: boolean;
}

export default async function replayCommand(options: Options): Promise<number> {
  const settings = await loadSettings(options.config);
  const { config } = settings;
  const history = readHistory(options);
  const decisions = candlesToDecide(history.series, history.timeframeMs).time.length - WARM_UP_CANDLES + 1;
  const named = options.symbol && parseConfig({ exchange: { symbol: options.symbol } }, '--symbol').exchange.symbol;
  const symbol = named || history.symbol || config.exchange.symbol;
  checkOutputs(options);

  config.analyst.kind = options.analyst;
  config.exchange.symbol = symbol;
  // A file may hold candles of a length that no venue serves.
  config.timeframe = durationText(history.timeframeMs) as Config['timeframe'];
  if (options.analyst === 'claude' && !(await agreeToCost(settings, decisions, options))) return 1;

  const { result, journal } = await backtest(
    settings,
    setupOf(config, { mode: 'replay', venue: basename(options.candles) }),
    history,
    options,
  );
  journal.close();
  const notes = caveats(result, history);
  show(options, { ...result, notes }, () => [
    ...resultLines(result),
    ...(notes.length > 0 ? ['', ...notes] : []),
    ...(options.report ? ['', `Report: ${options.report}`] : []),
  ]);
  return 0;
}

async function agreeToCost({ config, env }: Settings, decisions: number, { budget, yes }: Options): Promise<boolean> {
  const [{ confirm, onTerminal }, { useProxy }] = await Promise.all([
    import('../support/confirm.ts'),
    import('../../adapters/proxy.ts'),
  ]);
  useProxy(config, env);
  await checkThinkers({ config, env });
  remark(
    `Expected cost: about ${money(expectedCostUsd(config, decisions))} USD for ${decisions} decisions by ${config.analyst.model}, ` +
      `less any replies already stored. The budget is ${budget} USD; once it is spent, the replay holds.`,
  );
  return yes || !onTerminal() || confirm('Go on?');
}
