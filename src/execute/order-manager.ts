import { type Broker, VenueError, type VenueFill } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { onStep } from '../domain/stops.ts';
import { venueError } from '../domain/venue-error.ts';
import { HOUR_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import { formatClientId, parseClientId, tagAt } from './client-id.ts';

export type OrderIntent = Pick<Order, 'role' | 'side' | 'quantity' | 'price'> &
  Partial<Pick<Order, 'exitReason' | 'decisionTime'>>;

export type Ownership = 'ours' | 'theirs' | 'unknown';

/** How long to keep asking after an order that the venue accepted and then cannot find. */
const ACCEPTED_DOUBT_MS = HOUR_MS;

/** Each order's life: stored, sent once, and looked up by its id until its outcome is sure. */
export class OrderManager {
  /** The client id of an order that a second daemon sent from a copy of this journal, once one has been seen. */
  rivalOrder: string | null = null;
  readonly #startedAt: number;
  readonly #tag: string;
  readonly #books: AccountStore;
  readonly #broker: Broker;
  readonly #clock: Clock;

  constructor(books: AccountStore, broker: Broker, clock: Clock) {
    this.#books = books;
    this.#broker = broker;
    this.#clock = clock;
    this.#startedAt = clock.now();
    this.#tag = tagAt(this.#startedAt);
  }

  isOurs(clientId: string): boolean {
    return clientId.startsWith(this.#books.account.idPrefix);
  }

  /** Whether another process wrote this id of ours while this one was running. A person's `flatten` is no rival. */
  isRivals(clientId: string): boolean {
    const id = parseClientId(clientId);
    return id !== null && id.tag !== undefined && id.tag !== this.#tag && id.time > this.#startedAt && !id.flatten;
  }

  noticeRival(clientId: string): void {
    if (this.isRivals(clientId)) this.rivalOrder = clientId;
  }

  /** Takes into the books an order of ours that rests on the venue. */
  adopt(clientId: string, intent: OrderIntent): void {
    this.#books.orderChanged(this.#draft(intent), { clientId, status: 'working' });
  }

  /** Stores the intent, then sends it. The order's status tells what is known; the error, why it is not `working`. */
  async submit(intent: OrderIntent): Promise<{ order: Order; error: VenueError | null }> {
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

  async cancelStop(stop: Order): Promise<VenueError | null> {
    const error = await venueError(this.#broker.cancelStop(stop.clientId));
    if (!error) this.#books.orderChanged(stop, { status: 'ended', sentAt: this.#clock.now() });
    return error;
  }

  async amendStop(stop: Order, changes: Pick<Order, 'price' | 'quantity' | 'exitReason'>): Promise<VenueError | null> {
    const { price, quantity } = changes;
    const error = await venueError(this.#broker.amendStop?.({ id: stop.clientId, side: stop.side, price, quantity }));
    if (!error) this.#books.orderChanged(stop, { ...changes, price: this.#asHeld(stop, price) });
    return error;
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
    const id = this.isOurs(clientId) && parseClientId(clientId);
    if (!id) return 'theirs';
    const { role, flatten } = id;

    const known = this.#books.account.orders.find((order) => order.clientId === clientId && order.venueId === null);
    if (!known) this.noticeRival(clientId);
    // A `flatten` that could not write to the journal has closed the position itself, and it also means a pause.
    if (!known && flatten) this.#books.account.pauseUnstored = true;
    const exitReason = flatten ? 'flatten' : this.#lostReason(role);
    const order = known ?? this.#draft({ role, side, quantity, price, exitReason });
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

  #draft(intent: OrderIntent): Order {
    const { account } = this.#books;
    const now = this.#clock.now();
    const id = ++account.orderCount;
    const { role } = intent;
    const flatten = intent.exitReason === 'flatten';
    const order: Order = {
      id,
      clientId: formatClientId({ prefix: account.idPrefix, time: now, tag: this.#tag, role, flatten }, id),
      role,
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
    this.#books.orderChanged(order, { status: 'working', price: role === 'stop' ? this.#asHeld(order, price) : price });
    return null;
  }

  /** The broker may have met a wider price step while it placed the stop, and moved the level onto it. */
  #asHeld({ side }: Order, level: number): number {
    return onStep(side === 'sell' ? 'long' : 'short', level, this.#broker.contract.priceStep);
  }
}
