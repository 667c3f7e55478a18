import { type Broker, isListed, type RestingOrder, type VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { exitSide } from '../domain/position.ts';
import { tighter } from '../domain/stops.ts';
import { venueError } from '../domain/venue-error.ts';
import { SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import type { AtRisk } from './exposure.ts';
import type { OrderManager } from './order-manager.ts';

/** A list of orders can lag behind a cancellation, so a stop is reported only once it has stayed listed this long. */
const LINGER_ALERT_MS = 15 * SECOND_MS;

/**
 * Finds and cancels the bot's own stops that should not be on the venue. They come from a restored backup, a request
 * that arrived late, a cancellation that the venue denied, or a second daemon.
 */
export class StrayStops {
  /** How many stops the venue still lists although the bot has tried to cancel them. */
  lingering = 0;
  /** When each cancellation was first tried, by client id. An entry is dropped once its stop is no longer listed. */
  readonly #cancelledAt = new Map<string, number>();
  readonly #store: AccountStore;
  readonly #orderManager: OrderManager;
  readonly #broker: Broker;
  readonly #clock: Clock;
  readonly #alerts: Alerts;

  constructor(store: AccountStore, orderManager: OrderManager, broker: Broker, clock: Clock, alerts: Alerts) {
    this.#store = store;
    this.#orderManager = orderManager;
    this.#broker = broker;
    this.#clock = clock;
    this.#alerts = alerts;
  }

  /** Returns the bot's stops that the venue lists and the account does not count as resting. */
  listed(venue: VenueState): RestingOrder[] {
    const { orders } = this.#store.account;
    const tracked = (id: string) => orders.some((order) => order.clientId === id && isResting(order));
    return venue.orders.filter(({ id, kind }) => kind === 'stop' && this.#orderManager.isOurs(id) && !tracked(id));
  }

  /** Checks a fresh read of the venue, and alerts if it lists stops that should be gone. */
  watch(venue: VenueState): void {
    for (const { id } of this.listed(venue)) this.#orderManager.noticeRival(id);
    for (const id of this.#cancelledAt.keys()) if (!isListed(venue, id)) this.#cancelledAt.delete(id);
    this.lingering = this.#cancelledAt.size;

    const now = this.#clock.now();
    const overdue = venue.orders.filter(({ id }) => now - (this.#cancelledAt.get(id) ?? now) >= LINGER_ALERT_MS);
    const stops = overdue.map(({ side, price, venueId }) => ({ side, price: price ?? 0, venueId }));
    if (stops.length > 0) this.#alerts.raise('stray_stop', { kind: 'stray_stops', stops });
    else if (this.lingering === 0) this.#alerts.clear('stray_stop');
  }

  /** Tracks each listed stop that may belong to this position, so that a looser stop never replaces it. */
  adopt(risk: AtRisk, venue: VenueState): void {
    const { orders, position } = this.#store.account;
    for (const { id, side, price, quantity } of this.listed(venue)) {
      if (side !== exitSide(risk.side) || !price || !quantity) continue;
      if (this.#cancelledAt.has(id) || this.#orderManager.isFromRival(id)) continue;
      const known = orders.find(({ clientId }) => clientId === id);
      if (!known) {
        this.#orderManager.adopt(id, { role: 'stop', side, price, quantity, exitReason: risk.stopReason });
        continue;
      }
      // The venue refused this stop when it was resent, but had accepted the first attempt.
      const ofThisTrade = known.tradeId === null || known.tradeId === position?.tradeId;
      if (ofThisTrade && known.filled === 0 && tighter(risk.side, price, risk.stopPrice) !== risk.stopPrice)
        this.#store.orderChanged(known, { status: 'unknown' });
    }
  }

  /**
   * Cancels every stop but `keep`, and then throws the first error. A second daemon's stop is spared while a position
   * is open, or the two daemons would cancel each other's.
   */
  async cancelAllBut(keep: Order | null, venue: VenueState | null): Promise<void> {
    const strays = venue ? this.listed(venue).filter(({ id }) => !keep || !this.#orderManager.isFromRival(id)) : [];
    const unwanted = this.#store.account.orders.filter((order) => isResting(order) && order !== keep);
    let failure = null;
    for (const stop of unwanted) {
      this.#noteCancel(stop.clientId);
      const error = await this.#orderManager.cancelStop(stop);
      failure ??= error;
    }
    for (const { id } of strays) {
      this.#noteCancel(id);
      const error = await venueError(this.#broker.cancelStop(id));
      failure ??= error;
    }
    if (failure) throw failure;
  }

  #noteCancel(id: string): void {
    this.#cancelledAt.getOrInsert(id, this.#clock.now());
  }
}
