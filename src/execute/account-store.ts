import { ACCOUNT, type Account, freshAccount, ownEquity } from '../domain/account.ts';
import type { Candle } from '../domain/candles.ts';
import type { Decision } from '../domain/decision.ts';
import type { Alerts, Emit, LoopEvent } from '../domain/events.ts';
import { isFinal, type Order } from '../domain/order.ts';
import type { Clock } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import type { Trade } from '../domain/trade.ts';
import { isPassing } from '../journal/database.ts';
import type { Journal } from '../journal/journal.ts';
import { messageOf } from '../lib/errors.ts';

export interface AccountStoreParts {
  journal: Journal;
  setup: Pick<Setup, 'capital' | 'timeframeMs'>;
  emit: Emit;
  alerts: Alerts;
  clock: Clock;
}

/**
 * Holds the account in memory and writes it to the journal. Changes gather here, and `save` stores them in one
 * transaction. If the disk is full they wait, so stops and exits go on working while new risk, which must be stored
 * first, cannot be taken. After a crash the journal holds an earlier whole state, and the venue tells the rest.
 *
 * Everything that the loop records passes through this class, so a replay can plug in a subclass that records less.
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
  readonly #alerts: Alerts;
  readonly #setup: AccountStoreParts['setup'];

  constructor({ journal, setup, emit, alerts, clock }: AccountStoreParts) {
    this.journal = journal;
    this.#setup = setup;
    this.#emit = emit;
    this.#alerts = alerts;
    this.account = journal.state.get(ACCOUNT) ?? freshAccount(clock.now());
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
    this.#alerts.raise('journal', messageOf(error));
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

  recordCandle(candle: Candle): void {
    this.write(() => this.journal.candles.add(this.#setup.timeframeMs, candle));
  }

  recordEquity(time: number, price: number): void {
    const equity = ownEquity({ ...this.account, price }, this.#setup.capital);
    this.write(() => this.journal.equity.add({ time, equity, price }));
  }

  /** Records a decision that sends an order. It is saved with that order's intent. */
  recordDecision(decision: Decision): void {
    this.write(() => this.journal.decisions.add(decision, this.#setup.timeframeMs));
  }

  /** Records, announces and saves a decision that sends no order. */
  recordInaction(decision: Decision): void {
    this.recordDecision(decision);
    this.tell({ type: 'decision', decision, order: null });
    this.save();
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
    this.#alerts.clear('journal');
    return true;
  }

  #store(): void {
    for (const trade of this.#trades.values()) this.journal.trades.save(trade);
    for (const order of this.#orders) this.storeOrder(order);
    for (const write of this.#writes) write();
    this.storeAccount();
  }

  protected storeOrder(order: Order): void {
    this.journal.orders.save(order);
  }

  protected storeAccount(): void {
    this.journal.state.set(ACCOUNT, this.account);
  }
}
