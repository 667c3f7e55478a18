import { type Broker, VenueError, type VenueFill } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { onStep, stopReason } from '../domain/stops.ts';
import { isExitCommand } from '../domain/trade.ts';
import { venueError } from '../domain/venue-error.ts';
import { HOUR_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import { formatClientId, parseClientId, tagAt } from './client-id.ts';

export type OrderIntent = Pick<Order, 'role' | 'side' | 'quantity' | 'price'> &
  Partial<Pick<Order, 'exitReason' | 'decisionTime'>>;

export type Ownership = 'ours' | 'theirs' | 'unknown';

/** How long to keep looking up an order that the venue accepted and then cannot find. */
const ACCEPTED_DOUBT_MS = HOUR_MS;

/** Stores each order, sends it once, and looks it up by its client id until its outcome is certain. */
export class OrderManager {
  /** The client id of an order that a second daemon sent from a copy of this journal, once one has been seen. */
  rivalOrder: string | null = null;
  /** Another process's orders from before this time are leftovers, and no sign that it still runs. */
  #aloneSince: number;
  readonly #tag: string;
  readonly #store: AccountStore;
  readonly #broker: Broker;
  readonly #clock: Clock;

  constructor(store: AccountStore, broker: Broker, clock: Clock) {
    this.#store = store;
    this.#broker = broker;
    this.#clock = clock;
    this.#aloneSince = clock.now();
    this.#tag = tagAt(this.#aloneSince);
  }

  /** A person says that the second daemon is stopped, so the stop that it left is cancelled like any other stray. */
  forgetRival(): void {
    if (this.rivalOrder) this.#aloneSince = this.#clock.now();
    this.rivalOrder = null;
  }

  isOurs(clientId: string): boolean {
    return clientId.startsWith(this.#store.account.idPrefix);
  }

  /** Whether a second daemon wrote this client id while this process was running. `close` and `flatten` are not one. */
  isFromRival(clientId: string): boolean {
    const id = parseClientId(clientId);
    return id !== null && id.tag !== undefined && id.tag !== this.#tag && id.time > this.#aloneSince && !id.command;
  }

  /** Whether this very process wrote the client id. */
  isFromThisProcess(clientId: string): boolean {
    return parseClientId(clientId)?.tag === this.#tag;
  }

  noticeRival(clientId: string): void {
    if (this.isFromRival(clientId)) this.rivalOrder = clientId;
  }

  /** Starts to track an order of the bot's that rests on the venue and is missing from the journal. */
  adopt(clientId: string, intent: OrderIntent): void {
    const order = this.#create(intent);
    const createdAt = parseClientId(clientId)?.time ?? order.createdAt;
    this.#store.orderChanged(order, { clientId, createdAt, status: 'working' });
  }

  /** Stores the order and then sends it. If its status is not `working` afterwards, the error says why. */
  async submit(intent: OrderIntent): Promise<{ order: Order; error: VenueError | null }> {
    const order = this.#create(intent);
    // An order that can only reduce risk goes out even when the disk is full.
    if (!this.#store.save('durably') && order.role === 'entry') {
      this.#store.orderChanged(order, { status: 'failed' });
      return { order, error: new VenueError('retry', 'The journal cannot be written.') };
    }
    const error = await this.#send(order);
    if (error && error.kind !== 'unknown') this.#store.orderChanged(order, { status: 'failed' });
    return { order, error };
  }

  /** Only a stop is safe to resend. The venue keeps one resting order per id, but would fill a market order twice. */
  async resendStop(stop: Order): Promise<VenueError | null> {
    this.#store.orderChanged(stop, { sentAt: this.#clock.now() });
    const error = await this.#send(stop);
    // The first attempt may have rested and fired, so the stop stays tracked until its fills could have arrived.
    if (error?.kind === 'rejected' || error?.kind === 'would_trigger')
      this.#store.orderChanged(stop, { status: 'ended' });
    return error;
  }

  async cancelStop(stop: Order): Promise<VenueError | null> {
    const error = await venueError(this.#broker.cancelStop(stop.clientId));
    if (!error) this.#store.orderChanged(stop, { status: 'ended', sentAt: this.#clock.now() });
    return error;
  }

  async amendStop(stop: Order, changes: Pick<Order, 'price' | 'quantity' | 'exitReason'>): Promise<VenueError | null> {
    const { price, quantity } = changes;
    const error = await venueError(this.#broker.amendStop?.({ id: stop.clientId, side: stop.side, price, quantity }));
    if (!error) this.#store.orderChanged(stop, { ...changes, price: this.#onPriceStep(stop, price) });
    return error;
  }

  async lookUpOrder(order: Order): Promise<void> {
    const askedAt = this.#clock.now();
    const found = await this.#broker.findOrder(order.clientId);
    if (found) {
      const { venueId, filled } = found;
      this.#store.orderChanged(order, { venueId, filled, status: found.working ? 'working' : 'ended' });
    } else if (askedAt - order.sentAt >= (order.status === 'working' ? ACCEPTED_DOUBT_MS : this.#broker.doubtMs)) {
      this.#store.orderChanged(order, { status: 'failed' });
    }
  }

  async lookUpStop(stop: Order, listed: boolean): Promise<void> {
    const found = await this.#broker.findStop(stop.clientId);
    if (found?.state === 'fired') {
      const sentAt = stop.filled > 0 ? stop.sentAt : this.#clock.now();
      this.#store.orderChanged(stop, { status: 'ended', venueId: found.venueId, filled: stop.quantity, sentAt });
    } else if (found?.state === 'gone') {
      this.#store.orderChanged(stop, { status: 'done' });
    } else if (stop.status !== 'ended') {
      // "Not found" does not prove that a stop is gone, so it stays tracked and is resent under the same id.
      this.#store.orderChanged(stop, { status: found || listed ? 'working' : 'unknown' });
    }
  }

  /**
   * Asks the venue who sent the order behind a fill that matches no known order. If it was the bot, and the journal
   * lost it to a full disk or a restored backup, the order is tracked again.
   */
  async trace({ venueId, side, quantity, price }: VenueFill): Promise<Ownership> {
    const clientId = await this.#broker.clientIdOf(venueId);
    if (clientId === null) return 'unknown';
    const id = this.isOurs(clientId) && parseClientId(clientId);
    if (!id) return 'theirs';
    const { role, command } = id;

    const known = this.#store.account.orders.find((order) => order.clientId === clientId && order.venueId === null);
    if (!known) this.noticeRival(clientId);
    // A `flatten` that could not write to the journal has closed the position itself, and it also means a pause.
    if (!known && command === 'flatten') this.#store.account.pauseUnstored = true;
    const exitReason = command ?? this.#guessExitReason(role);
    const order = known ?? this.#create({ role, side, quantity, price, exitReason });
    if (known && role !== 'stop') this.#store.orderChanged(order, { venueId, status: 'working' });
    else
      this.#store.orderChanged(order, { venueId, status: 'ended', filled: order.quantity, sentAt: this.#clock.now() });
    return 'ours';
  }

  #guessExitReason(role: Order['role']): Order['exitReason'] {
    const { position, exitWanted } = this.#store.account;
    if (role === 'stop') return position ? stopReason(position) : 'hard_stop';
    return role === 'exit' ? (exitWanted?.reason ?? 'signal') : null;
  }

  #create(intent: OrderIntent): Order {
    const { account } = this.#store;
    const now = this.#clock.now();
    const id = ++account.orderCount;
    const { role } = intent;
    const command = isExitCommand(intent.exitReason) ? intent.exitReason : undefined;
    const order: Order = {
      id,
      clientId: formatClientId({ prefix: account.idPrefix, time: now, tag: this.#tag, role, command }, id),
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
    this.#store.orderChanged(order, {});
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
    this.#store.orderChanged(order, {
      status: 'working',
      price: role === 'stop' ? this.#onPriceStep(order, price) : price,
    });
    return null;
  }

  /** Rounds a level as the broker did, which may have learned of a wider price step while it placed the stop. */
  #onPriceStep({ side }: Order, level: number): number {
    return onStep(side === 'sell' ? 'long' : 'short', level, this.#broker.contract.priceStep);
  }
}
