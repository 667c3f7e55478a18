/** The account's records. They are immutable, so an old `AccountRecords` is what a stale read sees. Sizes are in coins. */

export type Coin = 'BTC' | 'ETH' | 'XAU' | 'CL';
export type Side = 'buy' | 'sell';
export type MarginMode = 'isolated' | 'cross';
/** `net` in one-way mode; `long` or `short` in hedge mode. */
export type Leg = 'net' | 'long' | 'short';
/** Who placed an order. The order that a stop sends inherits the stop's origin. */
export type Origin = 'api' | 'hand' | 'liquidation' | 'adl';

/** Names one position: an account can hold several in the same coin. */
export interface Slot {
  readonly coin: Coin;
  readonly marginMode: MarginMode;
  readonly leg: Leg;
}

export interface Position extends Slot {
  readonly id: string;
  /** Negative when short; zero once closed. */
  readonly size: number;
  readonly entryPrice: number;
  readonly isolatedMargin: number;
  readonly openedMs: number;
  readonly updatedMs: number;
  /** These are totals since the position was last flat. */
  readonly trip: {
    readonly direction: 'long' | 'short';
    readonly largestQuantity: number;
    readonly closedQuantity: number;
    readonly closedValue: number;
    readonly realizedPnl: number;
    readonly fees: number;
    readonly funding: number;
    readonly lastOrigin: Origin;
  };
}

export interface Trigger {
  /** `entry` is OKX's plain trigger order, which fires on whichever side of the market it was placed. */
  readonly kind: 'loss' | 'profit' | 'entry';
  readonly triggerPrice: number;
  readonly watches: 'last' | 'mark';
  readonly limitPrice?: number | undefined;
}

interface Instruction extends Slot {
  readonly clientId: string;
  readonly origin: Origin;
  readonly side: Side;
  readonly quantity: number;
  readonly reduceOnly: boolean;
}

export interface OrderRequest extends Instruction {
  /** Set when the request names the position instead of a size. */
  readonly closesPosition?: boolean;
  readonly limitPrice?: number | undefined;
  readonly timeInForce?: 'gtc' | 'ioc' | 'fok' | 'post-only' | undefined;
  /** The stop that sent this order. */
  readonly stopId?: string | undefined;
  /** A stop to place once this order has filled completely. */
  readonly attached?: StopRequest | undefined;
}

export interface StopRequest extends Instruction, Trigger {
  /** Closes whatever is held when it fires; `quantity` is then zero. */
  readonly wholePosition: boolean;
  readonly cancelWhenFlat: boolean;
  /** The take-profit half of a one-cancels-other pair. */
  readonly alternative?: Trigger | undefined;
}

interface Stamped {
  readonly id: string;
  readonly createdMs: number;
  readonly updatedMs: number;
}

export interface Order extends OrderRequest, Stamped {
  /** `expired` means that the venue dropped the unfilled rest. */
  readonly status: 'open' | 'filled' | 'canceled' | 'expired';
  readonly filledQuantity: number;
}

export interface Stop extends StopRequest, Stamped {
  readonly status: 'resting' | 'triggered' | 'failed' | 'canceled' | 'expired';
  readonly firesOnRise: boolean;
  readonly childOrderId?: string | undefined;
  readonly failure?: RefusalReason | undefined;
}

export interface Fill extends Slot {
  readonly id: string;
  readonly billId: string;
  readonly orderId: string;
  readonly clientId: string;
  readonly stopId: string | undefined;
  readonly origin: Origin;
  readonly timeMs: number;
  readonly side: Side;
  readonly quantity: number;
  readonly price: number;
  readonly maker: boolean;
  readonly fee: number;
  /** The realised profit, before fees. */
  readonly realizedPnl: number;
  /** The signed position after this fill. */
  readonly sizeAfter: number;
  readonly closing: boolean;
  readonly walletAfter: number;
}

/** Money that moved without a trade. `amount` is positive when the account received it. */
export interface Payment {
  readonly id: string;
  readonly kind: 'funding' | 'transfer';
  readonly timeMs: number;
  readonly amount: number;
  readonly position?: Position;
  readonly walletAfter: number;
}

export interface AccountRecords {
  /** Includes margin posted to isolated positions; leaves out unrealised profit. */
  readonly wallet: number;
  readonly positions: readonly Position[];
  readonly closedPositions: readonly Position[];
  readonly orders: readonly Order[];
  readonly stops: readonly Stop[];
  readonly fills: readonly Fill[];
  readonly payments: readonly Payment[];
  readonly leverage: Readonly<Partial<Record<`${Coin}-${MarginMode}`, number>>>;
  readonly marginMode: Readonly<Partial<Record<Coin, MarginMode>>>;
}

export type RefusalReason =
  | 'market-closed'
  | 'position-mode'
  | 'size-not-positive'
  | 'size-step'
  | 'size-too-large'
  | 'value-too-small'
  | 'price-step'
  | 'duplicate-id'
  | 'duplicate-stop-id'
  | 'margin'
  | 'position-limit'
  | 'nothing-to-reduce'
  | 'reduces-too-much'
  | 'no-position'
  | 'second-whole-stop'
  | 'too-many-stops'
  | 'would-trigger';

/** The engine's reason for refusing a request. Each venue's protocol turns it into that venue's error code. */
export class OrderRefused extends Error {
  readonly reason: RefusalReason;
  readonly stop: (Trigger & { side: Side }) | undefined;

  constructor(reason: RefusalReason, stop?: Trigger & { side: Side }) {
    super(`the venue refused: ${reason}`);
    this.reason = reason;
    this.stop = stop;
  }
}

export function sameSlot(a: Slot, b: Slot): boolean {
  return a.coin === b.coin && a.marginMode === b.marginMode && a.leg === b.leg;
}

export function sizeIn(records: AccountRecords, slot: Slot): number {
  return records.positions.find((position) => sameSlot(position, slot))?.size ?? 0;
}

export function signOf(side: Side): 1 | -1 {
  return side === 'buy' ? 1 : -1;
}

/** How much of the position an order on this side could close. */
export function reducible(records: AccountRecords, order: Slot & { side: Side }): number {
  return Math.max(0, -signOf(order.side) * sizeIn(records, order));
}

/** In hedge mode an order against its leg can only close. */
export function onlyReduces({ reduceOnly, leg, side }: Instruction): boolean {
  return reduceOnly || (leg === 'long' && side === 'sell') || (leg === 'short' && side === 'buy');
}

export function openOrders(records: AccountRecords): Order[] {
  return records.orders.filter((order) => order.status === 'open');
}

export function restingStops(records: AccountRecords): Stop[] {
  return records.stops.filter((stop) => stop.status === 'resting');
}

export function openPositions(records: AccountRecords): Position[] {
  return records.positions.filter((position) => position.size !== 0);
}

export function fillsOf(records: AccountRecords, orderId: string | undefined): Fill[] {
  return records.fills.filter((fill) => fill.orderId === orderId);
}

export function averagePrice(fills: readonly Fill[]): number {
  const quantity = fills.reduce((total, fill) => total + fill.quantity, 0);
  const value = fills.reduce((total, fill) => total + fill.quantity * fill.price, 0);
  return quantity === 0 ? 0 : Number((value / quantity).toPrecision(14));
}
