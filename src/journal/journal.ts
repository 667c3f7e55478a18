import { statSync } from 'node:fs';
import { ACCOUNT, changeCapital } from '../domain/account.ts';
import { completeBounds } from '../domain/parameters.ts';
import type { Setup } from '../domain/setup.ts';
import { InputError } from '../lib/errors.ts';
import { CandleStore } from './candles.ts';
import { type Db, IN_MEMORY, openDatabase } from './database.ts';
import { DecisionStore } from './decisions.ts';
import { EquityStore } from './equity.ts';
import { OrderStore } from './orders.ts';
import { ReviewStore } from './reviews.ts';
import { type StateKey, StateStore } from './state.ts';
import type { Store } from './store.ts';
import { TradeStore } from './trades.ts';

const SETUP: StateKey<Setup> = 'setup';

/** How long a write waits for another process's lock, unless told otherwise. It is the driver's default. */
const LOCK_WAIT_MS = 5000;

const inodeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.ino;

/** Everything the bot remembers, in one SQLite file. */
export class Journal {
  readonly db: Db;
  readonly state: StateStore;
  readonly candles: CandleStore;
  readonly decisions: DecisionStore;
  readonly orders: OrderStore;
  readonly trades: TradeStore;
  readonly reviews: ReviewStore;
  readonly equity: EquityStore;
  /** True inside `inBulk`, where nothing has to outlive a crash. */
  #bulk = false;
  readonly #stores = new Map<unknown, Store>();
  readonly #transaction: { immediate(work: () => unknown): unknown };
  readonly #inode: number | undefined;
  readonly path: string;

  constructor(path: string = IN_MEMORY) {
    this.path = path;
    this.db = openDatabase(path);
    this.#inode = this.db.memory ? undefined : inodeOf(path);
    this.state = new StateStore(this.db);
    this.candles = new CandleStore(this.db);
    this.decisions = new DecisionStore(this.db);
    this.orders = new OrderStore(this.db);
    this.trades = new TradeStore(this.db);
    this.reviews = new ReviewStore(this.db);
    this.equity = new EquityStore(this.db);
    this.#transaction = this.db.transaction((work: () => unknown) => work());
  }

  /** The tables of a part that not every command loads: `journal.store(Outbox)`. */
  store<T extends Store>(Kind: new (db: Db) => T): T {
    if (!this.#stores.has(Kind)) this.#stores.set(Kind, new Kind(this.db));
    return this.#stores.get(Kind) as T;
  }

  /** SQLite goes on writing to a file that was deleted or replaced, where nobody will read it again. */
  assertInPlace(): void {
    if (this.#inode === undefined || this.#bulk || inodeOf(this.path) === this.#inode) return;
    throw new Error(`${this.path} was deleted or replaced while in use`);
  }

  /** Waiting for another process's lock holds up the whole thread, which a stop or an exit cannot afford for long. */
  waitForLocks(waitMs = LOCK_WAIT_MS): void {
    this.db.pragma(`busy_timeout = ${waitMs}`);
  }

  /** All of `work` is stored, or none of it. */
  transaction<T>(work: () => T): T {
    return this.#bulk ? work() : (this.#transaction.immediate(work) as T);
  }

  /** A transaction that is on the disk when this returns, so that it outlives a power cut too. */
  durably(work: () => void): void {
    if (this.#bulk) {
      work();
      return;
    }
    this.db.pragma('synchronous = FULL');
    try {
      this.transaction(work);
    } finally {
      this.db.pragma('synchronous = NORMAL');
    }
  }

  /** Runs a whole replay in one transaction. That is far faster, and an unfinished replay's journal is of no use. */
  async inBulk<T>(work: () => Promise<T>): Promise<T> {
    this.db.exec('BEGIN');
    this.#bulk = true;
    const result = await work();
    this.#bulk = false;
    this.db.exec('COMMIT');
    return result;
  }

  /** The settings it last ran under; undefined until a loop has started on it. */
  setup(): Setup | undefined {
    const stored = this.state.get(SETUP);
    if (!stored) return undefined;
    // Settings that were stored before a key existed have that key's default.
    const { sides = 'both', blackouts = [] } = stored.limits;
    const playbook = { ...stored.playbook, params: completeBounds(stored.playbook.params) };
    return { ...stored, limits: { ...stored.limits, sides, blackouts }, playbook };
  }

  /** A journal belongs to one mode, venue and symbol: paper profits must never count toward real ones. */
  assertBelongsTo(wanted: Pick<Setup, 'mode' | 'venue' | 'symbol'>): void {
    const label = ({ mode, venue, symbol }: typeof wanted) => `${mode} on ${venue} ${symbol}`;
    const owner = this.setup();
    if (!owner || label(owner) === label(wanted)) return;
    throw new InputError(
      `${this.path} belongs to ${label(owner)}, not ${label(wanted)}. Give this bot its own data_dir.`,
    );
  }

  claim(setup: Setup): void {
    this.assertBelongsTo(setup);
    // A restart with the same settings writes nothing here, so that it works on a full disk.
    if (JSON.stringify(setup) === JSON.stringify(this.setup())) return;
    this.transaction(() => {
      const before = this.setup()?.capital ?? setup.capital;
      if (before !== setup.capital) this.#changeCapital(before, setup.capital);
      this.state.set(SETUP, setup);
    });
  }

  /** A new capital must not show as a gain or a loss, in the account or in the history of its equity. */
  #changeCapital(from: number, to: number): void {
    const account = this.state.get(ACCOUNT);
    if (account && changeCapital(account, from, to)) this.equity.scale(to / from);
    else this.equity.shift(to - from);
    if (account) this.state.set(ACCOUNT, account);
  }

  close(): void {
    this.db.close();
  }
}
