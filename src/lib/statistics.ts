// Statistics on a run of returns. Deviations are population deviations throughout.

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index] as number;
  return values.length === 0 ? 0 : sum / values.length;
}

export function deviation(values: ArrayLike<number>): number {
  const centre = mean(values);
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += ((values[index] as number) - centre) ** 2;
  return values.length === 0 ? 0 : Math.sqrt(squares / values.length);
}

/** Mean over deviation, scaled to a year; 0 when the returns do not vary. */
export function sharpe(returns: ArrayLike<number>, periodsPerYear: number): number {
  const spread = deviation(returns);
  return spread < 1e-15 ? 0 : (mean(returns) / spread) * Math.sqrt(periodsPerYear);
}

/** How many standard errors the mean lies from zero. */
export const tStatistic = (values: ArrayLike<number>): number => sharpe(values, Math.max(0, values.length - 1));

/** The deepest fall from a peak, as a fraction, of equity compounded from 1. */
export function maxDrawdown(returns: ArrayLike<number>): number {
  let equity = 1;
  let peak = 1;
  let deepest = 0;
  for (let index = 0; index < returns.length; index++) {
    equity *= 1 + (returns[index] as number);
    peak = Math.max(peak, equity);
    deepest = Math.max(deepest, 1 - equity / peak);
  }
  return deepest;
}

/** Each level's change from the one before, as a fraction. */
export const returnsOf = (levels: readonly number[]): number[] =>
  levels.slice(1).map((level, index) => level / (levels[index] as number) - 1);
