import { ACCOUNT, openProfit } from '../../domain/account.ts';
import type { Setup } from '../../domain/setup.ts';
import { CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';

export type Profit = ReturnType<typeof profitOf>;

/**
 * What the bot has made, after fees and funding. A period counts the trades that closed in it, and is made of UTC days
 * that end with today. For a replay, today is its last day.
 */
export function profitOf(journal: Journal, setup: Setup, now: number) {
  const account = journal.state.get(ACCOUNT);
  const recorded = setup.mode === 'replay' || setup.mode === 'demo';
  const today = floorTo(recorded && account ? account.priceAt : now, DAY_MS);
  const trades = journal.trades.closed();
  const closedSince = (from: number) => {
    const results = trades.filter(({ closedAt }) => closedAt >= from).map(({ netPnl }) => netPnl);
    const net_pnl = results.reduce((sum, result) => sum + result, 0);
    return { trades: results.length, wins: results.filter((result) => result > 0).length, net_pnl };
  };
  const all = closedSince(-Infinity);
  const { fees, funding, netPnl: booked } = journal.trades.totals();
  const total = booked + (account ? openProfit(account) : 0);
  const modelCostUsd = journal.store(CallStore).totalCostUsd();
  return {
    periods: {
      today: closedSince(today),
      week: closedSince(today - 6 * DAY_MS),
      month: closedSince(today - 29 * DAY_MS),
      all,
    },
    open_net_pnl: account?.position ? total - all.net_pnl : null,
    net_pnl: total,
    return_pct: (total / setup.capital) * 100,
    fees,
    funding,
    model_cost_usd: modelCostUsd,
    net_after_model_cost: total - modelCostUsd,
  };
}
