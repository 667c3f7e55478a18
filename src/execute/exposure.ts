import type { Account } from '../domain/account.ts';
import type { VenueState } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Params } from '../domain/parameters.ts';
import { type Side, signOf } from '../domain/position.ts';
import { stopPriceAt, stopReason } from '../domain/stops.ts';
import type { ExitReason } from '../domain/trade.ts';
import { clamp, roundFloatError } from '../lib/numbers.ts';

/** The size that a stop must cover and an exit must close, with the stop that is due. */
export interface AtRisk {
  side: Side;
  quantity: number;
  stopPrice: number;
  stopReason: ExitReason;
}

/**
 * Adds up the position and any entry that has filled but is not booked yet. With `assumeFilled`, an entry of unknown
 * outcome counts in full while the venue is unread or still flat, since it may yet arrive.
 */
export function atRisk(
  account: Account,
  venue: VenueState | null,
  params: Params,
  assumeFilled: boolean,
): AtRisk | null {
  const { position } = account;
  const entry = account.orders.find((order) => order.role === 'entry');
  const side = position?.side ?? (entry?.side === 'buy' ? 'long' : 'short');
  const quantity = roundFloatError(
    (position?.quantity ?? 0) + (entry ? unbooked(entry, account, venue, assumeFilled) : 0),
  );
  if (quantity === 0) return null;
  return {
    side,
    quantity,
    stopPrice: position?.stopPrice ?? stopPriceAt(side, entry?.price ?? account.price, params.hard_stop_pct),
    stopReason: position ? stopReason(position) : 'hard_stop',
  };
}

/** Returns how much of the venue's position on this side is the bot's, and not the owner's. */
export const ownOnVenue = (account: Account, venue: VenueState, side: Side): number =>
  roundFloatError(signOf(side) * (venue.position - account.foreignSize));

function unbooked(entry: Order, account: Account, venue: VenueState | null, assumeFilled: boolean): number {
  if (entry.status === 'ended') return Math.max(0, entry.filled - entry.booked);
  const most = entry.quantity - entry.booked;
  if (entry.status === 'working') return most;
  if (!venue || (venue.position === 0 && !account.position)) return assumeFilled ? most : 0;
  const surplus =
    ownOnVenue(account, venue, entry.side === 'buy' ? 'long' : 'short') - (account.position?.quantity ?? 0);
  return clamp(surplus, 0, most);
}
