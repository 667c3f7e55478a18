import type { Broker, VenueError, VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import { exitSide, signOf } from '../domain/position.ts';
import { onStep, tighter } from '../domain/stops.ts';
import type { ExitReason } from '../domain/trade.ts';
import type { AccountStore } from './account-store.ts';
import { type AtRisk, ownOnVenue } from './exposure.ts';
import type { OrderManager } from './order-manager.ts';
import type { StrayStops } from './stray-stops.ts';

/** After this many failed placements in a row, on a venue that otherwise answers, an uncovered position is closed. */
const MAX_FAILED_PLACEMENTS = 3;
/** While this many old stops cannot be cancelled, the resting stop is not moved, since each move would add another. */
const MAX_STRAYS = 3;

/** Keeps exactly one reduce-only stop resting on the venue, at the position's size and level. */
export class StopManager {
  #failures = 0;
  #tookOver = false;
  readonly #store: AccountStore;
  readonly #orderManager: OrderManager;
  readonly #strays: StrayStops;
  readonly #broker: Broker;
  readonly #alerts: Alerts;

  constructor(store: AccountStore, orderManager: OrderManager, strays: StrayStops, broker: Broker, alerts: Alerts) {
    this.#store = store;
    this.#orderManager = orderManager;
    this.#strays = strays;
    this.#broker = broker;
    this.#alerts = alerts;
  }

  /**
   * Places the stop that is due, and only then cancels the others. Returns an exit reason if the position has to be
   * closed instead.
   */
  async run(risk: AtRisk | null, venue: VenueState | null): Promise<ExitReason | null> {
    const { account } = this.#store;
    if (!risk) {
      this.#succeeded();
      // Unexplained size on the venue may be the bot's, and a stray stop may be all that protects it.
      await this.#strays.cancelAllBut(null, venue?.position === account.foreignSize ? venue : null);
      return null;
    }
    if (this.#isClosed(risk, venue)) return null;
    if (venue) this.#strays.adopt(risk, venue);

    const kept = this.#strays.lingering >= MAX_STRAYS && this.covering(risk);
    if (kept) {
      this.#succeeded();
      // This throws for as long as the venue denies a cancellation.
      await this.#strays.cancelAllBut(kept, venue);
    }
    let { stop, error } = await this.place(risk);
    if (error?.kind === 'rejected' && venue && ownOnVenue(account, venue, risk.side) > 0)
      ({ stop, error } = await this.#moveOld(risk, { stop, error }));
    if (error) return this.#failed(error, risk, venue);
    this.#succeeded();
    if (venue) stop = await this.#takeOver(stop, risk, venue);
    const { position } = account;
    if (position) {
      position.stopPrice = tighter(position.side, position.stopPrice, stop.price);
      if (stop.tradeId !== position.tradeId) this.#store.orderChanged(stop, { tradeId: position.tradeId });
    }
    // OKX refuses a stop that fires for more than is held, so the old stop stays until the venue has shown an entry's
    // size.
    if (venue || !account.orders.some(({ role }) => role === 'entry')) await this.#strays.cancelAllBut(stop, venue);
    return null;
  }

  /** Returns the tightest stop that the venue has confirmed and that covers the whole size. */
  covering(risk: AtRisk): Order | undefined {
    return this.#working(risk).findLast(({ quantity }) => quantity >= risk.quantity);
  }

  /** Places a stop of the right size and level, unless one rests already. It reads nothing and cancels nothing. */
  async place(risk: AtRisk): Promise<Placement> {
    const tightest = this.#dueLevel(risk);
    const sized = this.#resting(risk).filter((stop) => stop.quantity === risk.quantity);
    const level = this.#onStep(risk, tightest);
    const tightEnough = sized.findLast(({ price }) => price === level || tighter(risk.side, price, tightest) === price);
    if (tightEnough?.status === 'working') return { stop: tightEnough, error: null };
    // A stop of unknown outcome is resent before a new one is made, so that an unreliable venue cannot pile them up.
    const unconfirmed = tightEnough ?? sized.findLast((stop) => stop.status === 'unknown');
    if (unconfirmed) {
      const error = await this.#orderManager.resendStop(unconfirmed);
      if (error || tightEnough) return { stop: unconfirmed, error };
    }
    return this.#submit(risk, level);
  }

  /**
   * Replaces, once after a start, the stop that an earlier process placed. If that process is still running, each then
   * sees an order of the other's, and both alert without waiting for a trade.
   */
  async #takeOver(stop: Order, risk: AtRisk, venue: VenueState): Promise<Order> {
    const quiet = venue.orders.length === 1 && !this.#store.account.exitWanted && !this.#broker.simulation;
    if (this.#tookOver || !quiet || this.#orderManager.isFromThisProcess(stop.clientId)) return stop;
    this.#tookOver = true;
    const placed = await this.#submit(risk, stop.price);
    // If the new stop may be resting, neither is cancelled until the venue has shown which is.
    if (placed.error?.kind === 'unknown') throw placed.error;
    return placed.error ? stop : placed.stop;
  }

  async #submit({ side, quantity, stopReason }: AtRisk, price: number): Promise<Placement> {
    const intent = { role: 'stop', side: exitSide(side), quantity, price, exitReason: stopReason } as const;
    const { order, error } = await this.#orderManager.submit(intent);
    return { stop: order, error };
  }

  /** The venue has refused a second stop, so the loosest is amended or, where that cannot be done, replaced. */
  async #moveOld(risk: AtRisk, refused: Placement): Promise<Placement> {
    const [old] = this.#working(risk);
    if (!old) return refused;
    const price = this.#onStep(risk, tighter(risk.side, this.#dueLevel(risk), refused.stop.price));
    if (this.#broker.amendStop) {
      const changes = { price, quantity: risk.quantity, exitReason: risk.stopReason };
      return { stop: old, error: await this.#orderManager.amendStop(old, changes) };
    }
    // A cancellation of unknown outcome may have left no stop at all, so the new one follows it too.
    const failure = await this.#orderManager.cancelStop(old);
    if (failure && failure.kind !== 'unknown') return refused;
    if (failure) this.#store.orderChanged(old, { status: 'unknown' });
    const replaced = await this.#submit(risk, price);
    if (replaced.error && replaced.error.kind !== 'would_trigger') await this.#submit(risk, old.price);
    return replaced;
  }

  /**
   * A restored backup can hold the stop of a trade that has since closed, and its level must not carry over. A stop that
   * really rests does carry over, as when an add lands just after its position was closed.
   */
  #isLeftover({ status, tradeId, createdAt }: Order): boolean {
    const { position } = this.#store.account;
    if (status === 'working') return false;
    if (tradeId !== null) return tradeId !== position?.tradeId;
    return position !== null && createdAt < position.openedAt - 2 * this.#broker.doubtMs;
  }

  #onStep({ side }: AtRisk, level: number): number {
    return onStep(side, level, this.#broker.contract.priceStep);
  }

  /** Returns the position's own level, or that of a resting stop if it is tighter. */
  #dueLevel(risk: AtRisk): number {
    return this.#resting(risk).reduce((level, stop) => tighter(risk.side, level, stop.price), risk.stopPrice);
  }

  /**
   * Returns the stops that rest on this position, or may do so, oldest first. Of two equal stops the newer is kept,
   * since a list that lags can still show the one that it replaced.
   */
  #resting({ side }: AtRisk): Order[] {
    const { orders } = this.#store.account;
    return orders
      .filter((order) => isResting(order) && order.side === exitSide(side) && !this.#isLeftover(order))
      .sort((a, b) => a.createdAt - b.createdAt);
  }

  /** Returns the position's confirmed stops, loosest first. */
  #working(risk: AtRisk): Order[] {
    const stops = this.#resting(risk).filter(({ status }) => status === 'working');
    return stops.sort((a, b) => signOf(risk.side) * (a.price - b.price));
  }

  /** Whether an exit or a stop has closed the position on the venue, and only its fills are still to be booked. */
  #isClosed(risk: AtRisk, venue: VenueState | null): boolean {
    const { account } = this.#store;
    const closed = account.orders.some((order) => order.role !== 'entry' && order.filled > order.booked);
    return closed && venue !== null && ownOnVenue(account, venue, risk.side) <= 0;
  }

  /** Alerts on a stop that could not be placed, and returns an exit reason if the position has to be closed. */
  #failed(error: VenueError, risk: AtRisk, venue: VenueState | null): ExitReason | null {
    if (error.kind === 'would_trigger') return risk.stopReason;
    if (venue && ownOnVenue(this.#store.account, venue, risk.side) <= 0) return null;
    // An older stop that covers the whole size still protects, and the guard watches the tighter level itself.
    const covered = this.covering(risk) !== undefined;
    const givenUp = venue !== null && (error.kind === 'rejected' || ++this.#failures >= MAX_FAILED_PLACEMENTS);
    if (givenUp || !covered) this.#alerts.raise('stop_failed', error.message);
    return givenUp && !covered ? 'unprotected' : null;
  }

  #succeeded(): void {
    this.#failures = 0;
    this.#alerts.clear('stop_failed');
  }
}

interface Placement {
  stop: Order;
  error: VenueError | null;
}
