// Rounding and clamping for prices, quantities and money.
export const clamp = (value: number, min: number, max: number): number => Math.min(max, Math.max(min, value));

/** Removes the floating-point error that sums and products of decimal amounts gather: 0.1 + 0.2 gives 0.3. */
export function roundFloatError(value: number): number {
  // Above a million, such as a quantity of a coin priced 0.00001, a double cannot hold nine decimals.
  return Math.abs(value) < 1e6 ? Math.round(value * 1e9) / 1e9 || 0 : Number(value.toPrecision(15));
}

/** Rounds down to a multiple of `step`, allowing for floating-point error. A step of 0 leaves the value as it is. */
export function floorToStep(value: number, step: number): number {
  return step > 0 ? Number((Math.floor(value / step + 1e-6) * step).toPrecision(15)) : value;
}

export const ceilToStep = (value: number, step: number): number => -floorToStep(-value, step);
