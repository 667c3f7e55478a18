import { figure } from '../lib/format.ts';
import { tidy } from '../lib/numbers.ts';
import { MINUTE_MS } from '../lib/time.ts';
import type { Troubles } from '../loop/events.ts';
import type { Clock } from '../loop/ports.ts';
import type { Bookkeeper } from './bookkeeper.ts';
import type { Books } from './books.ts';
import type { Book, Broker, LedgerEntry, VenueFill } from './broker.ts';
import type { Intents } from './intents.ts';
import { isResting, type Order } from './order.ts';
import { signOf } from './position.ts';

/** The ledger costs the venue most to serve, so while nothing seems to have happened it is read only this often. */
const LEDGER_EVERY_MS = MINUTE_MS;
/** Entries can appear late, so each read goes back this far over what is already booked. */
const LEDGER_OVERLAP_MS = 15 * MINUTE_MS;
/** A difference that no fill explains is reported after the first time, and taken as a trade by hand after the second. */
const DISAGREE_ALERT_MS = MINUTE_MS;
const DISAGREE_LIMIT_MS = 10 * MINUTE_MS;
/** A fill this near a stop's level, or past it, may be that stop's. */
const NEAR_STOP = 0.003;

/** Brings the books into line with the venue, which is the truth. */
export class Reconciler {
  /** What the venue last showed; null if this round could not read it. */
  book: Book | null = null;
  /** True when the last round explained the venue's position, and left no market order in doubt. */
  agreed = false;
  /** Set when the broker is known to have new entries. */
  ledgerChanged = false;
  #ledgerReadAt = Number.NEGATIVE_INFINITY;
  #disagreeSince: number | null = null;

  constructor(
    private readonly books: Books,
    private readonly bookkeeper: Bookkeeper,
    private readonly intents: Intents,
    private readonly broker: Broker,
    private readonly clock: Clock,
    private readonly troubles: Troubles,
  ) {}

  async run(): Promise<void> {
    const { account } = this.books;
    this.agreed = false;
    this.book = null;
    const book = await this.broker.book();
    this.book = book;
    account.foreignOrders = book.restingIds.filter((id) => !this.intents.isOurs(id)).length;
    account.ledger ??= await this.#baseline(book);

    const unlisted = account.orders.some((order) => isResting(order) && !book.restingIds.includes(order.clientId));
    const due = this.ledgerChanged || this.clock.now() - this.#ledgerReadAt >= LEDGER_EVERY_MS;
    const read = due || unlisted || !this.#explains(book);
    let entries: LedgerEntry[] = [];
    try {
      if (read) entries = await this.#newEntries(account.ledger);
    } finally {
      // After the ledger, so that they know of every order in it; and even if it failed, so that the stop is kept up.
      await this.#lookUp(book, entries);
    }
    const complete = this.#book(entries, account.ledger);
    this.#retire(complete && this.#difference(book) === 0);

    this.agreed = complete && this.#explains(book);
    if (this.agreed && read) this.#advance(account.ledger);
    this.#watchDisagreement(book);
  }

  /** Whatever is there before our first order is someone else's. */
  async #baseline(book: Book) {
    const from = this.clock.now() - LEDGER_OVERLAP_MS;
    const booked = (await this.broker.ledger(from)).map(({ id, time }) => ({ id, time }));
    this.books.account.foreignSize = book.position;
    return { from, booked };
  }

  async #newEntries(ledger: Cursor): Promise<LedgerEntry[]> {
    const entries = await this.broker.ledger(ledger.from);
    this.#ledgerReadAt = this.clock.now();
    this.ledgerChanged = false;
    return entries.filter((entry) => entry.time >= ledger.from && !ledger.booked.some(({ id }) => id === entry.id));
  }

  async #lookUp(book: Book, entries: LedgerEntry[]): Promise<void> {
    const { orders } = this.books.account;
    for (const order of orders) {
      if (order.role !== 'stop' && order.status !== 'ended') await this.intents.lookUpOrder(order);
    }
    const unexplained = entries.some((entry) => entry.kind === 'fill' && !this.#ownerOf(entry));
    for (const stop of orders) {
      if (stop.role !== 'stop' || stop.venueId !== null) continue;
      const listed = book.restingIds.includes(stop.clientId);
      if (unexplained || (isResting(stop) && !listed)) await this.intents.lookUpStop(stop, listed);
      else if (listed && stop.status === 'unknown') this.books.orderChanged(stop, { status: 'working' });
    }
  }

  /** Books entries in order. False if it had to stop at a fill whose owner is not known yet. */
  #book(entries: LedgerEntry[], ledger: Cursor): boolean {
    for (const entry of entries) {
      const owner = entry.kind === 'fill' ? this.#ownerOf(entry) : undefined;
      if (entry.kind === 'funding') this.bookkeeper.funding(entry);
      else if (owner) this.bookkeeper.ownFill(entry, owner);
      else if (this.books.account.orders.some((order) => this.#mayOwn(order, entry))) return false;
      else this.bookkeeper.foreignFill(entry);
      ledger.booked.push({ id: entry.id, time: entry.time });
    }
    return true;
  }

  #ownerOf(fill: VenueFill): Order | undefined {
    return this.books.account.orders.find((order) => order.venueId === fill.venueId);
  }

  /** Look-ups lag. Waiting a little costs nothing, while taking our own fill for a stranger's would leave it unguarded. */
  #mayOwn(order: Order, fill: VenueFill): boolean {
    if (order.venueId !== null || order.side !== fill.side || fill.forced) return false;
    if (order.role !== 'stop') return true;
    const pastLevel = signOf(order.side) * (fill.price / order.price - 1) > -NEAR_STOP;
    return (pastLevel || order.filled > 0) && this.clock.now() - fill.time < this.broker.doubtMs;
  }

  #retire(sizeAgrees: boolean): void {
    for (const order of this.books.account.orders) {
      if (order.status !== 'ended') continue;
      const allBooked = order.booked >= order.filled;
      // A cancelled stop may have fired first, and a fired one may have filled less than its size.
      const finished =
        order.role === 'stop'
          ? order.booked >= order.quantity || (sizeAgrees && this.clock.now() - order.sentAt >= this.broker.doubtMs)
          : allBooked;
      if (finished)
        this.books.orderChanged(order, { status: order.role === 'stop' || order.booked > 0 ? 'done' : 'failed' });
    }
  }

  #difference(book: Book): number {
    const { position, foreignSize } = this.books.account;
    return tidy(book.position - foreignSize - (position ? signOf(position.side) * position.quantity : 0));
  }

  #inFlight(): boolean {
    return this.books.account.orders.some((order) => order.role !== 'stop');
  }

  #explains(book: Book): boolean {
    return this.#difference(book) === 0 && !this.#inFlight();
  }

  #advance(ledger: Cursor): void {
    // While missed candles are being walked, a paper broker's time is theirs and not the clock's.
    const now = Math.min(this.clock.now(), this.books.account.priceAt);
    ledger.from = Math.max(ledger.from, now - LEDGER_OVERLAP_MS);
    ledger.booked = ledger.booked.filter(({ time }) => time >= ledger.from);
  }

  #watchDisagreement(book: Book): void {
    if (this.agreed) {
      this.#disagreeSince = null;
      this.troubles.clear('books_disagree');
      return;
    }
    const now = this.clock.now();
    this.#disagreeSince ??= now;
    if (now - this.#disagreeSince < DISAGREE_ALERT_MS) return;
    const difference = this.#difference(book);
    this.troubles.raise(
      'books_disagree',
      `The venue shows ${figure(book.position)}; ${figure(difference)} of that has no fill.`,
    );

    const { price } = this.books.account;
    if (now - this.#disagreeSince < DISAGREE_LIMIT_MS || this.#inFlight() || difference === 0 || price === 0) return;
    const side = difference > 0 ? 'buy' : 'sell';
    const quantity = Math.abs(difference);
    this.bookkeeper.foreignFill({
      kind: 'fill',
      id: '',
      venueId: '',
      time: now,
      side,
      quantity,
      price,
      fee: 0,
      forced: false,
    });
  }
}

type Cursor = NonNullable<Books['account']['ledger']>;
