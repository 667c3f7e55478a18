import { equityBase, ownProfit } from '../domain/account.ts';
import { activeBreaker, type Breaker, liftDrawdown, markProfit, rebase } from '../domain/breakers.ts';
import { CancelDenied, type VenueError } from '../domain/broker.ts';
import { plannedExit, stopExit } from '../domain/exits.ts';
import type { Tick } from '../domain/fills.ts';
import type { ExitCommand } from '../domain/trade.ts';
import type { AccountStore } from '../execute/account-store.ts';
import type { ExecutionEngine } from '../execute/execution-engine.ts';
import { command, controlEvents, exitAsked, readControl } from './control.ts';
import type { TradingParts } from './parts.ts';
import { OUTAGE_MS, PriceFeed } from './price-feed.ts';

/**
 * The job that runs at each price: it applies the exit rules, the breakers and a person's commands, and reconciles
 * with the venue. It never waits for the model, the news or a notifier.
 */
export class Guard {
  readonly feed: PriceFeed;
  /** Why the venue last refused an entry for a setting that a person must fix. The next entry or `resume` lifts it. */
  entryRefusal: VenueError | null = null;
  #turn: Promise<unknown> = Promise.resolve();
  #breaker: Breaker | null;
  #failingSince: number | null = null;
  readonly #parts: TradingParts;
  readonly #store: AccountStore;
  readonly #engine: ExecutionEngine;

  constructor(parts: TradingParts) {
    const { account } = parts.store;
    this.#parts = parts;
    this.#store = parts.store;
    this.#engine = parts.engine;
    this.feed = new PriceFeed(parts, this);
    this.#breaker = activeBreaker(account.breakers, account.priceAt);
  }

  /** Runs `work` after all earlier work has finished, so that only one job changes the position at a time. */
  exclusive<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Call inside `exclusive`. Returns why the price cannot be trusted, if it cannot. */
  async round(): Promise<string | null> {
    this.#obey();
    // A price is of no use before the account is known to be current.
    if (!this.#engine.reconciler.current || this.#parts.venue.canExitNow()) await this.settle();
    const priceFault = await this.feed.poll();
    const { account } = this.#store;
    const { price, priceAt } = account;
    const priced = !priceFault && this.#engine.reconciler.current;
    const entryPrice = account.position?.entryPrice;
    await this.settle();
    // An entry that was booked only now has missed this round's price, which may trail its stop or take its profit.
    const entered = account.position !== null && account.position.entryPrice !== entryPrice;
    if (entered && priced && account.priceAt === priceAt && this.see({ time: priceAt, price, swept: false }))
      await this.settle();
    return priceFault;
  }

  /** Carries out a person's command that the journal could not store. The pause is stored once that is possible. */
  obeyUnstored(name: 'pause' | ExitCommand): void {
    if (name !== 'close') this.#store.account.pauseUnstored = true;
    if (name === 'pause') return;
    this.#engine.wantExit(name);
    this.#store.tell({ type: 'control', command: name });
  }

  /**
   * Takes in one price, with no request and no write, and returns true if `settle` has something to do. A price that
   * was `missed` while the bot was not looking concerns only the stop, since no other exit rested on the venue.
   */
  see(tick: Tick, missed = false): boolean {
    const { account } = this.#store;
    const { position } = account;
    const { venue, rules } = this.#parts;
    const { time, price, swept } = tick;
    if (!this.#engine.reconciler.current) return false;
    account.price = price;
    account.priceAt = time;
    const ledgerChanged = venue.show(tick);
    if (ledgerChanged) this.#engine.reconciler.ledgerChanged = true;
    if (!position) return ledgerChanged || this.#mark();

    const stopBefore = position.stopPrice;
    const reason =
      stopExit(position, price, rules.params) ?? (missed ? null : plannedExit(position, time, price, swept, rules));
    if (reason) this.#engine.wantExit(reason);
    // Profit is marked only once a pending exit or payment is booked, which `settle` does.
    return reason !== null || ledgerChanged || position.stopPrice !== stopBefore || this.#mark();
  }

  /** Call inside `exclusive`, or where nothing else runs. */
  async settle(): Promise<void> {
    this.#report(await this.#engine.settle());
    this.#mark();
    this.#store.save();
  }

  /** Marks profit to the last price. True if a breaker tripped or lifted. */
  #mark(): boolean {
    const { account } = this.#store;
    const { breakers, priceAt } = account;
    const { capital, limits } = this.#parts.setup;
    rebase(breakers, equityBase(account, capital));
    markProfit(breakers, priceAt, ownProfit(account), breakers.base ?? capital, limits);

    const breaker = activeBreaker(breakers, priceAt);
    if (breaker === this.#breaker) return false;
    const until =
      breaker && { daily_loss: breakers.dayEndsAt, loss_streak: breakers.restUntil, drawdown: null }[breaker];
    const subject = breaker ?? this.#breaker;
    if (subject) this.#store.tell({ type: 'breaker', breaker: subject, on: breaker !== null, until });
    this.#breaker = breaker;
    return true;
  }

  #obey(): void {
    const { account } = this.#store;
    const { journal, clock } = this.#parts;
    const done = account.obeyed;
    if (account.pauseUnstored) {
      this.#store.read(() => {
        command(journal, 'pause');
        account.pauseUnstored = false;
      });
    }
    const stored = this.#store.read(() => readControl(journal, clock.now())) ?? done;
    const asked = account.pauseUnstored ? { ...stored, paused: true } : stored;
    const exit = exitAsked(done, asked);
    if (exit) this.#engine.wantExit(exit);
    if (asked.resumes > done.resumes) {
      liftDrawdown(account.breakers);
      this.entryRefusal = null;
      this.#engine.orderManager.forgetRival();
    }
    for (const event of controlEvents(done, asked)) this.#store.tell(event);
    account.obeyed = asked;
  }

  #report(error: VenueError | null): void {
    const { alerts, clock } = this.#parts;
    const { foreignSize, foreignOrders } = this.#store.account;
    if (foreignSize === 0 && foreignOrders === 0) alerts.clear('foreign_activity');
    else alerts.raise('foreign_activity', { kind: 'foreign', size: foreignSize, orders: foreignOrders });

    const { rivalOrder } = this.#engine.orderManager;
    if (rivalOrder) alerts.raise('second_daemon', { kind: 'rival_order', clientId: rivalOrder });
    else alerts.clear('second_daemon');

    if (this.entryRefusal) alerts.raise('venue_config', this.entryRefusal.message);
    if (!error) {
      this.#failingSince = null;
      alerts.clear('venue');
      if (!this.entryRefusal) alerts.clear('venue_config');
      return;
    }
    this.#failingSince ??= clock.now();
    if (error instanceof CancelDenied) return;
    if (error.kind === 'config') alerts.raise('venue_config', error.message);
    else if (clock.now() - this.#failingSince >= OUTAGE_MS) alerts.raise('venue', error.message);
  }
}
