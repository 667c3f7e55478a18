import { setLeverage, transfer } from './engine/ledger.ts';
import { balances, liquidationLevel } from './engine/margin.ts';
import { forceClose, placeOrder } from './engine/orders.ts';
import { type Coin, type MarginMode, openOrders, openPositions, restingStops, type Side } from './engine/records.ts';
import type { Listing } from './engine/rules.ts';
import { placeStop } from './engine/stops.ts';
import { advance, applyMove, liquidate } from './engine/timeline.ts';
import type { World } from './engine/world.ts';
import { round8, sum } from './numbers.ts';
import type { Settings } from './settings.ts';
import { type FaultHook, Gateway } from './wire/gateway.ts';
import type { Protocol, VenueRequest } from './wire/protocol.ts';
import { fetchInProcess, listenOnLoopback } from './wire/transports.ts';

/** What the account's owner does in the venue's app: a market order, unless a price is given. */
export interface HandOrder {
  side: Side;
  /** In coins, on both venues. */
  quantity: number;
  coin?: Coin;
  reduceOnly?: boolean;
  /** Unset, it joins the position that is open, or takes the mode last set through the API. */
  marginMode?: MarginMode;
  /** Skips the check of the size step, as the app's "close position" button does. */
  closesPosition?: boolean;
  limitPrice?: number;
  stopPrice?: number;
}

/** A simulated venue: its API for the client, and steering and inspection for the test. Sizes are in coins. */
export class Venue {
  private readonly world: World;
  private readonly gateway: Gateway;
  private readonly now: () => number;

  constructor(world: World, protocol: Protocol, now: () => number) {
    this.world = world;
    this.now = now;
    this.gateway = new Gateway(protocol, () => this.synced());
  }

  /** In-process, with no socket. The URL's host is ignored. */
  readonly fetch = (url: string | URL | Request, init?: RequestInit): Promise<Response> =>
    fetchInProcess(this.gateway, url instanceof Request ? url.url : url, init);

  listen(port = 0) {
    return listenOnLoopback(this.gateway, port);
  }

  // The network

  /** Sets a hook that may choose a fault for each request. Pass nothing to end the faults. */
  setFault(hook?: FaultHook): void {
    this.gateway.hook = hook;
  }

  /** Holds the next matching request before or after it executes. */
  hold(when: 'before' | 'after', matches: (request: VenueRequest) => boolean) {
    return this.gateway.hold(when, matches);
  }

  // The market

  configure(change: Partial<Settings>): void {
    const { settings, pastFundingRates, timeMs } = this.synced();
    if (change.fundingRate !== undefined) pastFundingRates.push({ untilMs: timeMs, rate: settings.fundingRate });
    Object.assign(settings, change);
    this.move(this.synced().price, true);
  }

  /** Moves the price through every level on the way, so a stop fills at its own level. The price then holds still. */
  setPrice(price: number): void {
    this.world.path.hold(this.synced().timeMs, price);
    this.move(price, false);
  }

  /** Makes the price jump, so a stop fills at the far side of the gap. The price then holds still. */
  gapPrice(price: number): void {
    this.world.path.hold(this.synced().timeMs, price);
    this.move(price, true);
  }

  /** Lets a held price follow its path again, from where it now stands. */
  releasePrice(): void {
    const { path, timeMs, price } = this.synced();
    path.followFrom(timeMs, price);
  }

  /** The next ticker reply gives the price times `factor`. Nothing trades there. */
  spoilNextPrice(factor: number): void {
    this.synced().priceErrors.push(factor);
  }

  /** Changes a contract's rules. Positions and resting orders stay as they are. */
  changeContract(
    change: Partial<Pick<Listing, 'tick' | 'step' | 'minValue' | 'maxQuantity'>>,
    coin: Coin = 'BTC',
  ): void {
    const world = this.synced();
    world.listings = world.listings.map((listing) => (listing.coin === coin ? { ...listing, ...change } : listing));
  }

  /** The next API order fills only this fraction. The rest is dropped, or fills `restAfterMs` later. */
  partialFillNext(fraction: number, restAfterMs?: number): void {
    this.synced().partialFills.push({ fraction, restAfterMs });
  }

  /** Takes back any `partialFillNext` that no order has used. */
  forgetPartialFills(): void {
    this.synced().partialFills.length = 0;
  }

  /** The venue closes the position: at its bankruptcy price, or for `adl` at the last price. */
  forceClose(reason: 'liquidation' | 'adl', coin: Coin = 'BTC'): void {
    const [position] = this.positions(coin);
    if (position && reason === 'adl') forceClose(this.world, position, this.world.price, 'adl');
    else if (position) liquidate(this.world, position);
  }

  // The account's owner

  /** Returns the id of the order or stop. Throws if the venue refuses it. */
  tradeByHand({ coin = 'BTC', reduceOnly = false, stopPrice, ...order }: HandOrder): string {
    const world = this.synced();
    const marginMode = order.marginMode ?? this.positions(coin)[0]?.marginMode ?? this.marginMode(coin);
    const hedgedLeg = (order.side === 'buy') === reduceOnly ? 'short' : 'long';
    const leg = world.settings.hedgeMode ? hedgedLeg : 'net';
    const request = { ...order, coin, reduceOnly, marginMode, leg, origin: 'hand', clientId: '' } as const;
    if (stopPrice === undefined) return placeOrder(world, request).id;
    const trigger = { kind: 'loss', triggerPrice: stopPrice, watches: 'last' } as const;
    return placeStop(world, { ...request, ...trigger, wholePosition: false, cancelWhenFlat: false }).id;
  }

  /** Closes whatever is held; does nothing when flat. */
  closeByHand(coin: Coin = 'BTC'): void {
    for (const { size, marginMode } of this.positions(coin)) {
      const side = size > 0 ? 'sell' : 'buy';
      this.tradeByHand({ coin, marginMode, side, quantity: Math.abs(size), reduceOnly: true, closesPosition: true });
    }
  }

  /** Cancels an open order or a resting stop, whoever placed it. */
  cancelByHand(id: string): void {
    const world = this.synced();
    const order = openOrders(world.records).find((candidate) => candidate.id === id);
    const stop = restingStops(world.records).find((candidate) => candidate.id === id);
    if (order) world.updateOrder(order, { status: 'canceled' });
    else if (stop) world.updateStop(stop, { status: 'canceled' });
    else throw new Error(`no open order or resting stop has the id ${id}`);
  }

  /** Sets the leverage of both margin modes. An open position keeps the margin that it has. */
  setLeverageByHand(leverage: number, coin: Coin = 'BTC'): void {
    for (const marginMode of ['cross', 'isolated'] as const) setLeverage(this.synced(), coin, marginMode, leverage);
  }

  deposit(amount: number): void {
    transfer(this.synced(), amount);
  }

  /** Throws if the money is in use as margin. */
  withdraw(amount: number): void {
    transfer(this.synced(), -amount);
  }

  // Inspection

  /** Catches up with the clock, as every other method does first, and returns the venue's time. */
  advance(): number {
    return this.synced().timeMs;
  }

  price(): number {
    return this.synced().price;
  }

  listing(coin: Coin = 'BTC') {
    return this.world.listing(coin);
  }

  marginMode(coin: Coin = 'BTC'): MarginMode {
    return this.synced().records.marginMode[coin] ?? 'cross';
  }

  leverage(coin: Coin = 'BTC'): number {
    return this.world.leverage({ coin, marginMode: this.marginMode(coin) });
  }

  /** Null when flat. `size` is signed and `quantity` is not. */
  position(coin: Coin = 'BTC') {
    return this.positions(coin)[0] ?? null;
  }

  /** Lists all positions in a coin. There can be several in hedge mode, or with OKX's cross and isolated margin. */
  positions(coin?: Coin) {
    const { records } = this.synced();
    return inCoin(openPositions(records), coin).map((position) => ({
      ...position,
      side: position.trip.direction,
      quantity: Math.abs(position.size),
      liquidationPrice: liquidationLevel(records, position).price,
    }));
  }

  restingStops(coin?: Coin) {
    return inCoin(restingStops(this.synced().records), coin);
  }

  openOrders(coin?: Coin) {
    return inCoin(openOrders(this.synced().records), coin);
  }

  /** Every stop ever placed, oldest first; likewise `orders` and `fills`. */
  stops(coin?: Coin) {
    return inCoin(this.synced().records.stops, coin);
  }

  orders(coin?: Coin) {
    return inCoin(this.synced().records.orders, coin);
  }

  fills(coin?: Coin) {
    return inCoin(this.synced().records.fills, coin);
  }

  /** Funding payments and transfers. */
  payments() {
    return this.synced().records.payments;
  }

  /** `realizedPnl` is before costs; `fees` and `funding` are positive when paid. */
  account() {
    const { fills, payments } = this.synced().records;
    const { wallet, equity, available, unrealizedPnl } = balances(this.world);
    const realizedPnl = sum(fills, (fill) => fill.realizedPnl);
    const fees = sum(fills, (fill) => fill.fee);
    const funding = sum(payments, ({ kind, amount }) => (kind === 'funding' ? -amount : 0));
    const transfers = sum(payments, ({ kind, amount }) => (kind === 'transfer' ? amount : 0));
    const netPnl = round8(realizedPnl - fees - funding);
    return { wallet, equity, available, unrealizedPnl, realizedPnl, fees, funding, netPnl, transfers };
  }

  requests() {
    this.synced();
    return [...this.gateway.log];
  }

  /** How many requests came before a `Retry-After` that covers them had passed. */
  earlyRequests(): number {
    return this.gateway.earlyRequests;
  }

  private move(price: number, gap: boolean): void {
    applyMove(this.world, { timeMs: this.world.timeMs, price, gap });
  }

  private synced(): World {
    advance(this.world, Math.floor(this.now() + this.world.settings.clockSkewMs));
    return this.world;
  }
}

function inCoin<T extends { coin: Coin }>(rows: readonly T[], coin: Coin | undefined): T[] {
  return rows.filter((row) => coin === undefined || row.coin === coin);
}
