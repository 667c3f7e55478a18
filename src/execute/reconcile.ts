import { type Broker, isListed, type LedgerEntry, type VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { signOf } from '../domain/position.ts';
import { ceilToStep, roundFloatError } from '../lib/numbers.ts';
import { MINUTE_MS, SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import type { Bookkeeper } from './bookkeeper.ts';
import { FillAttribution } from './fill-attribution.ts';
import type { OrderManager } from './order-manager.ts';

/** The ledger uses the most of the rate limit, so it is read only this often while nothing seems to have happened. */
const LEDGER_EVERY_MS = MINUTE_MS;
/** While a difference in size stays unexplained, the ledger is read this often. */
const LEDGER_AGAIN_MS = 5 * SECOND_MS;
/** Entries can appear late, so each read goes back this far over what is already booked. */
const LEDGER_OVERLAP_MS = 15 * MINUTE_MS;
/** A difference in size that no fill explains raises an alert after this long. */
const DISAGREE_ALERT_MS = MINUTE_MS;
/** After this long, the difference is booked as a manual trade. */
const DISAGREE_LIMIT_MS = 10 * MINUTE_MS;

/** Reads the venue's orders, position and ledger, and updates the bot's account to match them. */
export class Reconciler {
  /** The state that the venue last showed, or null if the last attempt to read it failed. */
  venue: VenueState | null = null;
  /** Whether the last run explained the venue's position, and left no market order of unknown outcome. */
  agreed = false;
  agreedAt = Number.NEGATIVE_INFINITY;
  /** Whether position and ledger both show a flat account, although the closing fills are not attributed yet. */
  showsClosed = false;
  /**
   * Whether the account is known to describe the trade that is on the venue. It is false after a start, because a
   * restored backup may describe an earlier trade.
   */
  current = false;
  /** Whether any read of the venue's orders and position has succeeded since the start. */
  hasRead = false;
  /** Set when the broker is known to have new entries. */
  ledgerChanged = false;
  #ledgerReadAt = Number.NEGATIVE_INFINITY;
  /** True from when a read of the ledger falls due until all that it returned is booked. */
  #ledgerOwed = false;
  #disagreeSince: number | null = null;
  /** A difference in size that every run has shown unchanged, with nothing left to book or look up. */
  #unexplained: Unexplained | null = null;
  readonly #attribution: FillAttribution;
  readonly #store: AccountStore;
  readonly #bookkeeper: Bookkeeper;
  readonly #orderManager: OrderManager;
  readonly #broker: Broker;
  readonly #clock: Clock;
  readonly #alerts: Alerts;

  constructor(
    store: AccountStore,
    bookkeeper: Bookkeeper,
    orderManager: OrderManager,
    broker: Broker,
    clock: Clock,
    alerts: Alerts,
  ) {
    this.#store = store;
    this.#bookkeeper = bookkeeper;
    this.#orderManager = orderManager;
    this.#broker = broker;
    this.#clock = clock;
    this.#alerts = alerts;
    this.#attribution = new FillAttribution(store.account, orderManager, clock, broker.doubtMs);
  }

  async run(): Promise<void> {
    const { account } = this.#store;
    this.agreed = false;
    this.showsClosed = false;
    this.venue = null;
    const unexplained = this.#unexplained;
    this.#unexplained = null;
    const venue = await this.#broker.book();
    this.venue = venue;
    this.hasRead = true;
    account.foreignOrders =
      venue.otherPositions + venue.orders.filter(({ id }) => !this.#orderManager.isOurs(id)).length;
    this.current ||= this.#knowsEveryStop(venue);
    account.ledger ??= await this.#baseline(venue);

    const read = this.#ledgerOwed || this.#ledgerDue(venue, unexplained);
    this.#ledgerOwed = read;
    let entries: LedgerEntry[] = [];
    try {
      if (read) entries = await this.#newEntries(account.ledger);
    } finally {
      // Orders are looked up after the ledger, so that the look-ups cover every fill in it. They run even if the ledger
      // failed, because the stop depends on them.
      await this.#lookUp(venue, entries);
    }
    if (entries.length > 0) await this.#attribution.trace(entries);
    const waiting = this.#bookEntries(entries, account.ledger);
    const complete = waiting.length === 0;
    this.#ledgerOwed = !complete;
    this.current ||= read && complete;
    this.#retire(complete && this.#difference(venue) === 0);

    this.agreed = complete && this.#difference(venue) === 0 && !this.#inFlight();
    this.showsClosed = !complete && this.#showsFlat(venue, waiting);
    if (this.agreed && read) this.#advance(account.ledger);
    this.#watchDisagreement(venue);
    if (!this.agreed && complete && !this.#inFlight()) this.#bookIfUnexplained(this.#difference(venue), unexplained);
  }

  #knowsEveryStop(venue: VenueState): boolean {
    const { orders } = this.#store.account;
    return venue.orders.every(
      ({ id }) => !this.#orderManager.isOurs(id) || orders.some(({ clientId }) => clientId === id),
    );
  }

  /** Starts the ledger of a new journal. Any size held before the bot's first order is the owner's. */
  async #baseline(venue: VenueState): Promise<LedgerCursor> {
    const from = this.#clock.now() - LEDGER_OVERLAP_MS;
    const booked = (await this.#broker.ledger(from)).map(({ id, time }) => ({ id, time }));
    this.#store.account.foreignSize = venue.position;
    return { from, booked, onVenueTime: true };
  }

  #ledgerDue(venue: VenueState, unexplained: Unexplained | null): boolean {
    const ageMs = this.#clock.now() - this.#ledgerReadAt;
    if (!this.current || this.ledgerChanged || ageMs >= LEDGER_EVERY_MS || this.#inFlight()) return true;
    const difference = this.#difference(venue);
    if (difference !== 0) return difference !== unexplained?.size || ageMs >= LEDGER_AGAIN_MS;
    return this.#store.account.orders.some((order) => isResting(order) && !isListed(venue, order.clientId));
  }

  async #newEntries(ledger: LedgerCursor): Promise<LedgerEntry[]> {
    const entries = await this.#broker.ledger(ledger.from);
    this.#ledgerReadAt = this.#clock.now();
    this.ledgerChanged = false;
    return entries.filter(({ id, time }) => {
      const booked = ledger.booked.find((entry) => entry.id === id);
      // An id is remembered for as long as a read can return it, whatever time it was first given.
      if (booked) booked.time = time;
      return !booked && time >= ledger.from;
    });
  }

  async #lookUp(venue: VenueState, entries: LedgerEntry[]): Promise<void> {
    const { orders } = this.#store.account;
    for (const order of orders) {
      if (order.role !== 'stop' && order.status !== 'ended') await this.#orderManager.lookUpOrder(order);
    }
    const unmatched = this.#attribution.unmatched(entries).length > 0;
    for (const stop of orders) {
      if (stop.role !== 'stop' || stop.venueId !== null) continue;
      const listed = isListed(venue, stop.clientId);
      this.#followAmendment(stop, venue);
      if (unmatched || (isResting(stop) && !listed)) await this.#orderManager.lookUpStop(stop, listed);
      else if (listed && stop.status === 'unknown') this.#store.orderChanged(stop, { status: 'working' });
    }
  }

  /** An amendment that arrived late, or after the backup was taken, leaves a stop at another level or size. */
  #followAmendment(stop: Order, venue: VenueState): void {
    const { price, quantity } = venue.orders.find(({ id }) => id === stop.clientId) ?? {};
    if (price && price !== stop.price) this.#store.orderChanged(stop, { price });
    if (!quantity || quantity === stop.quantity) return;
    // The broker rounds a stop's size up to the step, which is no amendment.
    if (quantity !== ceilToStep(stop.quantity, this.#broker.contract.quantityStep))
      this.#store.orderChanged(stop, { quantity });
  }

  /** Books entries in order, up to the first that cannot be attributed yet, and returns the rest. */
  #bookEntries(entries: LedgerEntry[], ledger: LedgerCursor): LedgerEntry[] {
    for (const [index, entry] of entries.entries()) {
      if (this.#attribution.mustWait(entry, entries)) return entries.slice(index);
      const owner = entry.kind === 'fill' ? this.#attribution.orderOf(entry) : undefined;
      if (entry.kind === 'funding') this.#bookkeeper.funding(entry);
      else if (owner) this.#bookkeeper.ownFill(entry, owner);
      else this.#bookkeeper.foreignFill(entry);
      ledger.booked.push({ id: entry.id, time: entry.time });
    }
    return [];
  }

  /** A position of zero may be a stale read, so it is believed only together with the fills that closed it. */
  #showsFlat(venue: VenueState, waiting: LedgerEntry[]): boolean {
    const fills = waiting.filter((entry) => entry.kind === 'fill');
    const net = fills.reduce((size, fill) => size + signOf(fill.side) * fill.quantity, 0);
    const filledSoFar = ({ venueId, booked }: Order) =>
      fills.reduce((size, fill) => (fill.venueId === venueId ? size + fill.quantity : size), booked);
    const growing = this.#store.account.orders.some(
      (order) =>
        order.role === 'entry' && (order.status === 'working' || roundFloatError(filledSoFar(order)) < order.filled),
    );
    return venue.position === 0 && this.#difference(venue) === roundFloatError(net) && !growing;
  }

  /** Stops tracking the orders that can fill no more and whose fills are all booked. */
  #retire(sizeAgrees: boolean): void {
    for (const order of this.#store.account.orders) {
      if (order.status !== 'ended') continue;
      const allBooked = order.booked >= order.filled;
      // A cancelled stop may have fired first, and a fired one may have filled less than its size.
      const finished =
        order.role === 'stop'
          ? order.booked >= order.quantity || (sizeAgrees && this.#clock.now() - order.sentAt >= this.#broker.doubtMs)
          : allBooked;
      if (finished)
        this.#store.orderChanged(order, { status: order.role === 'stop' || order.booked > 0 ? 'done' : 'failed' });
    }
  }

  /** Returns the signed size on the venue that neither the bot's position nor the owner's accounts for. */
  #difference(venue: VenueState): number {
    const { position, foreignSize } = this.#store.account;
    return roundFloatError(venue.position - foreignSize - (position ? signOf(position.side) * position.quantity : 0));
  }

  #inFlight(): boolean {
    return this.#store.account.orders.some((order) => order.role !== 'stop');
  }

  #advance(ledger: LedgerCursor): void {
    // While a paper broker catches up on missed candles, its fills carry their times and not the clock's.
    const now = Math.min(this.#clock.now(), this.#store.account.priceAt);
    ledger.from = Math.max(ledger.from, now - LEDGER_OVERLAP_MS);
    ledger.booked = ledger.booked.filter(({ time }) => time >= ledger.from);
  }

  #watchDisagreement(venue: VenueState): void {
    const now = this.#clock.now();
    if (this.agreed) {
      this.agreedAt = now;
      this.#attribution.forget();
      this.#disagreeSince = null;
      this.#alerts.clear('books_disagree');
      return;
    }
    this.#disagreeSince ??= now;
    if (now - this.#disagreeSince < DISAGREE_ALERT_MS) return;
    const unexplained = this.#difference(venue);
    this.#alerts.raise('books_disagree', { kind: 'sizes', venueSize: venue.position, unexplained });
  }

  /**
   * Books a lasting difference as a manual trade at the last price, since it would otherwise block the bot for ever.
   */
  #bookIfUnexplained(size: number, before: Unexplained | null): void {
    const time = this.#clock.now();
    const since = before?.size === size ? before.since : time;
    const { price } = this.#store.account;
    if (time - since < DISAGREE_LIMIT_MS || price === 0) {
      this.#unexplained = { size, since };
      return;
    }
    const fill = { time, side: size > 0 ? 'buy' : 'sell', quantity: Math.abs(size), price, fee: 0 } as const;
    this.#bookkeeper.foreignFill({ ...fill, kind: 'fill', id: '', venueId: '', forced: false });
  }
}

type Unexplained = { size: number; since: number };
type LedgerCursor = NonNullable<AccountStore['account']['ledger']>;
