export const clamp = (value: number, min: number, max: number): number => Math.min(max, Math.max(min, value));

/** Drops the binary dust that sums and products of decimal amounts gather: 0.1 + 0.2 gives 0.3. */
export function tidy(value: number): number {
  // Past a million, as with a coin priced 0.00001, nine decimals are more digits than a number holds.
  return Math.abs(value) < 1e6 ? Math.round(value * 1e9) / 1e9 || 0 : Number(value.toPrecision(15));
}

/** Rounds down to a multiple of `step`, without losing a step to binary dust. A step of 0 means any amount will do. */
export function floorToStep(value: number, step: number): number {
  return step > 0 ? Number((Math.floor(value / step + 1e-6) * step).toPrecision(15)) : value;
}

export const ceilToStep = (value: number, step: number): number => -floorToStep(-value, step);
