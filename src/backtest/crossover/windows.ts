/** The lengths of the two moving averages of a crossover, in periods. */
export interface Windows {
  short: number;
  long: number;
}

export const MIN_WINDOW = 2;
export const MAX_WINDOW = 60;
export const WINDOW_RULE = `integers with ${MIN_WINDOW} <= short_window < long_window <= ${MAX_WINDOW}`;

export const areValid = ({ short, long }: Windows): boolean =>
  Number.isInteger(short) && Number.isInteger(long) && MIN_WINDOW <= short && short < long && long <= MAX_WINDOW;

export function allWindows(longest = MAX_WINDOW): Windows[] {
  const pairs: Windows[] = [];
  for (let short = MIN_WINDOW; short < longest; short++) {
    for (let long = short + 1; long <= longest; long++) pairs.push({ short, long });
  }
  return pairs;
}
