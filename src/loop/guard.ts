import { equityBase, ownProfit } from '../domain/account.ts';
import { activeBreaker, type Breaker, liftDrawdown, markProfit, rebase } from '../domain/breakers.ts';
import { CancelDenied, type VenueError } from '../domain/broker.ts';
import type { Tick } from '../domain/fills.ts';
import { crosses, follow } from '../domain/stops.ts';
import type { AccountStore } from '../execute/account-store.ts';
import type { ExecutionEngine } from '../execute/execution-engine.ts';
import { formatNumber } from '../lib/format.ts';
import { command, readControl } from './control.ts';
import type { LoopParts } from './parts.ts';
import { OUTAGE_MS, PriceFeed } from './price-feed.ts';

/** Stops, breakers, a person's commands and reconciliation. It never waits for the model, the news or a notifier. */
export class Guard {
  readonly feed: PriceFeed;
  /** Why the venue last refused an entry for a setting that a person must fix. The next entry or `resume` lifts it. */
  entryRefusal: VenueError | null = null;
  #turn: Promise<unknown> = Promise.resolve();
  #breaker: Breaker | null;
  #failingSince: number | null = null;
  readonly #parts: LoopParts;
  readonly #books: AccountStore;
  readonly #desk: ExecutionEngine;

  constructor(parts: LoopParts, books: AccountStore, desk: ExecutionEngine) {
    this.#parts = parts;
    this.#books = books;
    this.#desk = desk;
    this.feed = new PriceFeed(parts, books.account, this);
    this.#breaker = activeBreaker(books.account.breakers, books.account.priceAt);
  }

  /** Position changes take turns. */
  exclusive<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Call inside `exclusive`. Returns why the price cannot be trusted, if it cannot. */
  async round(): Promise<string | null> {
    this.#obey();
    // A real exit needs no price, so it does not wait for one, or let that request use up a rate limit.
    // Nor is a price of any use before the books are known to be current.
    const { current } = this.#desk.reconciler;
    if (!current || (this.#books.account.exitWanted && !this.#parts.broker.simulation)) await this.settle();
    const doubt = await this.feed.poll();
    await this.settle();
    return doubt;
  }

  /** Carries out a person's command that the journal could not store. The pause is stored once that is possible. */
  obeyUnstored(name: 'pause' | 'flatten'): void {
    this.#books.account.pauseUnstored = true;
    if (name === 'pause') return;
    this.#desk.wantExit('flatten');
    this.#books.tell({ type: 'control', command: 'flatten' });
  }

  /** Takes in one price, with no request and no write. True if `settle` has something to do. */
  see(tick: Tick): boolean {
    const { account } = this.#books;
    const { position } = account;
    if (!this.#desk.reconciler.current) return false;
    account.price = tick.price;
    account.priceAt = tick.time;
    let urgent = this.#parts.broker.simulation?.mark(tick) ?? false;
    if (urgent) this.#desk.reconciler.ledgerChanged = true;

    if (position) {
      const stopBefore = position.stopPrice;
      // If the stop fills, the position never saw this price: it is neither an excursion nor a drawdown.
      if (!crosses(position.side, stopBefore, tick.price))
        follow(position, tick.price, this.#parts.learner.playbook().params);
      if (crosses(position.side, position.stopPrice, tick.price)) {
        this.#desk.wantExit(position.trailing ? 'trailing_stop' : 'hard_stop');
        return true;
      }
      urgent ||= position.stopPrice !== stopBefore;
    }
    return this.#mark() || urgent;
  }

  /** Call inside `exclusive`, or where nothing else runs. */
  async settle(): Promise<void> {
    this.#report(await this.#desk.settle());
    this.#mark();
    this.#books.save();
  }

  /** Marks profit to the last price. True if a breaker tripped or lifted. */
  #mark(): boolean {
    const { account } = this.#books;
    const { breakers, priceAt } = account;
    const { capital, limits } = this.#parts.setup;
    rebase(breakers, equityBase(account, capital));
    markProfit(breakers, priceAt, ownProfit(account), breakers.base ?? capital, limits);

    const breaker = activeBreaker(breakers, priceAt);
    if (breaker === this.#breaker) return false;
    const until =
      breaker && { daily_loss: breakers.dayEndsAt, loss_streak: breakers.restUntil, drawdown: null }[breaker];
    const subject = breaker ?? this.#breaker;
    if (subject) this.#books.tell({ type: 'breaker', breaker: subject, on: breaker !== null, until });
    this.#breaker = breaker;
    return true;
  }

  #obey(): void {
    const { account } = this.#books;
    const { journal } = this.#parts;
    const done = account.obeyed;
    if (account.pauseUnstored) {
      this.#books.read(() => {
        command(journal, 'pause');
        account.pauseUnstored = false;
      });
    }
    const stored = this.#books.read(() => readControl(journal)) ?? done;
    const asked = account.pauseUnstored ? { ...stored, paused: true } : stored;
    if (asked.flattens > done.flattens) {
      this.#desk.wantExit('flatten');
      this.#books.tell({ type: 'control', command: 'flatten' });
    }
    if (asked.resumes > done.resumes) {
      liftDrawdown(account.breakers);
      this.entryRefusal = null;
      this.#desk.intents.rivalOrder = null;
      if (!asked.paused) this.#books.tell({ type: 'control', command: 'resume' });
    }
    if (asked.paused && !done.paused && asked.flattens === done.flattens)
      this.#books.tell({ type: 'control', command: 'pause' });
    account.obeyed = asked;
  }

  #report(error: VenueError | null): void {
    const { troubles, clock } = this.#parts;
    const { foreignSize, foreignOrders } = this.#books.account;
    if (foreignSize === 0 && foreignOrders === 0) troubles.clear('foreign_activity');
    else troubles.raise('foreign_activity', `Size ${formatNumber(foreignSize)}, open orders ${foreignOrders}.`);

    const { rivalOrder } = this.#desk.intents;
    if (rivalOrder) troubles.raise('second_daemon', `It sent the order ${rivalOrder}.`);
    else troubles.clear('second_daemon');

    if (this.entryRefusal) troubles.raise('venue_config', this.entryRefusal.message);
    if (!error) {
      this.#failingSince = null;
      troubles.clear('venue');
      if (!this.entryRefusal) troubles.clear('venue_config');
      return;
    }
    this.#failingSince ??= clock.now();
    if (error instanceof CancelDenied) return;
    if (error.kind === 'config') troubles.raise('venue_config', error.message);
    else if (clock.now() - this.#failingSince >= OUTAGE_MS) troubles.raise('venue', error.message);
  }
}
