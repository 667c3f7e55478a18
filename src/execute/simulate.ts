// How simulated orders fill. The paper broker and the playbook gate share these assumptions; docs/simulator.md lists them.
import type { Candle } from '../perceive/series.ts';
import { type Exposure, type OrderSide, type Side, signOf } from './position.ts';
import { behind, crosses } from './stops.ts';

export const MAINTENANCE_MARGIN_PCT = 0.5;

/** A stop that price runs through fills this share of the way from its level to the candle's extreme. */
const OVERSHOOT_SHARE = 0.1;

/** A last-trade price. */
export interface Tick {
  time: number;
  price: number;
  /** True if price passed through every level since the tick before, as within a candle; otherwise it jumped. */
  swept: boolean;
}

export const marketFillPrice = (side: OrderSide, price: number, slippagePct: number): number =>
  price * (1 + (signOf(side) * slippagePct) / 100);

/** A jump through a stop fills at the far side of the gap. A sweep slips more the further it runs. */
export function stopFillPrice(
  side: Side,
  stopPrice: number,
  price: number,
  swept: boolean,
  slippagePct: number,
): number {
  return behind(side, swept ? stopPrice + (price - stopPrice) * OVERSHOOT_SHARE : price, slippagePct);
}

export const liquidationPrice = (side: Side, entryPrice: number, leverage: number): number =>
  behind(side, entryPrice, 100 / leverage - MAINTENANCE_MARGIN_PCT);

/** A liquidation costs the whole isolated margin and no more, which is the same as a fill at this price. */
export const bankruptcyPrice = (side: Side, entryPrice: number, leverage: number): number =>
  behind(side, entryPrice, 100 / leverage);

/**
 * A candle does not say which extreme came first, so take the order that is worse for the position. If the adverse
 * extreme reaches the stop, it comes first. Otherwise the favourable one does, pulling a trailing stop into its path.
 */
export function highComesFirst(position: Pick<Exposure, 'side' | 'stopPrice'>, high: number, low: number): boolean {
  const long = position.side === 'long';
  return long !== crosses(position.side, position.stopPrice, long ? low : high);
}

export const openTick = (candle: Candle): Tick => ({ time: candle.time, price: candle.open, swept: false });

/** The prices that follow a candle's open. With no position, only its close matters. */
export function ticksWithin(candle: Candle, spanMs: number, position: Exposure | null): Tick[] {
  const { time, high, low } = candle;
  const close = { time: time + spanMs - 1, price: candle.close, swept: true };
  if (!position) return [close];
  const highFirst = highComesFirst(position, high, low);
  const thirdMs = Math.floor(spanMs / 3);
  return [
    { time: time + thirdMs, price: highFirst ? high : low, swept: true },
    { time: time + 2 * thirdMs, price: highFirst ? low : high, swept: true },
    close,
  ];
}
