import type { Broker, VenueError, VenueState } from '../domain/broker.ts';
import type { Alerts } from '../domain/events.ts';
import { isResting, type Order } from '../domain/order.ts';
import { exitSide } from '../domain/position.ts';
import { onStep, tighter } from '../domain/stops.ts';
import type { ExitReason } from '../domain/trade.ts';
import type { AccountStore } from './account-store.ts';
import { type AtRisk, ownOnVenue } from './exposure.ts';
import type { OrderManager } from './order-manager.ts';
import type { Strays } from './strays.ts';

/** How many times in a row a first stop may fail to go through, on a venue that otherwise answers. */
const MAX_FAILED_PLACEMENTS = 3;
/** While this many old stops cannot be cancelled, the resting stop is not moved, since each move would add another. */
const MAX_STRAYS = 3;

/** Keeps exactly one reduce-only stop resting on the venue, at the position's size and level. */
export class StopManager {
  #failures = 0;
  readonly #books: AccountStore;
  readonly #intents: OrderManager;
  readonly #strays: Strays;
  readonly #broker: Broker;
  readonly #troubles: Alerts;

  constructor(books: AccountStore, intents: OrderManager, strays: Strays, broker: Broker, troubles: Alerts) {
    this.#books = books;
    this.#intents = intents;
    this.#strays = strays;
    this.#broker = broker;
    this.#troubles = troubles;
  }

  /** Returns a reason if the position has to be closed instead. A new stop rests before the old one is cancelled. */
  async run(risk: AtRisk | null, book: VenueState | null): Promise<ExitReason | null> {
    const { account } = this.#books;
    if (!risk) {
      this.#succeeded();
      // Size that the books cannot explain yet may be ours, and a stray may be all that protects it.
      await this.#strays.cancelAllBut(null, book?.position === account.foreignSize ? book : null);
      return null;
    }
    if (this.#closing(risk, book)) return null;
    if (book) this.#strays.adopt(risk, book);

    const held = this.#strays.lingering >= MAX_STRAYS ? this.covering(risk) : undefined;
    let { stop, error } = held ? { stop: held, error: null } : await this.place(risk);
    if (error?.kind === 'rejected' && book && ownOnVenue(account, book, risk.side) > 0)
      ({ stop, error } = await this.#moveOld(risk, { stop, error }));
    if (error) return this.#failed(error, risk, book);
    this.#succeeded();
    const { position } = account;
    if (position) {
      position.stopPrice = tighter(position.side, position.stopPrice, stop.price);
      if (stop.tradeId === null) this.#books.orderChanged(stop, { tradeId: position.tradeId });
    }
    // OKX refuses a stop that fires for more than is held, so the old one stays until the venue has shown the size.
    if (book || !account.orders.some(({ role }) => role === 'entry')) await this.#strays.cancelAllBut(stop, book);
    return null;
  }

  /** The newest stop that the venue has confirmed, and that covers the whole size. */
  covering({ side, quantity }: AtRisk): Order | undefined {
    return this.#working().findLast((stop) => stop.side === exitSide(side) && stop.quantity >= quantity);
  }

  /** Makes sure of a stop at the right size and level. It reads nothing and cancels nothing. */
  async place(risk: AtRisk): Promise<Placement> {
    const side = exitSide(risk.side);
    const { quantity } = risk;
    const resting = this.#books.account.orders.filter((order) => isResting(order) && order.side === side);
    const tightest = resting.reduce((level, stop) => tighter(risk.side, level, stop.price), risk.stopPrice);

    const sized = resting.filter((stop) => stop.quantity === quantity);
    const level = this.#onStep(risk, tightest);
    const tightEnough = sized.findLast(({ price }) => price === level || tighter(risk.side, price, tightest) === price);
    if (tightEnough?.status === 'working') return { stop: tightEnough, error: null };
    // One that is in doubt is settled first, so that a flaky venue cannot make them pile up.
    const doubtful = tightEnough ?? sized.findLast((stop) => stop.status === 'unknown');
    if (doubtful) {
      const error = await this.#intents.resendStop(doubtful);
      if (error || tightEnough) return { stop: doubtful, error };
    }
    return this.#submit(risk, level);
  }

  async #submit({ side, quantity, stopReason }: AtRisk, price: number): Promise<Placement> {
    const intent = { role: 'stop', side: exitSide(side), quantity, price, exitReason: stopReason } as const;
    const { order, error } = await this.#intents.submit(intent);
    return { stop: order, error };
  }

  /** The venue has refused a second stop, so the first is amended or, where that cannot be done, replaced. */
  async #moveOld(risk: AtRisk, refused: Placement): Promise<Placement> {
    const old = this.#working().findLast(({ side }) => side === exitSide(risk.side));
    if (!old) return refused;
    const price = this.#onStep(risk, tighter(risk.side, risk.stopPrice, refused.stop.price));
    if (this.#broker.amendStop) {
      const changes = { price, quantity: risk.quantity, exitReason: risk.stopReason };
      return { stop: old, error: await this.#intents.amendStop(old, changes) };
    }
    // A cancellation of unknown outcome may have left no stop at all, so the new one follows it too.
    const failure = await this.#intents.cancelStop(old);
    if (failure && failure.kind !== 'unknown') return refused;
    const replaced = await this.#submit(risk, price);
    if (replaced.error && replaced.error.kind !== 'would_trigger') await this.#submit(risk, old.price);
    return replaced;
  }

  #onStep({ side }: AtRisk, level: number): number {
    return onStep(side, level, this.#broker.contract.priceStep);
  }

  #working(): Order[] {
    return this.#books.account.orders.filter(({ role, status }) => role === 'stop' && status === 'working');
  }

  /** The position is gone from the venue for a reason we know, and only its fills are still to come. */
  #closing(risk: AtRisk, book: VenueState | null): boolean {
    const { account } = this.#books;
    const closed = account.orders.some((order) => order.role !== 'entry' && order.filled > order.booked);
    return closed && book !== null && ownOnVenue(account, book, risk.side) <= 0;
  }

  #failed(error: VenueError, risk: AtRisk, book: VenueState | null): ExitReason | null {
    if (error.kind === 'would_trigger') return risk.stopReason;
    if (book && ownOnVenue(this.#books.account, book, risk.side) <= 0) return null;
    // An older stop that covers the whole size still protects, and the guard watches the tighter level itself.
    const covered = this.covering(risk) !== undefined;
    const givenUp = book !== null && (error.kind === 'rejected' || ++this.#failures >= MAX_FAILED_PLACEMENTS);
    if (givenUp || !covered) this.#troubles.raise('stop_failed', error.message);
    return givenUp && !covered ? 'unprotected' : null;
  }

  #succeeded(): void {
    this.#failures = 0;
    this.#troubles.clear('stop_failed');
  }
}

interface Placement {
  stop: Order;
  error: VenueError | null;
}
