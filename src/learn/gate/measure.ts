// Backtests parameters for the gate, and computes the statistics by which it compares them.

import type { Params } from '../../domain/parameters.ts';
import { round4 } from '../../domain/parameters.ts';
import type { Comparison, TrackRecord } from '../../domain/playbook-records.ts';
import type { Setup } from '../../domain/setup.ts';
import type { BacktestSettings, SegmentConsumer } from '../../domain/signal-backtest.ts';
import { type BacktestTrade, SignalBacktest } from '../../domain/signal-backtest.ts';
import { count, signed } from '../../lib/format.ts';
import { maxDrawdown, returnsOf, sharpe, tStatistic } from '../../lib/statistics.ts';
import { YEAR_DAYS } from '../../lib/time.ts';

/** What one set of parameters did over a span of days. */
export interface TrialRun {
  returns: number[];
  trades: BacktestTrade[];
}

/**
 * Returns the settings for a backtest that measures signals or parameters. Lot sizes would only add noise, and a tripped
 * drawdown breaker would leave nothing to measure from then on, so both are off.
 */
export const trialSettings = (setup: Setup): BacktestSettings => ({
  ...setup,
  limits: { ...setup.limits, max_drawdown_pct: Number.POSITIVE_INFINITY },
  contract: { ...setup.contract, quantityStep: 0, minQuantity: 0, minValue: 0 },
});

/** Starts a backtest for comparing parameters. */
export function trialRun(params: Params, setup: Setup): SegmentConsumer & { run(): TrialRun } {
  const { capital } = setup;
  const backtest = new SignalBacktest(params, trialSettings(setup));
  return {
    play: (segment) => backtest.play(segment),
    run: () => ({ returns: returnsOf([capital, ...backtest.state.equities]), trades: backtest.trades }),
  };
}

export const joined = (first: TrialRun, second: TrialRun): TrialRun => ({
  returns: [...first.returns, ...second.returns],
  trades: [...first.trades, ...second.trades],
});

const sumPct = (returns: readonly number[]): number => round4(returns.reduce((sum, value) => sum + value, 0) * 100);

/** Compares two backtests of the same days by their daily differences in return. */
export function compare(candidate: TrialRun, incumbent: TrialRun): Comparison {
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

export const trackRecord = ({ returns, trades }: TrialRun): TrackRecord => ({
  days: returns.length,
  trades: trades.length,
  return_pct: sumPct(returns),
  t: round4(tStatistic(returns)),
  sharpe: round4(sharpe(returns, YEAR_DAYS)),
  max_drawdown_pct: round4(maxDrawdown(returns) * 100),
});

export function recordText({ return_pct, days, trades, t, sharpe, max_drawdown_pct }: TrackRecord): string {
  const risk = `t ${signed(t, 1)}, Sharpe ${sharpe.toFixed(1)}, drawdown ${max_drawdown_pct.toFixed(1)}%`;
  return `${signed(return_pct)}% over ${count(days, 'day')} and ${count(trades, 'trade')} (${risk})`;
}
