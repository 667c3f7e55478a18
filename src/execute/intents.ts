import { HOUR_MS } from '../lib/time.ts';
import type { Clock } from '../loop/ports.ts';
import type { Books } from './books.ts';
import { type Broker, VenueError, type VenueFill } from './broker.ts';
import type { Order } from './order.ts';

export type Intent = Pick<Order, 'role' | 'side' | 'quantity' | 'price'> &
  Partial<Pick<Order, 'exitReason' | 'decisionTime'>>;

export type Ownership = 'ours' | 'theirs' | 'unknown';

const ROLES: Record<string, Order['role']> = { en: 'entry', ex: 'exit', st: 'stop' };

/** How long to keep asking after an order that the venue accepted and then cannot find. */
const ACCEPTED_DOUBT_MS = HOUR_MS;

/** Each order's life: stored, sent once, and looked up by its id until its outcome is sure. */
export class Intents {
  readonly #books: Books;
  readonly #broker: Broker;
  readonly #clock: Clock;

  constructor(books: Books, broker: Broker, clock: Clock) {
    this.#books = books;
    this.#broker = broker;
    this.#clock = clock;
  }

  isOurs(clientId: string): boolean {
    return clientId.startsWith(this.#books.account.idPrefix);
  }

  /** Stores the intent, then sends it. The order's status tells what is known; the error, why it is not `working`. */
  async submit(intent: Intent): Promise<{ order: Order; error: VenueError | null }> {
    const order = this.#draft(intent);
    // An order that can only reduce risk goes out even when the disk is full.
    if (!this.#books.save('durably') && order.role === 'entry') {
      this.#books.orderChanged(order, { status: 'failed' });
      return { order, error: new VenueError('retry', 'The journal cannot be written.') };
    }
    const error = await this.#send(order);
    if (error && error.kind !== 'unknown') this.#books.orderChanged(order, { status: 'failed' });
    return { order, error };
  }

  /** Safe only for a stop: the venue keeps one resting order for an id, where a market order would fill again. */
  async resendStop(stop: Order): Promise<VenueError | null> {
    this.#books.orderChanged(stop, { sentAt: this.#clock.now() });
    const error = await this.#send(stop);
    // The first attempt may have rested and fired, so its fills must still find it.
    if (error?.kind === 'rejected' || error?.kind === 'would_trigger')
      this.#books.orderChanged(stop, { status: 'ended' });
    return error;
  }

  async cancelStop(stop: Order): Promise<void> {
    await this.#broker.cancelStop(stop.clientId);
    this.#books.orderChanged(stop, { status: 'ended', sentAt: this.#clock.now() });
  }

  async lookUpOrder(order: Order): Promise<void> {
    const askedAt = this.#clock.now();
    const found = await this.#broker.findOrder(order.clientId);
    if (found) {
      const { venueId, filled } = found;
      this.#books.orderChanged(order, { venueId, filled, status: found.working ? 'working' : 'ended' });
    } else if (askedAt - order.sentAt >= (order.status === 'working' ? ACCEPTED_DOUBT_MS : this.#broker.doubtMs)) {
      this.#books.orderChanged(order, { status: 'failed' });
    }
  }

  async lookUpStop(stop: Order, listed: boolean): Promise<void> {
    const found = await this.#broker.findStop(stop.clientId);
    if (found?.state === 'fired') {
      const sentAt = stop.filled > 0 ? stop.sentAt : this.#clock.now();
      this.#books.orderChanged(stop, { status: 'ended', venueId: found.venueId, filled: stop.quantity, sentAt });
    } else if (found?.state === 'gone') {
      this.#books.orderChanged(stop, { status: 'done' });
    } else if (stop.status !== 'ended') {
      // "Not found" is no proof that a stop is gone. It stays ours, and is sent again under the same id.
      this.#books.orderChanged(stop, { status: found || listed ? 'working' : 'unknown' });
    }
  }

  /**
   * Asks whose order made a fill that none of ours claims. One of ours that the journal lacks, as after a full disk or
   * a restored backup, is taken back in.
   */
  async trace({ venueId, side, quantity, price }: VenueFill): Promise<Ownership> {
    const clientId = this.#broker.clientIdOf ? await this.#broker.clientIdOf(venueId) : '';
    if (clientId === null) return 'unknown';
    const role = this.isOurs(clientId) && ROLES[/(en|ex|st)\d+$/.exec(clientId)?.[1] ?? ''];
    if (!role) return 'theirs';

    const known = this.#books.account.orders.find((order) => order.clientId === clientId && order.venueId === null);
    const order = known ?? this.#draft({ role, side, quantity, price, exitReason: this.#lostReason(role) });
    if (known && role !== 'stop') this.#books.orderChanged(order, { venueId, status: 'working' });
    else
      this.#books.orderChanged(order, { venueId, status: 'ended', filled: order.quantity, sentAt: this.#clock.now() });
    return 'ours';
  }

  #lostReason(role: Order['role']): Order['exitReason'] {
    const { position, exitWanted } = this.#books.account;
    if (role === 'stop') return position?.trailing ? 'trailing_stop' : 'hard_stop';
    return role === 'exit' ? (exitWanted?.reason ?? 'signal') : null;
  }

  #draft(intent: Intent): Order {
    const { account } = this.#books;
    const now = this.#clock.now();
    const id = ++account.orderCount;
    const order: Order = {
      id,
      // The time keeps an id from being used again after a journal is restored from a backup.
      clientId: `${account.idPrefix}${now.toString(36)}${intent.role.slice(0, 2)}${id}`,
      role: intent.role,
      side: intent.side,
      quantity: intent.quantity,
      price: intent.price,
      createdAt: now,
      sentAt: now,
      status: 'unknown',
      venueId: null,
      filled: 0,
      booked: 0,
      exitReason: intent.exitReason ?? null,
      tradeId: intent.role === 'entry' ? null : (account.position?.tradeId ?? null),
      decisionTime: intent.decisionTime ?? null,
    };
    account.orders.push(order);
    this.#books.orderChanged(order, {});
    return order;
  }

  async #send(order: Order): Promise<VenueError | null> {
    const { clientId: id, side, quantity, price, role } = order;
    try {
      if (role === 'stop') await this.#broker.placeStop({ id, side, quantity, price });
      else await this.#broker.send({ id, side, quantity, reduceOnly: role === 'exit' });
    } catch (error) {
      if (error instanceof VenueError) return error;
      throw error;
    }
    this.#books.orderChanged(order, { status: 'working' });
    return null;
  }
}
