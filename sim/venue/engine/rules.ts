import { tickFor } from '../market/rows.ts';
import type { Coin } from './records.ts';

/** One perpetual. Sizes are in coins, even where the venue counts contracts. */
export interface Listing {
  readonly coin: Coin;
  readonly id: string;
  readonly contractSize: number;
  readonly step: number;
  readonly maxQuantity: number;
  readonly minValue: number;
  readonly tick: number;
  readonly fundingHours: number;
  readonly maxLeverage: number;
}

export type IdKind = 'order' | 'stop' | 'fill' | 'bill' | 'position';

/** The rules on which OKX and Binance differ. */
export interface Rules {
  readonly listings: Readonly<Record<Coin, Listing>>;
  readonly trimsOversizeClose: boolean;
  readonly startLeverage: number;
  /** Ids are this prefix and a nine-digit serial, so they sort by age as text. */
  readonly idPrefix: Readonly<Record<IdKind, string>>;
}

/** Both venues' first tier for BTC; the simulator applies it to every size. */
export const MAINTENANCE_RATE = 0.004;
export const MAX_POSITION_VALUE = 50_000_000;

export function isCommodity({ coin }: Listing): boolean {
  return coin === 'XAU' || coin === 'CL';
}

/** Refits a listing to a market far cheaper than its own, so that any candle file can be traded. */
export function fitListing(listing: Listing, price: number): Listing {
  const tick = Math.min(listing.tick, tickFor(price) * 10);
  if (price >= 1) return { ...listing, tick };
  const scale = 10 ** (4 - Math.floor(Math.log10(price)));
  const scaled = (size: number) => Number((size * scale).toPrecision(12));
  const { contractSize, step, maxQuantity } = listing;
  return { ...listing, tick, contractSize: scaled(contractSize), step: scaled(step), maxQuantity: scaled(maxQuantity) };
}
