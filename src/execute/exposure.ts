import type { Account } from '../domain/account.ts';
import type { VenueState } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Params } from '../domain/parameters.ts';
import { type Side, signOf } from '../domain/position.ts';
import { stopPriceAt } from '../domain/stops.ts';
import type { ExitReason } from '../domain/trade.ts';
import { clamp, roundFloatError } from '../lib/numbers.ts';

export interface AtRisk {
  side: Side;
  quantity: number;
  stopPrice: number;
  stopReason: ExitReason;
}

/**
 * What a stop must cover and an exit must close: the position, and an entry that has filled but is not booked yet.
 * With `assumeFilled`, an entry of unknown outcome counts in full until the venue has been read.
 */
export function atRisk(
  account: Account,
  book: VenueState | null,
  params: Params,
  assumeFilled: boolean,
): AtRisk | null {
  const { position } = account;
  const entry = account.orders.find((order) => order.role === 'entry');
  const side = position?.side ?? (entry?.side === 'buy' ? 'long' : 'short');
  const quantity = roundFloatError(
    (position?.quantity ?? 0) + (entry ? unbooked(entry, account, book, assumeFilled) : 0),
  );
  if (quantity === 0) return null;
  return {
    side,
    quantity,
    stopPrice: position?.stopPrice ?? stopPriceAt(side, entry?.price ?? account.price, params.hard_stop_pct),
    stopReason: position?.trailing ? 'trailing_stop' : 'hard_stop',
  };
}

/** How much of the venue's position, on this side, is not someone else's. */
export const ownOnVenue = (account: Account, book: VenueState, side: Side): number =>
  roundFloatError(signOf(side) * (book.position - account.foreignSize));

function unbooked(entry: Order, account: Account, book: VenueState | null, assumeFilled: boolean): number {
  if (entry.status === 'ended') return Math.max(0, entry.filled - entry.booked);
  const most = entry.quantity - entry.booked;
  if (entry.status === 'working') return most;
  if (!book) return assumeFilled ? most : 0;
  const surplus =
    ownOnVenue(account, book, entry.side === 'buy' ? 'long' : 'short') - (account.position?.quantity ?? 0);
  return clamp(surplus, 0, most);
}
