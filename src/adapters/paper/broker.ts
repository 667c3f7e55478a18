import {
  type Broker,
  type FundingRate,
  type LedgerEntry,
  type MarketOrder,
  type StopOrder,
  type StopStatus,
  VenueError,
} from '../../domain/broker.ts';
import {
  freeMargin,
  fundingCost,
  liquidationFill,
  marginPerCoin,
  marketFillPrice,
  stopFillPrice,
  type Tick,
  takerFee,
} from '../../domain/fills.ts';
import type { Clock } from '../../domain/ports.ts';
import { addTo, exitSide, type Holding, type OrderSide, profitAt, signOf } from '../../domain/position.ts';
import type { Setup } from '../../domain/setup.ts';
import { smallestOrder } from '../../domain/sizing.ts';
import { crosses } from '../../domain/stops.ts';
import { roundFloatError } from '../../lib/numbers.ts';
import { MINUTE_MS } from '../../lib/time.ts';

/** How many past orders and stops it remembers, and how many ledger entries beyond those that are still asked for. */
const REMEMBERED = 24;

export interface PaperState {
  position: Holding | null;
  /** Realised, after fees and funding. */
  profit: number;
  resting: StopOrder[];
  ended: (StopStatus & { id: string })[];
  orders: { id: string; venueId: string; filled: number }[];
  ledger: LedgerEntry[];
  sequence: number;
  fundedAt: number;
}

/** Where the account lives between runs. A replay needs none. */
export interface PaperStorage {
  load(): PaperState | undefined;
  save(state: PaperState): void;
}

function remember<T>(list: T[], item: T): void {
  if (list.push(item) > REMEMBERED) list.shift();
}

/** A venue of one contract, filled at the prices it is shown, with fees, slippage, funding and liquidation. */
export class PaperBroker implements Broker {
  readonly contract;
  readonly doubtMs = 0;
  readonly simulation = {
    mark: (tick: Tick) => this.#mark(tick),
    expectFunding: (rates: readonly FundingRate[]) => {
      // A venue drops a rate from "expected" a moment before it lists it as settled.
      const earlier = this.#funding.filter(
        ({ time }) => time < (rates[0]?.time ?? Number.POSITIVE_INFINITY) - MINUTE_MS,
      );
      this.#funding = [...rates.filter(({ time }) => time > this.#time).reverse(), ...earlier];
    },
  };

  readonly #state: PaperState;
  #price = 0;
  #time = 0;
  /** Newest first, so that the next one due is popped. */
  #funding: FundingRate[] = [];
  readonly #setup: Pick<Setup, 'capital' | 'contract' | 'slippagePct'> & { limits: { leverage: number } };
  readonly #storage: PaperStorage | undefined;
  readonly #clock: Clock | undefined;

  constructor(
    setup: Pick<Setup, 'capital' | 'contract' | 'slippagePct'> & { limits: { leverage: number } },
    storage?: PaperStorage,
    clock?: Clock,
  ) {
    this.#setup = setup;
    this.#storage = storage;
    this.#clock = clock;
    this.contract = setup.contract;
    this.#state = storage?.load() ?? {
      position: null,
      profit: 0,
      resting: [],
      ended: [],
      orders: [],
      ledger: [],
      sequence: 0,
      fundedAt: 0,
    };
  }

  async send({ id, side, quantity, reduceOnly }: MarketOrder): Promise<void> {
    const { position } = this.#state;
    const stale = this.#price === 0 || (this.#clock?.now() ?? 0) - this.#time > MINUTE_MS;
    if (stale) throw new VenueError('retry', 'There is no recent price to fill at.');
    const price = marketFillPrice(side, this.#price, this.#setup.slippagePct);
    const reducing = position !== null && side === exitSide(position.side);
    if (reduceOnly && !reducing) throw new VenueError('rejected', 'A reduce-only order has nothing to reduce.');
    if (!reducing) this.#assertAcceptable(quantity, price);

    const filled = reducing ? Math.min(quantity, position.quantity) : quantity;
    remember(this.#state.orders, { id, venueId: this.#fill(side, filled, price), filled });
    this.#storage?.save(this.#state);
  }

  async checkEntry(): Promise<void> {}

  async clientIdOf(): Promise<string> {
    return '';
  }

  async findOrder(id: string) {
    const order = this.#state.orders.findLast((order) => order.id === id);
    return order ? { venueId: order.venueId, filled: order.filled, working: false } : null;
  }

  async placeStop(stop: StopOrder): Promise<void> {
    if (this.#state.resting.some(({ id }) => id === stop.id)) return;
    if (this.#price > 0 && this.#reaches(stop, this.#price))
      throw new VenueError('would_trigger', 'Price is already past the stop.');
    this.#state.resting.push(stop);
    this.#storage?.save(this.#state);
  }

  async findStop(id: string): Promise<StopStatus | null> {
    if (this.#state.resting.some((stop) => stop.id === id)) return { state: 'resting', venueId: null };
    const ended = this.#state.ended.findLast((stop) => stop.id === id);
    return ended ? { state: ended.state, venueId: ended.venueId } : null;
  }

  async cancelStop(id: string): Promise<void> {
    if (!this.#state.resting.some((stop) => stop.id === id)) return;
    this.#endStop(id, null);
    this.#storage?.save(this.#state);
  }

  async book() {
    const { position, resting } = this.#state;
    return {
      position: position ? signOf(position.side) * position.quantity : 0,
      orders: resting.map(({ id, side, price, quantity }) => {
        return { id, venueId: id, kind: 'stop' as const, side, price, quantity, reduceOnly: true };
      }),
      otherPositions: 0,
    };
  }

  async ledger(since: number): Promise<LedgerEntry[]> {
    const { ledger } = this.#state;
    while (ledger.length > REMEMBERED && (ledger[0]?.time ?? since) < since) ledger.shift();
    return ledger.filter(({ time }) => time >= since);
  }

  async balance() {
    return this.#balance();
  }

  #balance() {
    const { position, profit } = this.#state;
    const wallet = this.#setup.capital + profit;
    const open = position ? profitAt(position, this.#price || position.entryPrice, position.quantity) : 0;
    return { total: wallet + open, free: freeMargin(wallet, position, this.#setup.limits.leverage) };
  }

  #assertAcceptable(quantity: number, price: number): void {
    if (quantity < smallestOrder(this.contract, this.#price))
      throw new VenueError('rejected', 'The order is below the minimum.');
    const needed = quantity * marginPerCoin(price, this.#setup.limits.leverage, this.contract.takerFeePct);
    if (needed > this.#balance().free) throw new VenueError('rejected', 'There is not enough margin.');
  }

  #mark(tick: Tick): boolean {
    this.#price = tick.price;
    this.#time = tick.time;
    const before = this.#state.sequence;
    while ((this.#funding.at(-1)?.time ?? Number.POSITIVE_INFINITY) <= tick.time)
      this.#pay(this.#funding.pop() as FundingRate);
    if (this.#state.position || this.#state.resting.length > 0) this.#trigger(tick);
    if (this.#state.sequence === before) return false;
    this.#storage?.save(this.#state);
    return true;
  }

  #pay({ time, rate }: FundingRate): void {
    const state = this.#state;
    // A rate is seen twice, as expected and as settled, and the two times can differ by a moment.
    if (!state.position || time < state.fundedAt + MINUTE_MS) return;
    const amount = fundingCost(state.position, this.#price, rate);
    state.fundedAt = time;
    state.profit -= amount;
    state.ledger.push({ kind: 'funding', id: `paper${++state.sequence}`, time, amount });
  }

  #trigger({ price, swept }: Tick): void {
    const state = this.#state;
    for (const stop of state.resting) {
      if (!this.#reaches(stop, price)) continue;
      const { position } = state;
      if (!position || stop.side !== exitSide(position.side)) {
        this.#endStop(stop.id, null);
        continue;
      }
      const fill = stopFillPrice(position.side, stop.price, price, swept, this.#setup.slippagePct);
      const quantity = Math.min(stop.quantity, position.quantity);
      this.#endStop(stop.id, this.#liquidate(fill) ? null : this.#fill(stop.side, quantity, fill));
    }
    this.#liquidate(price);
  }

  #reaches(stop: StopOrder, price: number): boolean {
    return crosses(stop.side === 'sell' ? 'long' : 'short', stop.price, price);
  }

  /** Liquidates the position if this price does so, and returns whether it did. */
  #liquidate(price: number): boolean {
    const { position } = this.#state;
    const fill = position && liquidationFill(position, price, this.#setup.limits.leverage);
    if (!position || fill === null) return false;
    this.#fill(exitSide(position.side), position.quantity, fill, true);
    return true;
  }

  #endStop(id: string, venueId: string | null): void {
    this.#state.resting = this.#state.resting.filter((stop) => stop.id !== id);
    remember(this.#state.ended, { id, state: venueId === null ? 'gone' : 'fired', venueId });
  }

  #fill(side: OrderSide, quantity: number, price: number, forced = false): string {
    const state = this.#state;
    const { position } = state;
    if (!position) {
      state.position = { side: side === 'buy' ? 'long' : 'short', quantity, entryPrice: price };
    } else if (side === exitSide(position.side)) {
      state.profit += profitAt(position, price, quantity);
      position.quantity = roundFloatError(position.quantity - quantity);
      if (position.quantity === 0) state.position = null;
    } else {
      addTo(position, quantity, price);
    }
    const fee = forced ? 0 : takerFee(quantity, price, this.contract.takerFeePct);
    const id = `paper${++state.sequence}`;
    state.profit -= fee;
    state.ledger.push({ kind: 'fill', id, venueId: id, time: this.#time, side, quantity, price, fee, forced });
    return id;
  }
}
