import {
  type Broker,
  CancelDenied,
  ExitBlocked,
  type LedgerEntry,
  type MarketOrder,
  type OrderStatus,
  type RestingOrder,
  type StopOrder,
  type StopStatus,
  VenueError,
  type VenueFill,
  type VenueState,
} from '../../domain/broker.ts';
import type { Contract } from '../../domain/sizing.ts';
import { formatNumber } from '../../lib/format.ts';
import { ceilToStep, floorToStep } from '../../lib/numbers.ts';
import { DAY_MS, SECOND_MS } from '../../lib/time.ts';
import { CLOCK_REFRESH_MS, type ExchangeClient, SIGN_AGAIN_WITHIN_MS } from './client/client.ts';
import { coinsOf, contractOf, contractsOf, loadListing, type MarketListing } from './client/listing.ts';
import { means, unless } from './client/refusal.ts';
import type { AccountFill, OrderParams, VenueAccount } from './client/venue.ts';
import { requireActive, requireUsableModes, useIsolatedLeverage } from './startup.ts';

/** This margin covers error in the clock offset, and order look-ups that lag behind the matching engine. */
const DOUBT_MARGIN_MS = 5 * SECOND_MS;
/** No entry is sent once this fraction of a shared rate limit is used, so that its stop has room. */
const MAX_LIMIT_USED = 0.9;
/** Both venues keep three months of fills and payments. */
const LEDGER_KEPT_MS = 89 * DAY_MS;

/** The `Broker` for a real exchange. It converts between contracts and coins, and double-checks unreliable replies. */
export class VenueBroker implements Broker {
  readonly doubtMs: number;
  readonly #client: ExchangeClient;
  readonly #account: VenueAccount;
  readonly #leverage: number;
  readonly #takerFeeRate: number;
  #listing: MarketListing;
  contract: Contract;
  readonly amendStop?: (stop: StopOrder) => Promise<void>;

  constructor(
    client: ExchangeClient,
    account: VenueAccount,
    listing: MarketListing,
    leverage: number,
    takerFeeRate: number,
  ) {
    this.#client = client;
    this.#account = account;
    this.#listing = listing;
    this.#leverage = leverage;
    this.#takerFeeRate = takerFeeRate;
    this.contract = contractOf(listing, takerFeeRate);
    this.doubtMs = client.venue.requestWindowMs + SIGN_AGAIN_WITHIN_MS + DOUBT_MARGIN_MS;
    const { amendStop } = account;
    if (amendStop) this.amendStop = (stop) => this.#onCurrentRules(() => amendStop(this.#stopParams(stop)));
  }

  async checkEntry(): Promise<void> {
    // Syncing early keeps the routine sync from falling due between the entry and its stop.
    await this.#client.syncClock(CLOCK_REFRESH_MS / 2);
    await this.#rereadRules();
    requireActive(this.#client.venue, this.#listing);
    await requireUsableModes(this.#client.venue, this.#account);
    await useIsolatedLeverage(this.#account, this.#leverage);
    if (this.#client.holds.holdsWrites() || this.#client.limitUsed > MAX_LIMIT_USED)
      throw new VenueError('retry', `${this.#client.venue.name}'s rate limit could hold back the entry's stop.`);
  }

  async send(order: MarketOrder): Promise<void> {
    if (order.reduceOnly) return this.#exit(order);
    try {
      await this.#account.send({ ...this.#orderParams(order, false), reduceOnly: false });
    } catch (error) {
      // The entry was sized on the old rules, so it is not sent again. The next one is sized on the new rules.
      if (means(error, 'off_step')) await this.#rereadRules().catch(() => {});
      throw error;
    }
  }

  async #exit(order: MarketOrder): Promise<void> {
    const startedAt = this.#client.clock.monotonic();
    // `doubtMs` counts from the first attempt, so a late second one is left to the caller, under a new id.
    const requireInTime = () => {
      if (this.#client.clock.monotonic() - startedAt <= SIGN_AGAIN_WITHIN_MS) return;
      throw new VenueError('retry', "The contract's rules have changed, so the exit must be sent again.");
    };
    try {
      await this.#onCurrentRules(() => {
        requireInTime();
        return this.#account.send({ ...this.#orderParams(order, true), reduceOnly: true });
      });
    } catch (error) {
      if (means(error, 'cannot_reduce')) throw (await this.#blockedExit(order, error).catch(() => null)) ?? error;
      const { closePosition } = this.#account;
      if (!closePosition || !means(error, 'rejected') || !(await this.#closesOffStepPosition(order))) throw error;
      requireInTime();
      await closePosition(order.id);
    }
  }

  /** Whether the exit is for the whole position, and the size step has since grown so that no order can match it. */
  async #closesOffStepPosition({ side, quantity }: MarketOrder): Promise<boolean> {
    if (ceilToStep(quantity, this.contract.quantityStep) === floorToStep(quantity, this.contract.quantityStep))
      return false;
    return (await this.#held()).position === (side === 'sell' ? quantity : -quantity);
  }

  /**
   * Names the limit orders that block an exit, if any. The venue's error code alone does not say, because it also means
   * that there is no position.
   */
  async #blockedExit(exit: MarketOrder, refusal: VenueError): Promise<ExitBlocked | null> {
    const orders = this.#inCoins(await this.#account.openOrders()).filter(
      ({ kind, side, reduceOnly }) => kind === 'limit' && reduceOnly && side === exit.side,
    );
    if (orders.length === 0 || (await this.#held()).position === 0) return null;
    const names = orders.map(
      ({ venueId, side, quantity, price }) =>
        `${venueId} (${side} ${formatNumber(quantity ?? 0)} at ${formatNumber(price ?? 0)})`,
    );
    const fix = `Cancel order ${names.join(' and order ')} in the ${this.#client.venue.name} app.`;
    return new ExitBlocked(`A reduce-only limit order blocks the exit. ${fix} (${refusal.message})`, orders);
  }

  /** If the venue refuses a price or a size and its rules turn out to have changed, the request is made once more. */
  async #onCurrentRules(request: () => Promise<unknown>): Promise<void> {
    const before = JSON.stringify(this.contract);
    try {
      await request();
    } catch (error) {
      if (!means(error, 'off_step')) throw error;
      await this.#rereadRules();
      if (JSON.stringify(this.contract) === before) throw error;
      await request();
    }
  }

  async #rereadRules(): Promise<void> {
    this.#listing = await loadListing(this.#client, this.#listing.symbol);
    this.contract = contractOf(this.#listing, this.#takerFeeRate);
  }

  async findOrder(id: string): Promise<OrderStatus | null> {
    const order = await unless('not_found', this.#account.order({ id }));
    return order && { venueId: order.venueId, filled: coinsOf(this.#listing, order.filled), working: order.working };
  }

  async clientIdOf(venueId: string): Promise<string | null> {
    return (await unless('not_found', this.#account.order({ venueId })))?.clientId ?? null;
  }

  async placeStop(stop: StopOrder): Promise<void> {
    await unless(
      'duplicate',
      this.#onCurrentRules(() => this.#account.placeStop(this.#stopParams(stop))),
    );
  }

  async findStop(id: string): Promise<StopStatus | null> {
    const stop = await unless('not_found', this.#account.stop(id));
    // A look-up can miss a live stop, so the list of resting stops is checked too.
    if (!stop) return (await this.#isListed(id)) ? { state: 'resting', venueId: null } : null;
    if (stop.venueId === null) return stop;

    // The stop's own state does not say whether the order that it fired was filled.
    const fired = await unless('not_found', this.#account.order({ venueId: stop.venueId }));
    if (!fired) return stop;
    return fired.working || fired.filled > 0 ? { ...stop, state: 'fired' } : { state: 'gone', venueId: null };
  }

  async cancelStop(id: string): Promise<void> {
    try {
      await this.#account.cancelStop(id);
    } catch (error) {
      if (!means(error, 'not_found')) throw error;
      // Under load, Binance has answered "unknown order" for stops that were still live.
      if (await this.#isListed(id))
        throw new CancelDenied(`Stop ${id} could not be cancelled, and still rests (${error.message})`);
    }
  }

  async #isListed(id: string): Promise<boolean> {
    return (await this.#account.restingStops()).some((stop) => stop.id === id);
  }

  /** Requests go one at a time, so that a rate limit stops the rest. The position is read last, to be the freshest. */
  async book(): Promise<VenueState> {
    const open = await this.#account.openOrders();
    const orders = this.#inCoins([...(await this.#account.restingStops()), ...open]);
    const { position, unreachable } = await this.#held();
    return { position, orders, otherPositions: unreachable.length };
  }

  async #held() {
    const held = (await this.#account.positions()).filter(({ contracts }) => contracts !== 0);
    const ours = held.find(({ reachable }) => reachable);
    return {
      position: coinsOf(this.#listing, ours?.contracts ?? 0),
      unreachable: held.filter(({ reachable }) => !reachable),
    };
  }

  #inCoins(orders: RestingOrder[]): RestingOrder[] {
    return orders.map((order) => ({ ...order, quantity: order.quantity && coinsOf(this.#listing, order.quantity) }));
  }

  async ledger(since: number): Promise<LedgerEntry[]> {
    const from = Math.floor(Math.max(since, this.#client.venueTime() - LEDGER_KEPT_MS));
    const activity = await this.#account.activity(from);
    const fills = activity.fills.map((fill) => this.#inCoinsAndUsdt(fill));
    await this.#chargePenalties(fills.filter(({ forced }) => forced));

    return [...fills, ...activity.payments]
      .filter(({ time }) => time >= from)
      .sort((a, b) => a.time - b.time || a.id.length - b.id.length || (a.id < b.id ? -1 : 1));
  }

  balance(): Promise<{ total: number; free: number }> {
    return this.#account.balance();
  }

  /** A stop price between two price steps is rounded toward the market, which risks less. */
  #stopParams(stop: StopOrder): OrderParams & { price: string } {
    const { priceStep } = this.contract;
    if (!(stop.price >= priceStep)) throw new VenueError('rejected', `${stop.price} is not a price`);
    const level = (stop.side === 'sell' ? ceilToStep : floorToStep)(stop.price, priceStep);
    return {
      ...this.#orderParams(stop, true),
      price: String(this.#client.ccxt.priceToPrecision(this.#listing.symbol, level)),
    };
  }

  /** A reduce-only size between two steps is rounded up, so that it covers the whole position. */
  #orderParams({ id, side, quantity }: MarketOrder | StopOrder, reduceOnly: boolean): OrderParams {
    const contracts = contractsOf(
      this.#listing,
      reduceOnly ? ceilToStep(quantity, this.contract.quantityStep) : quantity,
    );
    if (!(contracts >= this.#listing.precision.amount)) {
      throw new VenueError(
        'rejected',
        `${formatNumber(quantity)} is below the step of ${formatNumber(this.contract.quantityStep)}`,
      );
    }
    return { id, side, contracts: String(this.#client.ccxt.amountToPrecision(this.#listing.symbol, contracts)) };
  }

  /** A fee that is blank, or in an asset that the venue could not price, is booked at our taker rate. */
  #inCoinsAndUsdt({ feeAsset, ...fill }: AccountFill): VenueFill {
    const quantity = coinsOf(this.#listing, fill.quantity);
    const known = feeAsset === 'USDT' || (feeAsset !== '' && fill.fee === 0);
    return { ...fill, quantity, fee: known ? fill.fee : (quantity * fill.price * this.contract.takerFeePct) / 100 };
  }

  /** Adds each penalty to the fee of the forced fill nearest to it in time. */
  async #chargePenalties(forced: VenueFill[]): Promise<void> {
    if (forced.length === 0) return;
    const earliest = Math.min(...forced.map(({ time }) => time));
    for (const { time, amount } of await this.#account.penalties(earliest - SECOND_MS)) {
      const nearest = forced.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a));
      nearest.fee += amount;
    }
  }
}

/** Closes and protects a position on an account that has passed no start-up check, and so may open none. */
export class ExitBroker extends VenueBroker {
  override async send(order: MarketOrder): Promise<void> {
    if (!order.reduceOnly) throw new VenueError('config', 'No entry is sent until the start-up checks have passed.');
    await super.send(order);
  }
}
