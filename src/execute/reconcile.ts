import type { Broker, LedgerEntry, VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import { signOf } from '../domain/position.ts';
import { formatNumber } from '../lib/format.ts';
import { roundFloatError } from '../lib/numbers.ts';
import { MINUTE_MS, SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import type { Bookkeeper } from './bookkeeper.ts';
import { FillAttribution } from './fill-attribution.ts';
import type { OrderManager } from './order-manager.ts';

/** The ledger costs the venue most to serve, so while nothing seems to have happened it is read only this often. */
const LEDGER_EVERY_MS = MINUTE_MS;
/** And this often for a difference that the last read did not explain, which would otherwise use up the rate limit. */
const LEDGER_AGAIN_MS = 5 * SECOND_MS;
/** Entries can appear late, so each read goes back this far over what is already booked. */
const LEDGER_OVERLAP_MS = 15 * MINUTE_MS;
/** A difference that no fill explains is reported after the first time, and taken as a trade by hand after the second. */
const DISAGREE_ALERT_MS = MINUTE_MS;
const DISAGREE_LIMIT_MS = 10 * MINUTE_MS;

/** Brings the books into line with the venue, which is the truth. */
export class Reconciler {
  /** What the venue last showed; null if this round could not read it. */
  book: VenueState | null = null;
  /** True when the last round explained the venue's position, and left no market order in doubt. */
  agreed = false;
  agreedAt = Number.NEGATIVE_INFINITY;
  /** True when position and ledger both show that nothing is held, though the closing fills await their owner. */
  emptied = false;
  /**
   * False from the start of the process until the books are known to describe the trade that is on the venue. Those
   * of a restored backup may describe an earlier one.
   */
  current: boolean;
  /** Set when the broker is known to have new entries. */
  ledgerChanged = false;
  #ledgerReadAt = Number.NEGATIVE_INFINITY;
  #disagreeSince: number | null = null;
  /** A difference that every round has shown unchanged, with nothing left to book or look up. */
  #unexplained: Unexplained | null = null;
  readonly #claims: FillAttribution;
  readonly #books: AccountStore;
  readonly #bookkeeper: Bookkeeper;
  readonly #intents: OrderManager;
  readonly #broker: Broker;
  readonly #clock: Clock;
  readonly #troubles: Alerts;

  constructor(
    books: AccountStore,
    bookkeeper: Bookkeeper,
    intents: OrderManager,
    broker: Broker,
    clock: Clock,
    troubles: Alerts,
  ) {
    this.#books = books;
    this.#bookkeeper = bookkeeper;
    this.#intents = intents;
    this.#broker = broker;
    this.#clock = clock;
    this.#troubles = troubles;
    this.current = broker.simulation !== undefined;
    this.#claims = new FillAttribution(books.account, intents, clock, broker.doubtMs);
  }

  async run(): Promise<void> {
    const { account } = this.#books;
    this.agreed = false;
    this.emptied = false;
    this.book = null;
    const unexplained = this.#unexplained;
    this.#unexplained = null;
    const book = await this.#broker.book();
    this.book = book;
    account.foreignOrders = book.restingIds.filter((id) => !this.#intents.isOurs(id)).length;
    this.current ||= this.#knowsEveryStop(book);
    account.ledger ??= await this.#baseline(book);

    const read = this.#ledgerDue(book, unexplained);
    let entries: LedgerEntry[] = [];
    try {
      if (read) entries = await this.#newEntries(account.ledger);
    } finally {
      // After the ledger, so that they know of every order in it; and even if it failed, so that the stop is kept up.
      await this.#lookUp(book, entries);
    }
    if (entries.length > 0) await this.#claims.trace(entries);
    const waiting = this.#book(entries, account.ledger);
    const complete = waiting.length === 0;
    this.current ||= read && complete;
    this.#retire(complete && this.#difference(book) === 0);

    this.agreed = complete && this.#difference(book) === 0 && !this.#inFlight();
    this.emptied = !complete && this.#showsFlat(book, waiting);
    if (this.agreed && read) this.#advance(account.ledger);
    this.#watchDisagreement(book);
    if (!this.agreed && complete && !this.#inFlight()) this.#outwait(this.#difference(book), unexplained);
  }

  #knowsEveryStop({ restingIds }: VenueState): boolean {
    const { orders } = this.#books.account;
    return restingIds.every((id) => !this.#intents.isOurs(id) || orders.some(({ clientId }) => clientId === id));
  }

  /** Whatever is there before our first order is someone else's. */
  async #baseline(book: VenueState): Promise<Cursor> {
    const from = this.#clock.now() - LEDGER_OVERLAP_MS;
    const booked = (await this.#broker.ledger(from)).map(({ id, time }) => ({ id, time }));
    this.#books.account.foreignSize = book.position;
    return { from, booked, onVenueTime: true };
  }

  #ledgerDue(book: VenueState, unexplained: Unexplained | null): boolean {
    const ageMs = this.#clock.now() - this.#ledgerReadAt;
    if (!this.current || this.ledgerChanged || ageMs >= LEDGER_EVERY_MS || this.#inFlight()) return true;
    const difference = this.#difference(book);
    if (difference !== 0) return difference !== unexplained?.size || ageMs >= LEDGER_AGAIN_MS;
    return this.#books.account.orders.some((order) => isResting(order) && !book.restingIds.includes(order.clientId));
  }

  async #newEntries(ledger: Cursor): Promise<LedgerEntry[]> {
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

  async #lookUp(book: VenueState, entries: LedgerEntry[]): Promise<void> {
    const { orders } = this.#books.account;
    for (const order of orders) {
      if (order.role !== 'stop' && order.status !== 'ended') await this.#intents.lookUpOrder(order);
    }
    const ownerless = this.#claims.ownerless(entries).length > 0;
    for (const stop of orders) {
      if (stop.role !== 'stop' || stop.venueId !== null) continue;
      const listed = book.restingIds.includes(stop.clientId);
      // The venue may hold a stop at another level than the books do, as when it was amended after a backup.
      const level = book.orders?.find(({ id }) => id === stop.clientId)?.price;
      if (level && level !== stop.price) this.#books.orderChanged(stop, { price: level });
      if (ownerless || (isResting(stop) && !listed)) await this.#intents.lookUpStop(stop, listed);
      else if (listed && stop.status === 'unknown') this.#books.orderChanged(stop, { status: 'working' });
    }
  }

  /** Books entries in order, and returns the rest from the first that cannot be placed yet. */
  #book(entries: LedgerEntry[], ledger: Cursor): LedgerEntry[] {
    for (const [index, entry] of entries.entries()) {
      if (this.#claims.mustWait(entry, entries)) return entries.slice(index);
      const owner = entry.kind === 'fill' ? this.#claims.ownerOf(entry) : undefined;
      if (entry.kind === 'funding') this.#bookkeeper.funding(entry);
      else if (owner) this.#bookkeeper.ownFill(entry, owner);
      else this.#bookkeeper.foreignFill(entry);
      ledger.booked.push({ id: entry.id, time: entry.time });
    }
    return [];
  }

  /** An empty position alone may be an old read. It is believed once the fills that emptied it are in hand. */
  #showsFlat(book: VenueState, waiting: LedgerEntry[]): boolean {
    const fills = waiting.filter((entry) => entry.kind === 'fill');
    const net = fills.reduce((size, fill) => size + signOf(fill.side) * fill.quantity, 0);
    const inHand = ({ venueId, booked }: Order) =>
      fills.reduce((size, fill) => (fill.venueId === venueId ? size + fill.quantity : size), booked);
    const growing = this.#books.account.orders.some(
      (order) =>
        order.role === 'entry' && (order.status === 'working' || roundFloatError(inHand(order)) < order.filled),
    );
    return book.position === 0 && this.#difference(book) === roundFloatError(net) && !growing;
  }

  #retire(sizeAgrees: boolean): void {
    for (const order of this.#books.account.orders) {
      if (order.status !== 'ended') continue;
      const allBooked = order.booked >= order.filled;
      // A cancelled stop may have fired first, and a fired one may have filled less than its size.
      const finished =
        order.role === 'stop'
          ? order.booked >= order.quantity || (sizeAgrees && this.#clock.now() - order.sentAt >= this.#broker.doubtMs)
          : allBooked;
      if (finished)
        this.#books.orderChanged(order, { status: order.role === 'stop' || order.booked > 0 ? 'done' : 'failed' });
    }
  }

  #difference(book: VenueState): number {
    const { position, foreignSize } = this.#books.account;
    return roundFloatError(book.position - foreignSize - (position ? signOf(position.side) * position.quantity : 0));
  }

  #inFlight(): boolean {
    return this.#books.account.orders.some((order) => order.role !== 'stop');
  }

  #advance(ledger: Cursor): void {
    // While missed candles are being walked, a paper broker's time is theirs and not the clock's.
    const now = Math.min(this.#clock.now(), this.#books.account.priceAt);
    ledger.from = Math.max(ledger.from, now - LEDGER_OVERLAP_MS);
    ledger.booked = ledger.booked.filter(({ time }) => time >= ledger.from);
  }

  #watchDisagreement(book: VenueState): void {
    const now = this.#clock.now();
    if (this.agreed) {
      this.agreedAt = now;
      this.#claims.forget();
      this.#disagreeSince = null;
      this.#troubles.clear('books_disagree');
      return;
    }
    this.#disagreeSince ??= now;
    if (now - this.#disagreeSince < DISAGREE_ALERT_MS) return;
    const detail = `The venue shows ${formatNumber(book.position)}; ${formatNumber(this.#difference(book))} of that has no fill.`;
    this.#troubles.raise('books_disagree', detail);
  }

  /** In the end a difference is booked as a trade by hand at the last price, or it would block the bot for ever. */
  #outwait(size: number, before: Unexplained | null): void {
    const time = this.#clock.now();
    const since = before?.size === size ? before.since : time;
    const { price } = this.#books.account;
    if (time - since < DISAGREE_LIMIT_MS || price === 0) {
      this.#unexplained = { size, since };
      return;
    }
    const fill = { time, side: size > 0 ? 'buy' : 'sell', quantity: Math.abs(size), price, fee: 0 } as const;
    this.#bookkeeper.foreignFill({ ...fill, kind: 'fill', id: '', venueId: '', forced: false });
  }
}

type Unexplained = { size: number; since: number };
type Cursor = NonNullable<AccountStore['account']['ledger']>;
