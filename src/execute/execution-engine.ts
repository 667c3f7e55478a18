import { type Broker, ExitBlocked, VenueError } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting } from '../domain/order.ts';
import type { Params } from '../domain/parameters.ts';
import type { Clock } from '../domain/ports.ts';
import { exitSide } from '../domain/position.ts';
import type { Setup } from '../domain/setup.ts';
import { crosses, stopPriceAt } from '../domain/stops.ts';
import type { ExitReason } from '../domain/trade.ts';
import { roundFloatError } from '../lib/numbers.ts';
import { MINUTE_MS, SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import { Bookkeeper } from './bookkeeper.ts';
import { type AtRisk, atRisk, ownOnVenue } from './exposure.ts';
import { OrderManager } from './order-manager.ts';
import { Reconciler } from './reconcile.ts';
import { StopManager } from './stop-manager.ts';
import { Strays } from './strays.ts';

/** Beside someone else's size a second exit would close theirs, so a crossed stop gets this long to fire by itself. */
const STOP_HEAD_START_MS = 10 * SECOND_MS;
/** Books last confirmed longer ago than this may have missed a fired stop, and a person's trade after it. */
const FRESH_BOOKS_MS = MINUTE_MS;
/** Once price is past the level no venue takes the stop. While the exit is held up, one rests this far behind instead. */
const LAST_DITCH_PCT = 0.5;
const MAX_EXITS_IN_A_ROW = 3;
/** While the venue cannot be read, every exit sent stays in doubt, and must be looked up when it is back. */
const MAX_EXITS_IN_DOUBT = 5;

export interface ExecutionEngineParts {
  books: AccountStore;
  broker: Broker;
  setup: Setup;
  clock: Clock;
  troubles: Alerts;
  params(): Params;
}

/** Makes the venue match what the books want: one stop on the position, or no position. */
export class ExecutionEngine {
  readonly intents: OrderManager;
  readonly reconciler: Reconciler;
  readonly #strays: Strays;
  readonly #protector: StopManager;
  #error: VenueError | null = null;
  /** The size of this pass's last exit. The same one is not tried twice in a pass. */
  #triedQuantity = 0;
  readonly #parts: ExecutionEngineParts;

  constructor(parts: ExecutionEngineParts) {
    this.#parts = parts;
    const { books, broker, clock, troubles } = parts;
    this.intents = new OrderManager(books, broker, clock);
    const bookkeeper = new Bookkeeper(books, parts.setup, parts.params);
    this.reconciler = new Reconciler(books, bookkeeper, this.intents, broker, clock, troubles);
    this.#strays = new Strays(books, this.intents, broker, clock, troubles);
    this.#protector = new StopManager(books, this.intents, this.#strays, broker, troubles);
  }

  wantExit(reason: ExitReason): void {
    const { account } = this.#parts.books;
    account.exitWanted ??= { reason, since: this.#parts.clock.now() };
    // Any other exit ends with its trade. A flatten stands until the venue has been read flat.
    if (reason === 'flatten') account.exitWanted.reason = reason;
  }

  /** Places the stop for an entry that was just sent, with no read in between. The next `settle` corrects its size. */
  async protectEntry(): Promise<void> {
    const risk = atRisk(this.#parts.books.account, null, this.#parts.params(), true);
    if (risk) await this.#protector.place(risk);
  }

  /** True if size may be on the venue with no confirmed stop, or an exit is still owed. */
  exposed(): boolean {
    const { account } = this.#parts.books;
    const risk = atRisk(account, null, this.#parts.params(), true);
    return risk !== null && (account.exitWanted !== null || !this.#protector.covering(risk));
  }

  /** True if the venue's last answer listed a stop of ours that is not wanted. */
  straysRest(): boolean {
    const { book } = this.reconciler;
    return book !== null && this.#strays.on(book).length > 0;
  }

  /** True when no order is in doubt, the venue holds what the books say, and a position has exactly one stop. */
  settled(): boolean {
    const { orders, position, exitWanted } = this.#parts.books.account;
    const stops = orders.filter(isResting);
    const guarded = stops.length === (position ? 1 : 0) && stops.every(({ status }) => status === 'working');
    return this.reconciler.agreed && guarded && !exitWanted;
  }

  /** One pass. A step that the venue fails does not keep the next from being tried; the first error is returned. */
  async settle(): Promise<VenueError | null> {
    this.#error = null;
    this.#triedQuantity = 0;
    if (this.#mayExitUnread()) await this.#exit();
    await this.#reconcile();
    if (this.#mayBeOutdated()) return this.#error;
    await this.#close();
    const refused = await this.#protect(this.#atRisk(true));
    const closed = await this.#close();
    const left = this.#atRisk();
    if (closed && !left) await this.#protect(null);
    else if (left && refused === left.stopReason) await this.#protect(this.#lastDitch(left));
    if (!this.#parts.books.account.exitWanted) this.#parts.troubles.clear('exit_blocked');
    return this.#error;
  }

  /** Books from a backup must not move the stop of a later trade, or close it. A stop on the venue guards meanwhile. */
  #mayBeOutdated(): boolean {
    const { exitWanted, orders } = this.#parts.books.account;
    if (this.reconciler.current || exitWanted?.reason === 'flatten') return false;
    return this.reconciler.book !== null || orders.some(({ role, status }) => role === 'stop' && status === 'working');
  }

  /** An exit goes out before any read, unless the stop may have fired and left a position that is not ours. */
  #mayExitUnread(): boolean {
    const { exitWanted, foreignSize, orders } = this.#parts.books.account;
    const { ledgerChanged, agreedAt } = this.reconciler;
    if (!exitWanted || foreignSize !== 0 || ledgerChanged || this.#stopDue()) return false;
    return this.#parts.clock.now() - agreedAt < FRESH_BOOKS_MS && !orders.some(({ role }) => role === 'exit');
  }

  #stopDue(): boolean {
    const { orders, price } = this.#parts.books.account;
    return orders.some(
      (stop) => isResting(stop) && crosses(stop.side === 'sell' ? 'long' : 'short', stop.price, price),
    );
  }

  #lastDitch(risk: AtRisk): AtRisk {
    return { ...risk, stopPrice: stopPriceAt(risk.side, this.#parts.books.account.price, LAST_DITCH_PCT) };
  }

  /** Goes on while each exit leaves a different size, as after a partial fill. True if any was sent. */
  async #close(): Promise<boolean> {
    let sent = 0;
    while (sent < MAX_EXITS_IN_A_ROW && this.#parts.books.account.exitWanted && (await this.#exit())) {
      sent++;
      await this.#reconcile();
    }
    return sent > 0;
  }

  #atRisk(assumeFilled = false): AtRisk | null {
    const { book, emptied } = this.reconciler;
    return emptied ? null : atRisk(this.#parts.books.account, book, this.#parts.params(), assumeFilled);
  }

  async #reconcile(): Promise<void> {
    const { account } = this.#parts.books;
    await this.reconciler.run().catch(this.#note);
    const { book, agreed } = this.reconciler;
    if (book) this.#strays.watch(book);
    const holding = account.position || account.orders.some(({ role }) => role === 'entry');
    if (!holding && (agreed || account.exitWanted?.reason !== 'flatten')) account.exitWanted = null;
  }

  /** Returns why the position must be closed, if its stop was refused. */
  async #protect(risk: AtRisk | null): Promise<ExitReason | null> {
    const reason = await this.#protector.run(risk, this.reconciler.book).catch(this.#note);
    if (reason) this.wantExit(reason);
    return reason;
  }

  /** True if an exit was sent. */
  async #exit(): Promise<boolean> {
    const { exitWanted, price } = this.#parts.books.account;
    const risk = exitWanted && this.#atRisk();
    const quantity = risk ? this.#exitQuantity(risk, exitWanted.since) : 0;
    if (!risk || quantity <= 0 || quantity === this.#triedQuantity) return false;
    this.#triedQuantity = quantity;
    const { error } = await this.intents.submit({
      role: 'exit',
      side: exitSide(risk.side),
      quantity,
      price,
      exitReason: exitWanted.reason,
    });
    if (error instanceof ExitBlocked) this.#parts.troubles.raise('exit_blocked', error.message);
    else this.#error ??= error;
    return true;
  }

  #exitQuantity(risk: AtRisk, wantedAt: number): number {
    const { account } = this.#parts.books;
    const { book } = this.reconciler;
    const exits = account.orders.filter(({ role }) => role === 'exit');
    if (exits.some(({ status }) => status === 'working') || (!book && exits.length >= MAX_EXITS_IN_DOUBT)) return 0;
    const remaining = roundFloatError(
      exits.reduce((left, exit) => left - Math.max(0, exit.filled - exit.booked), risk.quantity),
    );
    const shown = book ? ownOnVenue(account, book, risk.side) : 0;
    // With only our size there, a reduce-only order can do no harm, even after one whose outcome is unknown.
    // OKX refuses one that is larger than the position, so a smaller size on the venue counts before its fill does.
    if (account.foreignSize === 0) return shown > 0 ? Math.min(remaining, shown) : remaining;

    if (this.#stopDue() && this.#parts.clock.now() - wantedAt < STOP_HEAD_START_MS) return 0;
    return this.reconciler.agreed ? Math.min(remaining, shown) : 0;
  }

  readonly #note = (error: unknown): null => {
    if (!(error instanceof VenueError)) throw error;
    this.#error ??= error;
    return null;
  };
}
