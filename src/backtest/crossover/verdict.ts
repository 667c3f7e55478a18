import { percent } from '../../lib/format.ts';
import type { Verdict } from '../verify.ts';
import { backtest, type Score, type Terms } from './backtest.ts';
import { areValid, WINDOW_RULE, type Windows } from './windows.ts';

export interface WindowsVerdict extends Verdict {
  /** The first check that failed. */
  failed: 'windows' | 'drawdown' | 'sharpe' | null;
  score: Score | null;
}

export function judge(prices: Float64Array, windows: Windows, terms: Terms, from?: number): WindowsVerdict {
  if (!areValid(windows)) {
    return { passed: false, failed: 'windows', score: null, feedback: `The windows must be ${WINDOW_RULE}.` };
  }
  const score = backtest(prices, windows, terms, from);
  const drawdown = percent(score.maxDrawdown * 100, 2);
  const sharpe = score.sharpe.toFixed(3);
  if (score.maxDrawdown > terms.maxDrawdownPct / 100) {
    const feedback = `Drawdown ${drawdown} is above the limit of ${terms.maxDrawdownPct}% (Sharpe ${sharpe}).`;
    return { passed: false, failed: 'drawdown', score, feedback };
  }
  if (!(score.sharpe >= terms.minSharpe)) {
    const feedback = `Sharpe ${sharpe} is below the minimum of ${terms.minSharpe} (drawdown ${drawdown}).`;
    return { passed: false, failed: 'sharpe', score, feedback };
  }
  return { passed: true, failed: null, score, feedback: `Drawdown ${drawdown} and Sharpe ${sharpe} meet the limits.` };
}
