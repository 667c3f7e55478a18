import { maxDrawdown, sharpe } from '../metrics.ts';
import type { Windows } from './windows.ts';

export interface Terms {
  /** Charged each time the position changes. */
  costPct: number;
  periodsPerYear: number;
  maxDrawdownPct: number;
  minSharpe: number;
}

/** Return and drawdown are fractions. */
export interface Score {
  totalReturn: number;
  maxDrawdown: number;
  sharpe: number;
}

/** Averages of equal prices differ by rounding, which must not count as a crossing. */
const TIE = 1 + 1e-12;
/** Running sums are added up afresh this often, so that their rounding stays far below `TIE`. */
const FRESH_SUM_EVERY = 256;

/** Long while the short average is above the long one. It starts flat at `from`; earlier prices only fill the averages. */
export function backtest(prices: Float64Array, { short, long }: Windows, terms: Terms, from = long): Score {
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
    const wanted = shortSum * long > longSum * short * TIE ? 1 : 0;
    const gain = held * (price / (prices[now - 1] as number) - 1) - (terms.costPct / 100) * Math.abs(wanted - held);
    returns[period] = gain;
    equity *= 1 + gain;
    held = wanted;
    shortSum += price - (prices[now - short] as number);
    longSum += price - (prices[now - long] as number);
  }
  return { totalReturn: equity - 1, maxDrawdown: maxDrawdown(returns), sharpe: sharpe(returns, terms.periodsPerYear) };
}

function sumBefore(prices: Float64Array, end: number, count: number): number {
  let sum = 0;
  for (let index = end - count; index < end; index++) sum += prices[index] as number;
  return sum;
}
