import { tidy } from '../lib/numbers.ts';
import { SECOND_MS } from '../lib/time.ts';
import type { Troubles } from '../loop/events.ts';
import type { Clock } from '../loop/ports.ts';
import type { Setup } from '../loop/setup.ts';
import type { Params } from '../playbook/playbook.ts';
import { Bookkeeper } from './bookkeeper.ts';
import type { Books } from './books.ts';
import { type Broker, VenueError } from './broker.ts';
import { type AtRisk, atRisk, ownOnVenue } from './exposure.ts';
import { Intents } from './intents.ts';
import { isResting } from './order.ts';
import { exitSide } from './position.ts';
import { Protector } from './protect.ts';
import { Reconciler } from './reconcile.ts';
import { crosses } from './stops.ts';
import type { ExitReason } from './trade.ts';

/** Beside someone else's size a second exit would close theirs, so a crossed stop gets this long to fire by itself. */
const STOP_HEAD_START_MS = 10 * SECOND_MS;

export interface DeskParts {
  books: Books;
  broker: Broker;
  setup: Setup;
  clock: Clock;
  troubles: Troubles;
  params(): Params;
}

/** Makes the venue match what the books want: one stop on the position, or no position. */
export class Desk {
  readonly intents: Intents;
  readonly reconciler: Reconciler;
  readonly #protector: Protector;
  #error: VenueError | null = null;

  constructor(private readonly parts: DeskParts) {
    const { books, broker, clock, troubles } = parts;
    this.intents = new Intents(books, broker, clock);
    const bookkeeper = new Bookkeeper(books, parts.setup, parts.params);
    this.reconciler = new Reconciler(books, bookkeeper, this.intents, broker, clock, troubles);
    this.#protector = new Protector(books, this.intents, broker, troubles);
  }

  wantExit(reason: ExitReason): void {
    this.parts.books.account.exitWanted ??= { reason, since: this.parts.clock.now() };
  }

  /** True when no order is in doubt, the venue holds what the books say, and a position has exactly one stop. */
  settled(): boolean {
    const { orders, position, exitWanted } = this.parts.books.account;
    const stops = orders.filter(isResting);
    const guarded = stops.length === (position ? 1 : 0) && stops.every(({ status }) => status === 'working');
    return this.reconciler.agreed && guarded && !exitWanted;
  }

  /** One pass. A step that the venue fails does not keep the next from being tried; the first error is returned. */
  async settle(): Promise<VenueError | null> {
    const { account } = this.parts.books;
    this.#error = null;

    // An exit goes out before any read, where being reduce-only is all the care it needs.
    const urgent =
      account.foreignSize === 0 &&
      !this.reconciler.ledgerChanged &&
      !account.orders.some(({ role }) => role === 'exit');
    const exited = urgent && (await this.#exit());
    await this.#reconcile();
    if (!exited && (await this.#exit())) await this.#reconcile();

    const wantedBefore = account.exitWanted;
    await this.#protect();
    if (!wantedBefore && (await this.#exit())) {
      await this.#reconcile();
      if (!this.#atRisk()) await this.#protect();
    }
    return this.#error;
  }

  #atRisk(): AtRisk | null {
    return atRisk(this.parts.books.account, this.reconciler.book, this.parts.params());
  }

  async #reconcile(): Promise<void> {
    const { account } = this.parts.books;
    await this.reconciler.run().catch(this.#note);
    if (!account.position && !account.orders.some(({ role }) => role === 'entry')) account.exitWanted = null;
  }

  async #protect(): Promise<void> {
    const reason = await this.#protector.run(this.#atRisk(), this.reconciler.book).catch(this.#note);
    if (reason) this.wantExit(reason);
  }

  /** True if an exit was sent. */
  async #exit(): Promise<boolean> {
    const { exitWanted, price } = this.parts.books.account;
    const risk = exitWanted && this.#atRisk();
    const quantity = risk ? this.#exitQuantity(risk, exitWanted.since) : 0;
    if (!risk || quantity <= 0) return false;
    const { error } = await this.intents.submit({
      role: 'exit',
      side: exitSide(risk.side),
      quantity,
      price,
      exitReason: exitWanted.reason,
    });
    this.#error ??= error;
    return true;
  }

  #exitQuantity(risk: AtRisk, wantedAt: number): number {
    const { account } = this.parts.books;
    const { book } = this.reconciler;
    const exits = account.orders.filter(({ role }) => role === 'exit');
    if (exits.some(({ status }) => status === 'working')) return 0;
    const remaining = tidy(exits.reduce((left, exit) => left - Math.max(0, exit.filled - exit.booked), risk.quantity));
    // With only our size there, a reduce-only order can do no harm, even after one whose outcome is unknown.
    if (account.foreignSize === 0) return remaining;

    const stopDue = account.orders.some((order) => isResting(order) && crosses(risk.side, order.price, account.price));
    if (stopDue && this.parts.clock.now() - wantedAt < STOP_HEAD_START_MS) return 0;
    if (!book || !this.reconciler.agreed) return 0;
    return Math.min(remaining, ownOnVenue(account, book, risk.side));
  }

  readonly #note = (error: unknown): null => {
    if (!(error instanceof VenueError)) throw error;
    this.#error ??= error;
    return null;
  };
}
