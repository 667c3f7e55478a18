import { dailySharpe, splitAtCutoff } from '../../backtest/figures.ts';
import { ACCOUNT, ownEquity } from '../../domain/account.ts';
import type { Setup } from '../../domain/setup.ts';
import { CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import { PlaybookStore } from '../../journal/playbook.ts';
import { ReportStore } from '../../journal/report.ts';
import { DAY_MS, iso } from '../../lib/time.ts';
import { foldUpTo } from './curve.ts';

export { ENOUGH_TRADES } from '../../backtest/figures.ts';

export type Summary = ReturnType<typeof summaryOf>;

/** The headline figures of a journal, from its first decision on. Equity is net of fees and funding. */
export function summaryOf(journal: Journal, setup: Setup) {
  const account = journal.state.get(ACCOUNT);
  const days = journal.equity.daily();
  const [first, last] = [days.at(0), days.at(-1)];
  const trades = journal.trades.totals();
  const endEquity = account ? ownEquity(account, setup.capital) : setup.capital;
  const modelCostUsd = journal.store(CallStore).totalCostUsd();
  const spentBy = foldUpTo(journal.store(ReportStore).modelCosts(), 0, (sum, { costUsd }) => sum + costUsd);
  const trippedAt = account?.breakers.drawdownTrippedAt ?? null;

  const spanDays = first && last ? (last.time - first.time) / DAY_MS : 0;
  const equities = days.map(({ time, equity }) => equity - spentBy(time));
  const curve = () => ({
    times: days.map(({ time }) => time),
    equities,
    exits: journal.trades.closed().map(({ closedAt }) => closedAt),
  });

  return {
    mode: setup.mode,
    symbol: setup.symbol,
    analyst: setup.analyst,
    from: first ? iso(first.time) : null,
    to: last ? iso(last.time) : null,
    days: spanDays,
    decisions: journal.decisions.count(),
    trades: trades.closed,
    wins: trades.wins,
    reviews: journal.reviews.count(),
    playbook_versions: journal.store(PlaybookStore).versionCount(),
    start_equity: setup.capital,
    end_equity: endEquity,
    return_pct: (endEquity / setup.capital - 1) * 100,
    return_after_model_cost_pct: ((endEquity - modelCostUsd) / setup.capital - 1) * 100,
    max_drawdown_pct: account?.breakers.maxDrawdownPct ?? 0,
    sharpe: dailySharpe(equities, spanDays),
    buy_and_hold_pct: first && last ? (last.price / first.price - 1) * 100 : 0,
    fees: trades.fees,
    funding: trades.funding,
    model_cost_usd: modelCostUsd,
    drawdown_tripped_at: trippedAt === null ? null : iso(trippedAt),
    model_memory: setup.mode === 'replay' ? splitAtCutoff(setup.analyst, curve) : null,
  };
}
