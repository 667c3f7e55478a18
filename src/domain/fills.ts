// What a simulated venue charges and where it fills. The paper broker and the signal backtest share these rules, and
// docs/simulator.md lists them.
import { DAY_MS } from '../lib/time.ts';
import { type Holding, type OrderSide, profitAt, type Side, signOf } from './position.ts';
import { crosses, stopPriceAt } from './stops.ts';

export const MAINTENANCE_MARGIN_PCT = 0.5;

/** Raise this when a change here alters results, so that figures stored under the earlier rules are computed again. */
export const SIMULATOR_VERSION = 3;

/** A market that shuts for a weekend with a holiday on each side is back sooner than this. */
const HOLE_MS = 5 * DAY_MS;

/** True if so long a time without candles must be missing data. No position or signal is carried across a hole. */
export const isHole = (from: number, to: number): boolean => to - from >= HOLE_MS;

/** A last-trade price. */
export interface Tick {
  time: number;
  price: number;
  /** True if price passed through every level since the tick before, as within a candle; otherwise it jumped. */
  swept: boolean;
}

export const marketFillPrice = (side: OrderSide, price: number, slippagePct: number): number =>
  price * (1 + (signOf(side) * slippagePct) / 100);

/** A jump through a stop fills at the far side of the gap. A swept stop fills at its level, and slips twice. */
export function stopFillPrice(
  side: Side,
  stopPrice: number,
  price: number,
  swept: boolean,
  slippagePct: number,
): number {
  return swept ? stopPriceAt(side, stopPrice, 2 * slippagePct) : stopPriceAt(side, price, slippagePct);
}

/**
 * Returns the price at which a liquidation is booked if `price` liquidates the position, and otherwise null. A
 * liquidation costs the whole isolated margin and no fee.
 */
export function liquidationFill({ side, entryPrice }: Holding, price: number, leverage: number): number | null {
  const level = stopPriceAt(side, entryPrice, 100 / leverage - MAINTENANCE_MARGIN_PCT);
  return crosses(side, level, price) ? stopPriceAt(side, entryPrice, 100 / leverage) : null;
}

export const takerFee = (quantity: number, price: number, feePct: number): number => (quantity * price * feePct) / 100;

/** Returns a trade's result if it exits at `price`. `booked` is its result so far, which includes fees and funding. */
export const netAtExit = (position: Holding, booked: number, price: number, feePct: number): number =>
  booked + profitAt(position, price, position.quantity) - takerFee(position.quantity, price, feePct);

/** Returns what a position pays at one funding time. It is negative if the position is paid. */
export const fundingCost = ({ side, quantity }: Holding, price: number, rate: number): number =>
  signOf(side) * quantity * price * rate;

/** Returns the part of the wallet that the position does not tie up. */
export const freeMargin = (wallet: number, position: Holding | null, leverage: number): number =>
  position ? wallet - (position.quantity * position.entryPrice) / leverage : wallet;

/** Returns the free margin that an entry needs for each coin, its fee included. */
export const marginPerCoin = (price: number, leverage: number, feePct: number): number =>
  price * (1 / leverage + feePct / 100);
