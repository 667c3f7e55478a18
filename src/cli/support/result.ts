import { knowledgeCutoff } from '../../adapters/claude/cost.ts';
import type { History } from '../../backtest/synthetic.ts';
import { count, money, percent, signed } from '../../lib/format.ts';
import { ENOUGH_TRADES } from '../../report/summary.ts';
import type { Result } from './backtest.ts';
import { facts } from './output.ts';

export function resultLines(result: Result): string[] {
  const { analyst, candles, decisions, trades, wins, reviews, model_cost_usd: modelCost } = result;
  const afterModel = modelCost > 0 ? `, ${signed(result.return_after_model_cost_pct)}% after the model's cost` : '';
  return facts([
    ['Analyst', `${analyst}, taking the candles as ${result.symbol}`],
    [
      'Period',
      `${result.from?.slice(0, 10)} to ${result.to?.slice(0, 10)}, ${count(candles, 'candle')}, ${count(decisions, 'decision')}`,
    ],
    ['Trades', `${trades}, of which ${wins} won and ${reviews} were reviewed`],
    ['Playbook', count(result.playbook_versions, 'version')],
    [
      'Equity',
      `${money(result.start_equity)} to ${money(result.end_equity)} USDT, ${signed(result.return_pct)}%${afterModel}`,
    ],
    ['Buy and hold', `${signed(result.buy_and_hold_pct)}%`],
    ['Max drawdown', percent(result.max_drawdown_pct, 2)],
    ['Sharpe', result.sharpe.toFixed(2)],
    ['Costs', `fees ${money(result.fees)}, funding ${money(result.funding)} USDT, model ${money(modelCost)} USD`],
  ]);
}

/** What a reader must know before trusting the figures. */
export function caveats(result: Result, { series, headlines, funding }: History): string[] {
  const { analyst, blocked, gaps, trades, drawdown_tripped_at: trippedAt } = result;
  const [from = 0, to = 0] = [series.time.at(0), series.time.at(-1)];
  const during = ({ time }: { time: number }) => time >= from && time <= to + series.stepMs;
  const cutoff = knowledgeCutoff(analyst) ?? Number.POSITIVE_INFINITY;
  return [
    trades < ENOUGH_TRADES && 'Too few trades to tell skill from luck.',
    trippedAt && `The drawdown breaker tripped at ${trippedAt}, and nothing was opened after it.`,
    !funding.some(during) && 'There were no funding rates for these dates, so no funding was charged.',
    !headlines.some(during) && 'There was no news for these dates, so the conflict rule had nothing to check.',
    gaps > 0 && `The candles have ${count(gaps, 'gap')}, such as weekends.`,
    blocked.budget &&
      `The budget, not the model, made it hold on ${count(blocked.budget, 'candle')}. Run it again to go further; stored replies are free.`,
    blocked.analyst_failed && `The analyst failed on ${count(blocked.analyst_failed, 'candle')}, which count as holds.`,
    (blocked.stale_data ?? 0) > 1 && 'Some candles repeated one price with no volume, and were not traded.',
    blocked.price_moved &&
      `The next open was too far from the close for ${count(blocked.price_moved, 'signal')} to be traded.`,
    blocked.min_order && `${count(blocked.min_order, 'order')} fell below the minimum size.`,
    analyst !== 'rules' &&
      from < cutoff &&
      `${analyst} may have been trained on these dates, so this can be memory and not foresight.`,
  ].filter((line) => typeof line === 'string');
}
