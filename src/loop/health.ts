import { isListed, type VenueState } from '../domain/broker.ts';
import type { Alert } from '../domain/events.ts';
import type { Order } from '../domain/order.ts';
import type { StateKey } from '../journal/state.ts';

/** What the daemon last knew of its own health, for readers in other processes. */
export interface DaemonHealth {
  guardAt: number;
  troubles: Partial<Record<Alert, string>>;
  /** When the venue last showed its position and orders. */
  venueReadAt?: number;
  /** When the venue last listed the position's stop as resting. */
  stopSeenAt?: number;
}

export const DAEMON_HEALTH: StateKey<DaemonHealth> = 'pulse';

export type VenueContact = Pick<DaemonHealth, 'venueReadAt' | 'stopSeenAt'>;

/** Returns the times after a guard round that began at `time`. `venue` is null if that round could not read it. */
export function contactAfter(
  before: VenueContact,
  venue: VenueState | null,
  orders: Order[],
  time: number,
): VenueContact {
  const listed = orders.some(({ role, clientId }) => role === 'stop' && venue && isListed(venue, clientId));
  return { venueReadAt: venue ? time : before.venueReadAt, stopSeenAt: listed ? time : before.stopSeenAt };
}

/** When the last guard round and the last cycle finished; null before the first. */
export interface JobTimes {
  startedAt: number;
  guardAt: number | null;
  cycleAt: number | null;
}
