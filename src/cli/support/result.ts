import { count, money, percent, signed } from '../../lib/format.ts';
import { analystTable } from './analyst-table.ts';
import type { BacktestResult } from './backtest.ts';
import { facts } from './output.ts';

/** The summary that `replay` and `demo` print. */
export function resultLines(result: BacktestResult): string[] {
  const { analyst, candles, decisions, trades, wins, reviews, model_cost_usd: modelCost } = result;
  const afterModel = modelCost > 0 ? `, ${signed(result.return_after_model_cost_pct)}% after the model's cost` : '';
  const paid = modelCost > 0 ? `, of which ${money(result.model_paid_usd)} was paid in this run` : '';
  const madeUp = result.mode === 'demo' ? ' (MADE UP)' : '';
  const summary = facts([
    ['Analyst', `${analyst}, taking the candles as ${result.symbol}`],
    [
      'Period',
      `${result.from?.slice(0, 10)} to ${result.to?.slice(0, 10)}, ${count(candles, 'candle')}, ${count(decisions, 'decision')}`,
    ],
    ['Trades', `${trades}, of which ${wins} won and ${reviews} were reviewed`],
    ['Playbook', count(result.playbook_versions, 'version')],
    [
      'Equity',
      `${money(result.start_equity)} to ${money(result.end_equity)} USDT, ${signed(result.return_pct)}%${afterModel}${madeUp}`,
    ],
    ['Buy and hold', `${signed(result.buy_and_hold_pct)}%`],
    ['Max drawdown', percent(result.max_drawdown_pct, 2)],
    ['Sharpe', `${result.sharpe.toFixed(2)}${madeUp}`],
    [
      'Costs',
      `fees ${money(result.fees)}, funding ${money(result.funding)} USDT, model ${money(modelCost)} USD${paid}`,
    ],
  ]);
  if (result.analysts.length === 0) return summary;
  const promotions = result.promotions.map(
    ({ time, name, replaced }) => `${name} took over from ${replaced} on ${time.slice(0, 10)}.`,
  );
  return [...summary, '', ...analystTable(result.analysts), ...promotions];
}
