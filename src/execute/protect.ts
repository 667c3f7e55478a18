import type { Troubles } from '../loop/events.ts';
import type { Books } from './books.ts';
import type { Book, Broker, VenueError } from './broker.ts';
import { type AtRisk, ownOnVenue } from './exposure.ts';
import type { Intents } from './intents.ts';
import { isResting, type Order } from './order.ts';
import { exitSide } from './position.ts';
import { onStep, tighter } from './stops.ts';
import type { ExitReason } from './trade.ts';

/** How many times in a row a first stop may fail to go through, on a venue that otherwise answers. */
const MAX_FAILED_PLACEMENTS = 3;

/** Keeps exactly one reduce-only stop resting on the venue, at the position's size and level. */
export class Protector {
  #failures = 0;
  readonly #books: Books;
  readonly #intents: Intents;
  readonly #broker: Broker;
  readonly #troubles: Troubles;

  constructor(books: Books, intents: Intents, broker: Broker, troubles: Troubles) {
    this.#books = books;
    this.#intents = intents;
    this.#broker = broker;
    this.#troubles = troubles;
  }

  /** Returns a reason if the position has to be closed instead. A new stop rests before the old one is cancelled. */
  async run(risk: AtRisk | null, book: Book | null): Promise<ExitReason | null> {
    if (!risk) {
      this.#succeeded();
      // Size that the books cannot explain yet may be ours, and a stray may be all that protects it.
      await this.#cancelAllBut(null, book?.position === this.#books.account.foreignSize ? book : null);
      return null;
    }
    if (this.#closing(risk, book)) return null;

    const { stop, error } = await this.#place(risk);
    if (error) return this.#failed(error, risk, book);
    this.#succeeded();
    const { position } = this.#books.account;
    if (position) {
      position.stopPrice = tighter(position.side, position.stopPrice, stop.price);
      if (stop.tradeId === null) this.#books.orderChanged(stop, { tradeId: position.tradeId });
    }
    await this.#cancelAllBut(stop, book);
    return null;
  }

  /** The position is gone from the venue for a reason we know, and only its fills are still to come. */
  #closing(risk: AtRisk, book: Book | null): boolean {
    const { account } = this.#books;
    const closed = account.orders.some((order) => order.role !== 'entry' && order.filled > order.booked);
    return closed && book !== null && ownOnVenue(account, book, risk.side) <= 0;
  }

  async #place(risk: AtRisk): Promise<{ stop: Order; error: VenueError | null }> {
    const side = exitSide(risk.side);
    const { quantity } = risk;
    const resting = this.#books.account.orders.filter((order) => isResting(order) && order.side === side);
    const level = onStep(risk.side, risk.stopPrice, this.#broker.contract.priceStep);

    const sized = resting.filter((stop) => stop.quantity === quantity);
    const tightEnough = sized.findLast((stop) => tighter(risk.side, stop.price, level) === stop.price);
    if (tightEnough?.status === 'working') return { stop: tightEnough, error: null };
    // One that is in doubt is settled first, so that a flaky venue cannot make them pile up.
    const doubtful = tightEnough ?? sized.findLast((stop) => stop.status === 'unknown');
    if (doubtful) return { stop: doubtful, error: await this.#intents.resendStop(doubtful) };

    const { order, error } = await this.#intents.submit({
      role: 'stop',
      side,
      quantity,
      price: level,
      exitReason: risk.stopReason,
    });
    return { stop: order, error };
  }

  #failed(error: VenueError, risk: AtRisk, book: Book | null): ExitReason | null {
    if (error.kind === 'would_trigger') return risk.stopReason;
    const { account } = this.#books;
    if (!book || ownOnVenue(account, book, risk.side) <= 0) return null;
    if (error.kind !== 'rejected' && ++this.#failures < MAX_FAILED_PLACEMENTS) return null;

    this.#troubles.raise('stop_failed', error.message);
    // An older stop that covers the whole size still protects, and the guard watches the tighter level itself.
    const covered = account.orders.some(
      (order) => order.role === 'stop' && order.status === 'working' && order.quantity >= risk.quantity,
    );
    return covered ? null : 'unprotected';
  }

  #succeeded(): void {
    this.#failures = 0;
    this.#troubles.clear('stop_failed');
  }

  async #cancelAllBut(keep: Order | null, book: Book | null): Promise<void> {
    const { orders } = this.#books.account;
    const tracked = (id: string) =>
      orders.some((order) => order.clientId === id && (isResting(order) || order.role !== 'stop'));
    // A stray is a stop of ours that reached the venue after we had given it up.
    const strays = book?.restingIds.filter((id) => this.#intents.isOurs(id) && !tracked(id)) ?? [];
    for (const order of orders) if (isResting(order) && order !== keep) await this.#intents.cancelStop(order);
    for (const id of strays) await this.#broker.cancelStop(id);
  }
}
