import { maxDrawdown, returnsOf, sharpe, tStatistic } from '../../backtest/metrics.ts';
import { count, signed } from '../../lib/format.ts';
import { YEAR_DAYS } from '../../lib/time.ts';
import type { Setup } from '../../loop/setup.ts';
import { round4 } from '../bounds.ts';
import type { Params } from '../playbook.ts';
import type { Comparison, TrackRecord } from '../records.ts';
import { Rehearsal, type RehearsedTrade } from './rehearsal.ts';
import type { Listener } from './tape.ts';

/** What one set of parameters did over a span of days. */
export interface Run {
  returns: number[];
  trades: RehearsedTrade[];
}

/**
 * A rehearsal for comparing parameters. Lot sizes would only add noise, and a tripped drawdown breaker would leave
 * nothing to compare for the rest of the year, so both are off; drawdown is judged afterwards.
 */
export function trialRun(params: Params, setup: Setup): Listener & { run(): Run } {
  const { capital, slippagePct } = setup;
  const limits = { ...setup.limits, max_drawdown_pct: Number.POSITIVE_INFINITY };
  const contract = { ...setup.contract, quantityStep: 0, minQuantity: 0, minValue: 0 };
  const rehearsal = new Rehearsal(params, { capital, slippagePct, limits, contract });
  return {
    play: (stretch) => rehearsal.play(stretch),
    run: () => ({ returns: returnsOf([capital, ...rehearsal.books.equities]), trades: rehearsal.trades }),
  };
}

export const joined = (first: Run, second: Run): Run => ({
  returns: [...first.returns, ...second.returns],
  trades: [...first.trades, ...second.trades],
});

const sumPct = (returns: readonly number[]): number => round4(returns.reduce((sum, value) => sum + value, 0) * 100);

export function compare(candidate: Run, incumbent: Run): Comparison {
  const differences = candidate.returns.map((value, day) => value - (incumbent.returns[day] ?? 0));
  const exits = new Map(incumbent.trades.map(({ openedAt, exitPrice }) => [openedAt, exitPrice]));
  const alike = candidate.trades.filter(({ openedAt, exitPrice }) => exits.get(openedAt) === exitPrice).length;
  return {
    days: differences.length,
    differing_trades: Math.max(candidate.trades.length, incumbent.trades.length) - alike,
    ahead_pct: sumPct(differences),
    t: round4(tStatistic(differences)),
  };
}

export const trackRecord = ({ returns, trades }: Run): TrackRecord => ({
  days: returns.length,
  trades: trades.length,
  return_pct: sumPct(returns),
  t: round4(tStatistic(returns)),
  sharpe: round4(sharpe(returns, YEAR_DAYS)),
  max_drawdown_pct: round4(maxDrawdown(returns) * 100),
});

/** "+1.20% over 60 days (t +1.4, 23 trades differ)" */
export function comparisonText({ ahead_pct, days, t, differing_trades }: Comparison): string {
  const differ = `${count(differing_trades, 'trade')} ${differing_trades === 1 ? 'differs' : 'differ'}`;
  return `${signed(ahead_pct)}% over ${count(days, 'day')} (t ${signed(t, 1)}, ${differ})`;
}

export function recordText({ return_pct, days, trades, t, sharpe, max_drawdown_pct }: TrackRecord): string {
  const risk = `t ${signed(t, 1)}, Sharpe ${sharpe.toFixed(1)}, drawdown ${max_drawdown_pct.toFixed(1)}%`;
  return `${signed(return_pct)}% over ${count(days, 'day')} and ${count(trades, 'trade')} (${risk})`;
}
