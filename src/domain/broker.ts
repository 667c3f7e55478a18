import type { Tick } from './fills.ts';
import type { OrderSide } from './position.ts';
import type { Contract } from './sizing.ts';
import type { Fill } from './trade.ts';

/** What the caller should do about a venue's error. */
export type VenueErrorKind =
  /** Nothing happened (a failed read, a rate limit, a ban): try again later. */
  | 'retry'
  /** A write may or may not have happened: look its id up, and never resend blind. */
  | 'unknown'
  /** The venue understood and said no. */
  | 'rejected'
  /** A stop was refused because price is already past it: close at market. */
  | 'would_trigger'
  /** A person must fix the key, the account or the configuration. */
  | 'config';

/** A failed request to a venue. Its `kind` says what may be done next. The message holds no secret or signed URL. */
export class VenueError extends Error {
  readonly kind: VenueErrorKind;

  constructor(kind: VenueErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The venue refused an exit because reduce-only limit orders already claim the position. The message names them. */
export class ExitBlocked extends VenueError {
  readonly orders: RestingOrder[];

  constructor(message: string, orders: RestingOrder[]) {
    super('rejected', message);
    this.orders = orders;
  }
}

/** The venue answered a cancellation with "no such order", yet it still lists the stop as resting. */
export class CancelDenied extends VenueError {
  constructor(message: string) {
    super('retry', message);
  }
}

/** `id` is our client id: letters and digits, at most 32. */
export interface MarketOrder {
  id: string;
  side: OrderSide;
  quantity: number;
  reduceOnly: boolean;
}

/** Always reduce-only, triggered by the last price, filled at market. */
export interface StopOrder {
  id: string;
  side: OrderSide;
  quantity: number;
  price: number;
}

export interface OrderStatus {
  venueId: string;
  filled: number;
  /** False once no more can fill. */
  working: boolean;
}

export interface StopStatus {
  /** `gone`: cancelled, expired, or triggered and failed. */
  state: 'resting' | 'fired' | 'gone';
  /** The venue's id for the market order that it fired, once the venue tells. */
  venueId: string | null;
}

export interface RestingOrder {
  /** The client id, or empty if the order has none. */
  id: string;
  venueId: string;
  /** `stop` is a stop-loss that fills at market. `other` covers take-profits, trailing stops and working market orders. */
  kind: 'stop' | 'limit' | 'other';
  side: OrderSide;
  /** The trigger or limit price, or null if the order has none. */
  price: number | null;
  /** The unfilled size, or null if the order closes the whole position. */
  quantity: number | null;
  reduceOnly: boolean;
}

/** The position and orders on the symbol now, whoever placed them. */
export interface VenueState {
  /** Signed: short is negative. */
  position: number;
  /** Every resting stop and open order. */
  orders: RestingOrder[];
  /** How many positions the account holds in another margin mode, where the bot's orders cannot reach. */
  otherPositions: number;
}

export const isListed = ({ orders }: VenueState, clientId: string): boolean => orders.some(({ id }) => id === clientId);

export interface VenueFill extends Fill {
  kind: 'fill';
  id: string;
  /** The venue's id for the order. */
  venueId: string;
  /** A liquidation or auto-deleveraging. Any penalty is part of the fee. */
  forced: boolean;
}

export interface FundingPayment {
  kind: 'funding';
  id: string;
  time: number;
  /** Positive when paid. */
  amount: number;
}

export type LedgerEntry = VenueFill | FundingPayment;

export interface FundingRate {
  time: number;
  rate: number;
}

/** A paper account or a real one. A method that cannot give a sure answer throws `VenueError`. */
export interface Broker {
  /** The rules as last read. They can change after `checkEntry`, or after the venue refuses a price or size step. */
  readonly contract: Contract;
  /** How long after it was sent a request can still take effect. Only after this is "not found" final. */
  readonly doubtMs: number;
  /** Resolves when the venue has accepted the order. Throws `ExitBlocked` if another order is in an exit's way. */
  send(order: MarketOrder): Promise<void>;
  findOrder(id: string): Promise<OrderStatus | null>;
  /** Placing an id that is already resting succeeds and changes nothing. */
  placeStop(stop: StopOrder): Promise<void>;
  findStop(id: string): Promise<StopStatus | null>;
  /** Also resolves if the stop no longer rests, which may mean that it fired. Throws `CancelDenied` if it still rests. */
  cancelStop(id: string): Promise<void>;
  book(): Promise<VenueState>;
  /**
   * Every fill and funding payment on our symbol from `since` on, oldest first, whoever caused it. `since` and the
   * entries' times are on the venue's clock.
   */
  ledger(since: number): Promise<LedgerEntry[]>;
  /** In the quote currency: the account's worth with open profit, and what it can still post as margin. */
  balance(): Promise<{ total: number; free: number }>;

  /**
   * Reads the contract rules, position mode, margin mode and leverage again, and restores the last two if they have
   * changed. Call it before sizing an entry. It throws if the entry must not be sent, as when a rate limit could
   * hold back its stop.
   */
  checkEntry(): Promise<void>;
  /** Moves or resizes the resting stop with this id, on a venue that can. If it is refused, the old stop stays. */
  amendStop?(stop: StopOrder): Promise<void>;
  /** Returns the client id of an order: empty if it has none, and null if the order cannot be found yet. */
  clientIdOf(venueId: string): Promise<string | null>;
  /** Only on a broker that has no market of its own and must be shown ours. */
  readonly simulation?: {
    /** True if the price filled a stop, liquidated the position or brought a funding payment. */
    mark(tick: Tick): boolean;
    expectFunding(rates: readonly FundingRate[]): void;
  };
}
