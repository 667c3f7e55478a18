// The backtest of a moving-average crossover that is either long or flat.
import { maxDrawdown, sharpe } from '../../lib/statistics.ts';
import type { Windows } from './windows.ts';

/** The backtest's costs, and the limits that a pair of windows has to meet. */
export interface CrossoverSettings {
  /** The cost of each change of position. */
  costPct: number;
  periodsPerYear: number;
  maxDrawdownPct: number;
  minSharpe: number;
}

/** Return and drawdown are fractions. */
export interface CrossoverScore {
  totalReturn: number;
  maxDrawdown: number;
  sharpe: number;
}

/** Averages of equal prices differ by rounding, which must not count as a crossing. */
const TIE_TOLERANCE = 1 + 1e-12;
/** The running sums are recomputed this often, so that their rounding error stays far below the tolerance. */
const FRESH_SUM_EVERY = 256;

/**
 * Holds a long position while the short average is above the long one. Trading starts flat at index `from`, and
 * earlier prices only fill the averages.
 */
export function backtest(
  prices: Float64Array,
  { short, long }: Windows,
  settings: CrossoverSettings,
  from = long,
): CrossoverScore {
  const returns = new Float64Array(prices.length - from);
  let held = 0;
  let equity = 1;
  let shortSum = 0;
  let longSum = 0;
  for (let period = 0; period < returns.length; period++) {
    const now = from + period;
    if (period % FRESH_SUM_EVERY === 0)
      [shortSum, longSum] = [sumBefore(prices, now, short), sumBefore(prices, now, long)];
    const price = prices[now] as number;
    const wanted = shortSum * long > longSum * short * TIE_TOLERANCE ? 1 : 0;
    const gain = held * (price / (prices[now - 1] as number) - 1) - (settings.costPct / 100) * Math.abs(wanted - held);
    returns[period] = gain;
    equity *= 1 + gain;
    held = wanted;
    shortSum += price - (prices[now - short] as number);
    longSum += price - (prices[now - long] as number);
  }
  return {
    totalReturn: equity - 1,
    maxDrawdown: maxDrawdown(returns),
    sharpe: sharpe(returns, settings.periodsPerYear),
  };
}

function sumBefore(prices: Float64Array, end: number, count: number): number {
  let sum = 0;
  for (let index = end - count; index < end; index++) sum += prices[index] as number;
  return sum;
}
