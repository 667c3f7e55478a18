import type { Broker, RestingOrder, VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { exitSide } from '../domain/position.ts';
import { venueError } from '../domain/venue-error.ts';
import { formatNumber } from '../lib/format.ts';
import { SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import type { AtRisk } from './exposure.ts';
import type { OrderManager } from './order-manager.ts';

/** A list of orders can lag behind a cancellation, so a stop is reported only once it has stayed listed this long. */
const LINGER_ALERT_MS = 15 * SECOND_MS;

/**
 * Deals with stops that carry this journal's prefix and are not the one that it wants. They come from a restored
 * backup, a request that arrived late, a cancellation that the venue denied, or a second daemon.
 */
export class Strays {
  /** How many stops the venue still listed after we had tried to cancel them. */
  lingering = 0;
  /** When we first tried to cancel each stop, by client id. An entry is dropped once the stop is no longer listed. */
  readonly #cancelledAt = new Map<string, number>();
  readonly #books: AccountStore;
  readonly #intents: OrderManager;
  readonly #broker: Broker;
  readonly #clock: Clock;
  readonly #troubles: Alerts;

  constructor(books: AccountStore, intents: OrderManager, broker: Broker, clock: Clock, troubles: Alerts) {
    this.#books = books;
    this.#intents = intents;
    this.#broker = broker;
    this.#clock = clock;
    this.#troubles = troubles;
  }

  /** Our stops on the venue that the books do not hold as resting. */
  on(book: VenueState): RestingOrder[] {
    const { orders } = this.#books.account;
    const tracked = (id: string) => orders.some((order) => order.clientId === id && isResting(order));
    return book.orders?.filter(({ id, kind }) => kind === 'stop' && this.#intents.isOurs(id) && !tracked(id)) ?? [];
  }

  /** Takes in a fresh read of the venue, and alerts if it shows stops that should be gone. */
  watch(book: VenueState): void {
    // A simulated account is ours alone, and cancels what it is told to.
    if (this.#broker.simulation) return;
    for (const { id } of this.on(book)) this.#intents.noticeRival(id);
    for (const id of this.#cancelledAt.keys()) if (!book.restingIds.includes(id)) this.#cancelledAt.delete(id);
    this.lingering = this.#cancelledAt.size;

    const now = this.#clock.now();
    const overdue = book.orders?.filter(({ id }) => now - (this.#cancelledAt.get(id) ?? now) >= LINGER_ALERT_MS) ?? [];
    const named = overdue.map(
      ({ side, price, venueId }) => `the ${side} stop at ${formatNumber(price ?? 0)} (${venueId})`,
    );
    if (overdue.length > 0) this.#troubles.raise('stray_stop', `Cancel ${named.join(', ')}.`);
    else if (this.lingering === 0) this.#troubles.clear('stray_stop');
  }

  /** Takes into the books each stop that an earlier process left on this position, so that its level is kept. */
  adopt(risk: AtRisk, book: VenueState): void {
    for (const { id, side, price, quantity } of this.on(book)) {
      const known = this.#cancelledAt.has(id) || this.#books.account.orders.some(({ clientId }) => clientId === id);
      if (known || side !== exitSide(risk.side) || !price || !quantity || this.#intents.isRivals(id)) continue;
      this.#intents.adopt(id, { role: 'stop', side, price, quantity, exitReason: risk.stopReason });
    }
  }

  /** Tries every cancellation, and then throws the first error. A second daemon keeps its stop while there is size. */
  async cancelAllBut(keep: Order | null, book: VenueState | null): Promise<void> {
    const strays = book ? this.on(book).filter(({ id }) => !keep || !this.#intents.isRivals(id)) : [];
    const unwanted = this.#books.account.orders.filter((order) => isResting(order) && order !== keep);
    let failure = null;
    for (const stop of unwanted) {
      this.#noteCancel(stop.clientId);
      const error = await this.#intents.cancelStop(stop);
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
    if (!this.#broker.simulation) this.#cancelledAt.getOrInsert(id, this.#clock.now());
  }
}
