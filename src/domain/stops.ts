// The levels of the hard stop and the trailing stop.
import { ceilToStep, floorToStep } from '../lib/numbers.ts';
import type { Params } from './parameters.ts';
import { type Exposure, gainPct, type Side, signOf } from './position.ts';

/** The level `distancePct` of price behind `price`, whatever the leverage. */
export const stopPriceAt = (side: Side, price: number, distancePct: number): number =>
  price * (1 - (signOf(side) * distancePct) / 100);

export const tighter = (side: Side, a: number, b: number): number =>
  side === 'long' ? Math.max(a, b) : Math.min(a, b);

export const crosses = (side: Side, stopPrice: number, price: number): boolean =>
  side === 'long' ? price <= stopPrice : price >= stopPrice;

/** The level as a venue can hold it: on its price step, rounded to the tighter side. */
export const onStep = (side: Side, level: number, priceStep: number): number =>
  (side === 'long' ? ceilToStep : floorToStep)(level, priceStep);

/** Returns the exit reason of a stop that is placed for this position now. */
export const stopReason = (position: Exposure | null) => (position?.trailing ? 'trailing_stop' : 'hard_stop');

export function openExposure(side: Side, quantity: number, price: number, time: number, params: Params): Exposure {
  const stopPrice = stopPriceAt(side, price, params.hard_stop_pct);
  return {
    side,
    quantity,
    entryPrice: price,
    openedAt: time,
    stopPrice,
    bestPrice: price,
    worstPrice: price,
    trailing: false,
    adds: 0,
  };
}

/** Takes one price into the position's extremes and stop. The stop only ever tightens. */
export function follow(position: Exposure, price: number, params: Params): void {
  const { side } = position;
  if (signOf(side) * (price - position.bestPrice) > 0) position.bestPrice = price;
  if (signOf(side) * (price - position.worstPrice) < 0) position.worstPrice = price;
  // The allowance keeps a gain of exactly the threshold from missing it through floating-point error.
  position.trailing ||= gainPct(position, position.bestPrice) >= params.trail_activate_pct - 1e-9;

  let level = stopPriceAt(side, position.entryPrice, params.hard_stop_pct);
  if (position.trailing) level = tighter(side, level, stopPriceAt(side, position.bestPrice, params.trail_giveback_pct));
  position.stopPrice = tighter(side, position.stopPrice, level);
}
