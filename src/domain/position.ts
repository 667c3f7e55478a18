export type Side = 'long' | 'short';
export type OrderSide = 'buy' | 'sell';

/** The part of a position that the risk rules read and write. Quantities are in coins everywhere. */
export interface Exposure {
  side: Side;
  quantity: number;
  /** The average over the entry and its adds. */
  entryPrice: number;
  stopPrice: number;
  bestPrice: number;
  worstPrice: number;
  /** Whether the trailing stop is armed. */
  trailing: boolean;
  adds: number;
}

export interface Position extends Exposure {
  tradeId: number;
  openedAt: number;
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

export function averageEntry(held: Pick<Exposure, 'quantity' | 'entryPrice'>, quantity: number, price: number): number {
  return (held.entryPrice * held.quantity + price * quantity) / (held.quantity + quantity);
}
