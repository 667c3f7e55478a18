import { ACCOUNT, type Account, freshAccount } from '../domain/account.ts';
import type { Alerts, Emit, LoopEvent } from '../domain/events.ts';
import { isFinal, type Order } from '../domain/order.ts';
import type { Trade } from '../domain/trade.ts';
import { isPassing } from '../journal/database.ts';
import type { Journal } from '../journal/journal.ts';
import { messageOf } from '../lib/errors.ts';

/**
 * The account in memory, and the way it reaches the journal: changes gather here, and `save` stores them in one
 * transaction. If the disk is full they wait, so stops and exits go on working while new risk, which must be stored
 * first, cannot be taken. After a crash the journal holds an earlier whole state, and the venue tells the rest.
 */
export class AccountStore {
  readonly account: Account;
  /** The open trade. */
  trade: Trade | null;

  readonly #orders = new Set<Order>();
  readonly #trades = new Map<number, Trade>();
  #writes: (() => void)[] = [];
  #events: LoopEvent[] = [];
  /** True while the journal cannot be relied on. */
  failing = false;
  /** Why the journal is taken to be damaged. Only a restart forgets this, since a write that succeeds proves nothing. */
  #damage: string | null = null;
  #nextTradeId: number;
  readonly journal: Journal;
  readonly #emit: Emit;
  readonly #troubles: Alerts;
  readonly #lean;

  constructor(journal: Journal, emit: Emit, troubles: Alerts, now: number, lean = false) {
    this.journal = journal;
    this.#emit = emit;
    this.#troubles = troubles;
    this.#lean = lean;
    this.account = journal.state.get(ACCOUNT) ?? freshAccount(now);
    this.trade = this.account.position && journal.trades.get(this.account.position.tradeId);
    this.#nextTradeId = journal.trades.nextId();
  }

  orderChanged(order: Order, changes: Partial<Order>): void {
    this.#orders.add(Object.assign(order, changes));
    if (isFinal(order)) {
      this.account.orders = this.account.orders.filter((other) => other !== order);
    }
  }

  tradeChanged(trade: Trade): void {
    this.#trades.set(trade.id, trade);
  }

  nextTradeId(): number {
    return this.#nextTradeId++;
  }

  /** Reads from the journal. If that fails, new risk is blocked and the caller goes on without the answer. */
  read<T>(fromJournal: () => T): T | undefined {
    try {
      return fromJournal();
    } catch (error) {
      this.fail(error);
      return undefined;
    }
  }

  /** Reports an error of the journal's. A full disk or a lock can pass, and anything else is damage. */
  fail(error: unknown): void {
    if (!isPassing(error)) this.#damage ??= messageOf(error);
    this.failing = true;
    this.journal.waitForLocks(0);
    this.#troubles.raise('journal', messageOf(error));
  }

  /** The last trade opened before `time`, saved or not. */
  tradeBefore(time: number): Trade | null {
    const unsaved = [this.trade, ...this.#trades.values()].filter((trade) => trade !== null);
    const known = [...unsaved, this.read(() => this.journal.trades.openedBefore(time)) ?? null];
    return known.reduce(
      (best, trade) => (trade && trade.openedAt < time && trade.id > (best?.id ?? 0) ? trade : best),
      null,
    );
  }

  write(toJournal: () => void): void {
    this.#writes.push(toJournal);
  }

  tell(event: LoopEvent): void {
    this.#events.push(event);
  }

  /** False if the journal could not be written, or is damaged. An order's intent is saved `durably`, to outlive a power cut. */
  save(how: 'durably' | 'transaction' = 'transaction'): boolean {
    const events = this.#events;
    this.#events = [];
    const announce = () => {
      for (const event of events) this.#emit(event);
    };
    try {
      this.journal.assertInPlace();
      this.journal[how](() => {
        this.#store();
        // Inside the transaction, so that a trade and the message about it are stored together.
        if (!this.failing) announce();
      });
    } catch (error) {
      // A full disk shows only at the commit, which takes the messages with it.
      this.fail(error);
      announce();
      return false;
    }
    if (this.failing) announce();
    this.#trades.clear();
    this.#orders.clear();
    this.#writes = [];
    if (this.#damage !== null) return false;
    if (this.failing) this.journal.waitForLocks();
    this.failing = false;
    this.#troubles.clear('journal');
    return true;
  }

  /** A replay is never resumed, so it skips what only a restart would need, and stores the account itself at its end. */
  #store(): void {
    const { journal, account } = this;
    const interim = journal.bulk && account.position !== null;
    for (const trade of this.#trades.values()) journal.trades.save(trade);
    for (const order of this.#orders) {
      // A review finds its decisions through the entry orders, so even a lean journal keeps those.
      const wanted = this.#lean ? order.role === 'entry' && isFinal(order) : !interim || isFinal(order);
      if (wanted) journal.orders.save(order);
    }
    for (const write of this.#writes) write();
    if (!journal.bulk) journal.state.set(ACCOUNT, account);
  }
}
