import { type Broker, ExitBlocked, VenueError } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting } from '../domain/order.ts';
import type { Params } from '../domain/parameters.ts';
import type { Clock } from '../domain/ports.ts';
import { exitSide } from '../domain/position.ts';
import type { Setup } from '../domain/setup.ts';
import { crosses, stopPriceAt } from '../domain/stops.ts';
import { type ExitReason, isExitCommand } from '../domain/trade.ts';
import { roundFloatError } from '../lib/numbers.ts';
import { MINUTE_MS, SECOND_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';
import { Bookkeeper } from './bookkeeper.ts';
import { type AtRisk, atRisk, ownOnVenue } from './exposure.ts';
import { OrderManager } from './order-manager.ts';
import { Reconciler } from './reconcile.ts';
import { StopManager } from './stop-manager.ts';
import { StrayStops } from './stray-stops.ts';

/**
 * The venue nets positions, so an exit sent after the stop has fired could close the owner's manual position. While the
 * owner holds one, a crossed stop gets this long to fire by itself.
 */
const STOP_HEAD_START_MS = 10 * SECOND_MS;
/** If the venue was last reconciled longer ago than this, the stop may have fired and the owner traded since. */
const FRESH_READ_MS = MINUTE_MS;
/** No venue accepts a stop that the price has passed. While the exit is delayed, a stop rests this far away instead. */
const FALLBACK_STOP_PCT = 0.5;
const MAX_EXITS_IN_A_ROW = 3;
/** Each exit sent while the venue cannot be read must be looked up later, so their number is limited. */
const MAX_EXITS_IN_DOUBT = 5;

export interface ExecutionEngineParts {
  store: AccountStore;
  broker: Broker;
  setup: Setup;
  clock: Clock;
  alerts: Alerts;
  params(): Params;
}

/** Reconciles with the venue, and sends the orders that leave the position either covered by one stop or closed. */
export class ExecutionEngine {
  readonly orderManager: OrderManager;
  readonly reconciler: Reconciler;
  readonly #strays: StrayStops;
  readonly #stopManager: StopManager;
  #error: VenueError | null = null;
  /** The size of the last exit in this call of `settle`, which does not try the same exit twice. */
  #triedQuantity = 0;
  readonly #parts: ExecutionEngineParts;

  constructor(parts: ExecutionEngineParts) {
    this.#parts = parts;
    const { store, broker, clock, alerts } = parts;
    this.orderManager = new OrderManager(store, broker, clock);
    const bookkeeper = new Bookkeeper(store, parts.setup, parts.params);
    this.reconciler = new Reconciler(store, bookkeeper, this.orderManager, broker, clock, alerts);
    this.#strays = new StrayStops(store, this.orderManager, broker, clock, alerts);
    this.#stopManager = new StopManager(store, this.orderManager, this.#strays, broker, alerts);
  }

  wantExit(reason: ExitReason): void {
    const { account } = this.#parts.store;
    account.exitWanted ??= { reason, since: this.#parts.clock.now() };
    // Any other exit ends with its trade. A person's command stands until the venue has been read flat.
    if (isExitCommand(reason) && account.exitWanted.reason !== 'flatten') account.exitWanted.reason = reason;
  }

  /** Places the stop for an entry that was just sent, with no read in between. The next `settle` corrects its size. */
  async protectEntry(): Promise<void> {
    const risk = atRisk(this.#parts.store.account, null, this.#parts.params(), true);
    if (risk) await this.#stopManager.place(risk);
  }

  /** True if size may be on the venue with no confirmed stop, or an exit is still owed. */
  exposed(): boolean {
    const { account } = this.#parts.store;
    const risk = atRisk(account, null, this.#parts.params(), true);
    return risk !== null && (account.exitWanted !== null || !this.#stopManager.covering(risk));
  }

  /** True if the venue's last answer listed a stop of the bot's that should not be there. */
  straysRest(): boolean {
    const { venue } = this.reconciler;
    return venue !== null && this.#strays.listed(venue).length > 0;
  }

  /** True if every order's outcome is known, the venue matches the account, and a position has exactly one stop. */
  settled(): boolean {
    const { orders, position, exitWanted } = this.#parts.store.account;
    const stops = orders.filter(isResting);
    const guarded = stops.length === (position ? 1 : 0) && stops.every(({ status }) => status === 'working');
    return this.reconciler.agreed && guarded && !exitWanted;
  }

  /**
   * Reconciles, exits and places the stop. A step that the venue fails does not skip the next. Returns the first error.
   */
  async settle(): Promise<VenueError | null> {
    this.#error = null;
    this.#triedQuantity = 0;
    if (this.#mayExitUnread()) await this.#exit();
    await this.#reconcile();
    if (this.#mayBeOutdated()) {
      // The resting stop is too small for an add that a crash cut off, and one more stop can only reduce risk.
      if (this.#parts.store.account.orders.some(({ role }) => role === 'entry')) await this.protectEntry();
      return this.#error;
    }
    await this.#close();
    const refused = await this.#protect(this.#atRisk(true));
    const closed = await this.#close();
    const left = this.#atRisk();
    if (closed && !left) await this.#protect(null);
    else if (left && refused === left.stopReason) await this.#protect(this.#fallbackStop(left));
    if (!this.#parts.store.account.exitWanted) this.#parts.alerts.clear('exit_blocked');
    return this.#error;
  }

  /**
   * An account restored from a backup must not close a later trade or move its stop, so nothing is sent until it has
   * caught up. The stop on the venue protects the position meanwhile.
   */
  #mayBeOutdated(): boolean {
    const { exitWanted, orders } = this.#parts.store.account;
    const { current, showsClosed, hasRead } = this.reconciler;
    if (current || showsClosed || isExitCommand(exitWanted?.reason)) return false;
    // An account that is still not current after a read has seen a stop of the bot's that it does not know.
    return hasRead || orders.some(({ role, status }) => role === 'stop' && status === 'working');
  }

  /** An exit is sent before any read, unless the stop may have fired so that what is held is the owner's. */
  #mayExitUnread(): boolean {
    const { exitWanted, foreignSize, orders } = this.#parts.store.account;
    const { ledgerChanged, agreedAt } = this.reconciler;
    if (!exitWanted || foreignSize !== 0 || ledgerChanged || this.#stopCrossed()) return false;
    return this.#parts.clock.now() - agreedAt < FRESH_READ_MS && !orders.some(({ role }) => role === 'exit');
  }

  #stopCrossed(): boolean {
    const { orders, price } = this.#parts.store.account;
    return orders.some(
      (stop) => isResting(stop) && crosses(stop.side === 'sell' ? 'long' : 'short', stop.price, price),
    );
  }

  #fallbackStop(risk: AtRisk): AtRisk {
    return { ...risk, stopPrice: stopPriceAt(risk.side, this.#parts.store.account.price, FALLBACK_STOP_PCT) };
  }

  /** Sends exits for as long as each leaves a different size, as a partial fill does. True if any was sent. */
  async #close(): Promise<boolean> {
    let sent = 0;
    while (sent < MAX_EXITS_IN_A_ROW && this.#parts.store.account.exitWanted && (await this.#exit())) {
      sent++;
      await this.#reconcile();
    }
    return sent > 0;
  }

  #atRisk(assumeFilled = false): AtRisk | null {
    const { venue, showsClosed } = this.reconciler;
    return showsClosed ? null : atRisk(this.#parts.store.account, venue, this.#parts.params(), assumeFilled);
  }

  async #reconcile(): Promise<void> {
    const { account } = this.#parts.store;
    await this.reconciler.run().catch(this.#note);
    const { venue, agreed } = this.reconciler;
    if (venue) this.#strays.watch(venue);
    const holding = account.position || account.orders.some(({ role }) => role === 'entry');
    if (!holding && (agreed || !isExitCommand(account.exitWanted?.reason))) account.exitWanted = null;
  }

  /** Returns why the position must be closed, if its stop was refused. */
  async #protect(risk: AtRisk | null): Promise<ExitReason | null> {
    const reason = await this.#stopManager.run(risk, this.reconciler.venue).catch(this.#note);
    if (reason) this.wantExit(reason);
    return reason;
  }

  /** True if an exit was sent. */
  async #exit(): Promise<boolean> {
    const { exitWanted, price } = this.#parts.store.account;
    const risk = exitWanted && this.#atRisk();
    const quantity = risk ? this.#exitQuantity(risk, exitWanted.since) : 0;
    if (!risk || quantity <= 0 || quantity === this.#triedQuantity) return false;
    this.#triedQuantity = quantity;
    const { error } = await this.orderManager.submit({
      role: 'exit',
      side: exitSide(risk.side),
      quantity,
      price,
      exitReason: exitWanted.reason,
    });
    if (error instanceof ExitBlocked) this.#reportBlock(error);
    else this.#error ??= error;
    return true;
  }

  /** The alert is sent again if another order takes the place of the one that it named. */
  #reportBlock({ orders, message }: ExitBlocked): void {
    const { alerts } = this.#parts;
    const named = alerts.active().exit_blocked ?? '';
    if (orders.some(({ venueId }) => !named.includes(venueId))) alerts.renew('exit_blocked', message);
  }

  #exitQuantity(risk: AtRisk, wantedAt: number): number {
    const { account } = this.#parts.store;
    const { venue } = this.reconciler;
    const exits = account.orders.filter(({ role }) => role === 'exit');
    if (exits.some(({ status }) => status === 'working') || (!venue && exits.length >= MAX_EXITS_IN_DOUBT)) return 0;
    const remaining = roundFloatError(
      exits.reduce((left, exit) => left - Math.max(0, exit.filled - exit.booked), risk.quantity),
    );
    const shown = venue ? ownOnVenue(account, venue, risk.side) : 0;
    // If the owner holds nothing, a reduce-only order does no harm, even after one of unknown outcome. OKX refuses one
    // that is larger than the position, so a smaller size on the venue is used before its fill is booked.
    if (account.foreignSize === 0) return shown > 0 ? Math.min(remaining, shown) : remaining;

    if (this.#stopCrossed() && this.#parts.clock.now() - wantedAt < STOP_HEAD_START_MS) return 0;
    return this.reconciler.agreed ? Math.min(remaining, shown) : 0;
  }

  readonly #note = (error: unknown): null => {
    if (!(error instanceof VenueError)) throw error;
    this.#error ??= error;
    return null;
  };
}
