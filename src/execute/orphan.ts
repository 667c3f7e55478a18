import type { Broker, RestingOrder, VenueState } from '../domain/broker.ts';
import { formatClientId, parseClientId, tagAt } from './client-id.ts';

const isLooptraders = ({ id, kind }: RestingOrder) => kind === 'stop' && parseClientId(id)?.role === 'stop';

/** The stops on the venue that any looptrader placed, whichever journal it ran on. */
export const looptraderStops = (book: VenueState): RestingOrder[] => book.orders?.filter(isLooptraders) ?? [];

/**
 * Closes a position whose journal is lost. The stop that still rests on it tells how much is the bot's, and any size
 * beyond that is left alone. The exit is sent once, since a second could close someone else's size.
 */
export async function closeOrphan(broker: Broker, book: VenueState, ownPrefix: string, now: number): Promise<void> {
  const side = book.position > 0 ? 'sell' : 'buy';
  const [stop] = looptraderStops(book)
    .filter((order) => order.side === side && !order.id.startsWith(ownPrefix))
    .sort((a, b) => (b.quantity ?? 0) - (a.quantity ?? 0));
  const stopId = stop && parseClientId(stop.id);
  if (!stopId || !stop.quantity || book.position === 0) return;
  // Under the stop's prefix, a daemon that still runs on the lost journal knows the exit for a flatten, and pauses.
  const id = formatClientId({ prefix: stopId.prefix, time: now, tag: tagAt(now), role: 'exit', flatten: true }, 0);
  await broker.send({ id, side, quantity: Math.min(stop.quantity, Math.abs(book.position)), reduceOnly: true });
}
