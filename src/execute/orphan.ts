// Finds and closes a position whose journal is lost, from the stop that still rests on it.
import type { Broker, RestingOrder, VenueState } from '../domain/broker.ts';
import type { ExitCommand } from '../domain/trade.ts';
import { formatClientId, parseClientId, tagAt } from './client-id.ts';

const isLooptraders = ({ id, kind }: RestingOrder) => kind === 'stop' && parseClientId(id)?.role === 'stop';

/** The stops on the venue that any looptrader placed, whichever journal it ran on. */
export const looptraderStops = (venue: VenueState): RestingOrder[] => venue.orders.filter(isLooptraders);

/**
 * Closes a position whose journal is lost. The stop that still rests on it tells how much is the bot's, and any size
 * beyond that is left alone. The exit is sent once, since a second could close someone else's size.
 */
export async function closeOrphan(
  broker: Broker,
  venue: VenueState,
  ownPrefix: string,
  now: number,
  command: ExitCommand,
): Promise<void> {
  const side = venue.position > 0 ? 'sell' : 'buy';
  const [stop] = looptraderStops(venue)
    .filter((order) => order.side === side && !order.id.startsWith(ownPrefix))
    .sort((a, b) => (b.quantity ?? 0) - (a.quantity ?? 0));
  const stopId = stop && parseClientId(stop.id);
  if (!stopId || !stop.quantity || venue.position === 0) return;
  // The exit carries the stop's prefix, so that a daemon still running on the lost journal obeys the same command.
  const id = formatClientId({ prefix: stopId.prefix, time: now, tag: tagAt(now), role: 'exit', command }, 0);
  await broker.send({ id, side, quantity: Math.min(stop.quantity, Math.abs(venue.position)), reduceOnly: true });
}
