import type { Verification } from '../../learn/propose-and-verify.ts';
import { percent } from '../../lib/format.ts';
import { backtest, type CrossoverScore, type CrossoverSettings } from './backtest.ts';
import { areValid, WINDOW_RULE, type Windows } from './windows.ts';

export interface WindowsVerdict extends Verification {
  /** The first check that failed. */
  failed: 'windows' | 'drawdown' | 'sharpe' | null;
  score: CrossoverScore | null;
}

/** Backtests one pair of windows and checks it against the limits. The feedback goes back to the proposer. */
export function evaluateWindows(
  prices: Float64Array,
  windows: Windows,
  settings: CrossoverSettings,
  from?: number,
): WindowsVerdict {
  if (!areValid(windows)) {
    return { passed: false, failed: 'windows', score: null, feedback: `The windows must be ${WINDOW_RULE}.` };
  }
  const score = backtest(prices, windows, settings, from);
  const drawdown = percent(score.maxDrawdown * 100, 2);
  const sharpe = score.sharpe.toFixed(3);
  if (score.maxDrawdown > settings.maxDrawdownPct / 100) {
    const feedback = `Drawdown ${drawdown} is above the limit of ${settings.maxDrawdownPct}% (Sharpe ${sharpe}).`;
    return { passed: false, failed: 'drawdown', score, feedback };
  }
  if (!(score.sharpe >= settings.minSharpe)) {
    const feedback = `Sharpe ${sharpe} is below the minimum of ${settings.minSharpe} (drawdown ${drawdown}).`;
    return { passed: false, failed: 'sharpe', score, feedback };
  }
  return { passed: true, failed: null, score, feedback: `Drawdown ${drawdown} and Sharpe ${sharpe} meet the limits.` };
}
