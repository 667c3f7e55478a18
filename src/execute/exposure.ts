import { clamp, tidy } from '../lib/numbers.ts';
import type { Params } from '../playbook/playbook.ts';
import type { Account } from './account.ts';
import type { Book } from './broker.ts';
import type { Order } from './order.ts';
import { type Side, signOf } from './position.ts';
import { behind } from './stops.ts';
import type { ExitReason } from './trade.ts';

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
export function atRisk(account: Account, book: Book | null, params: Params, assumeFilled: boolean): AtRisk | null {
  const { position } = account;
  const entry = account.orders.find((order) => order.role === 'entry');
  const side = position?.side ?? (entry?.side === 'buy' ? 'long' : 'short');
  const quantity = tidy((position?.quantity ?? 0) + (entry ? unbooked(entry, account, book, assumeFilled) : 0));
  if (quantity === 0) return null;
  return {
    side,
    quantity,
    stopPrice: position?.stopPrice ?? behind(side, entry?.price ?? account.price, params.hard_stop_pct),
    stopReason: position?.trailing ? 'trailing_stop' : 'hard_stop',
  };
}

/** How much of the venue's position, on this side, is not someone else's. */
export const ownOnVenue = (account: Account, book: Book, side: Side): number =>
  tidy(signOf(side) * (book.position - account.foreignSize));

function unbooked(entry: Order, account: Account, book: Book | null, assumeFilled: boolean): number {
  if (entry.status === 'ended') return Math.max(0, entry.filled - entry.booked);
  const most = entry.quantity - entry.booked;
  if (entry.status === 'working') return most;
  if (!book) return assumeFilled ? most : 0;
  const surplus =
    ownOnVenue(account, book, entry.side === 'buy' ? 'long' : 'short') - (account.position?.quantity ?? 0);
  return clamp(surplus, 0, most);
}
