// How simulated orders fill. The paper broker and the playbook gate share these assumptions; docs/simulator.md lists them.
import { DAY_MS } from '../lib/time.ts';
import type { Candle } from './candles.ts';
import { type Exposure, type OrderSide, type Side, signOf } from './position.ts';
import { stopPriceAt } from './stops.ts';

export const MAINTENANCE_MARGIN_PCT = 0.5;

/** Raise this when a change here alters results, so that figures stored under the earlier rules are computed again. */
export const SIMULATOR_VERSION = 2;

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

export const liquidationPrice = (side: Side, entryPrice: number, leverage: number): number =>
  stopPriceAt(side, entryPrice, 100 / leverage - MAINTENANCE_MARGIN_PCT);

/** A liquidation costs the whole isolated margin and no more, which is the same as a fill at this price. */
export const bankruptcyPrice = (side: Side, entryPrice: number, leverage: number): number =>
  stopPriceAt(side, entryPrice, 100 / leverage);

export const openTick = (candle: Candle): Tick => ({ time: candle.time, price: candle.open, swept: false });

/**
 * The prices that follow a candle's open. With no position, only its close matters.
 *
 * A candle does not say which extreme came first, and a guess at that would bias the result. So the adverse extreme
 * meets only the stop that stood at the open. The favourable one then moves the trailing stop, and if the close is
 * already beyond that new stop, the position exits at the close. Each exit is one that a trader could really have had.
 */
export function ticksWithin(candle: Candle, spanMs: number, position: Exposure | null): Tick[] {
  const { time, high, low } = candle;
  const close = { time: time + spanMs - 1, price: candle.close, swept: false };
  if (!position) return [close];
  const long = position.side === 'long';
  const thirdMs = Math.floor(spanMs / 3);
  return [
    { time: time + thirdMs, price: long ? low : high, swept: true },
    { time: time + 2 * thirdMs, price: long ? high : low, swept: true },
    close,
  ];
}
