import { InputError } from '../lib/errors.ts';
import type { Setup } from '../loop/setup.ts';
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
  bulk = false;
  readonly #stores = new Map<unknown, Store>();
  readonly #transaction: { immediate(work: () => unknown): unknown };
  readonly path: string;

  constructor(path: string = IN_MEMORY) {
    this.path = path;
    this.db = openDatabase(path);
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

  /** All of `work` is stored, or none of it. */
  transaction<T>(work: () => T): T {
    return this.bulk ? work() : (this.#transaction.immediate(work) as T);
  }

  /** A transaction that is on the disk when this returns, so that it outlives a power cut too. */
  durably(work: () => void): void {
    if (this.bulk) {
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

  /** One transaction around a whole replay, which has no use for half a journal and is far faster this way. */
  async inBulk<T>(work: () => Promise<T>): Promise<T> {
    this.db.exec('BEGIN');
    this.bulk = true;
    const result = await work();
    this.bulk = false;
    this.db.exec('COMMIT');
    return result;
  }

  /** The settings it last ran under; undefined until a loop has started on it. */
  setup(): Setup | undefined {
    return this.state.get(SETUP);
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
      // Equity is capital plus profit, so a new capital must not show in its history as a gain or a loss.
      const added = setup.capital - (this.setup()?.capital ?? setup.capital);
      if (added) this.equity.shift(added);
      this.state.set(SETUP, setup);
    });
  }

  close(): void {
    this.db.close();
  }
}
