import { roundFloatError } from '../lib/numbers.ts';

export type Side = 'long' | 'short';
export type OrderSide = 'buy' | 'sell';

/** A position as a venue holds it. Quantities are in coins everywhere. */
export interface Holding {
  side: Side;
  quantity: number;
  /** The average price of the entry and its adds. */
  entryPrice: number;
}

/** The part of a position that the risk rules read and write. */
export interface Exposure extends Holding {
  openedAt: number;
  stopPrice: number;
  bestPrice: number;
  worstPrice: number;
  /** Whether the trailing stop is armed. */
  trailing: boolean;
  adds: number;
}

export interface Position extends Exposure {
  tradeId: number;
  /** The analyst's reason for opening it. */
  thesis: string;
}

export const signOf = (side: Side | OrderSide): 1 | -1 => (side === 'long' || side === 'buy' ? 1 : -1);
export const entrySide = (side: Side): OrderSide => (side === 'long' ? 'buy' : 'sell');
export const exitSide = (side: Side): OrderSide => (side === 'long' ? 'sell' : 'buy');

/** Profit before costs if `quantity` were closed at `price`. */
export function profitAt(position: Pick<Exposure, 'side' | 'entryPrice'>, price: number, quantity: number): number {
  return signOf(position.side) * (price - position.entryPrice) * quantity;
}

/** How far `price` stands in the position's favour, in percent of the entry. */
export function gainPct(position: Pick<Exposure, 'side' | 'entryPrice'>, price: number): number {
  return signOf(position.side) * (price / position.entryPrice - 1) * 100;
}

/** Adds a fill to a position or a trade, and moves its average entry price. */
export function addTo(held: Pick<Holding, 'quantity' | 'entryPrice'>, quantity: number, price: number): void {
  held.entryPrice = averageEntry(held, quantity, price);
  held.quantity = roundFloatError(held.quantity + quantity);
}

export function averageEntry(held: Pick<Exposure, 'quantity' | 'entryPrice'>, quantity: number, price: number): number {
  return (held.entryPrice * held.quantity + price * quantity) / (held.quantity + quantity);
}
