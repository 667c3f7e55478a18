export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** Both venues keep money and sizes to eight decimals. */
export function round8(value: number): number {
  return Math.round(value * 1e8) / 1e8 + 0;
}

/** Dividing by the inverse of a small step keeps 0.1 + 0.2 from showing in the result. */
function timesStep(count: number, step: number): number {
  return step < 1 ? count / Math.round(1 / step) : count * step;
}

export function roundToStep(value: number, step: number): number {
  return timesStep(Math.round(value / step), step);
}

export function floorToStep(value: number, step: number): number {
  return timesStep(Math.floor(value / step + 1e-6), step);
}

export function isOnStep(value: number, step: number): boolean {
  return Math.abs(value / step - Math.round(value / step)) < 1e-6;
}

/** A number as the venues write it: a string, never with an exponent. */
export function decimal(value: number): string {
  const text = String(value);
  return text.includes('e-') ? value.toFixed(18).replace(/\.?0+$/, '') : text;
}

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return round8(items.reduce((total, item) => total + amountOf(item), 0));
}
