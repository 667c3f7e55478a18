import type { OrderSide } from './position.ts';
import type { Tick } from './simulate.ts';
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

/** The message holds no secret and no signed URL. */
export class VenueError extends Error {
  readonly kind: VenueErrorKind;

  constructor(kind: VenueErrorKind, message: string) {
    super(message);
    this.kind = kind;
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

/** What stands on our symbol right now, whoever put it there. */
export interface Book {
  /** Signed: short is negative. */
  position: number;
  /** The client id of every resting stop and open order; empty for one that has none. */
  restingIds: string[];
}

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
  readonly contract: Contract;
  /** How long after it was sent a request can still take effect. Only after this is "not found" final. */
  readonly doubtMs: number;
  /** Sends once, and resolves when the venue has accepted it. */
  send(order: MarketOrder): Promise<void>;
  findOrder(id: string): Promise<OrderStatus | null>;
  /** Placing an id that is already resting succeeds and changes nothing. */
  placeStop(stop: StopOrder): Promise<void>;
  findStop(id: string): Promise<StopStatus | null>;
  /** Also resolves if the stop is no longer resting, which may mean that it fired. */
  cancelStop(id: string): Promise<void>;
  book(): Promise<Book>;
  /** Every fill and funding payment on our symbol from `since` on, oldest first, whoever caused it. */
  ledger(since: number): Promise<LedgerEntry[]>;
  /** In the quote currency: the account's worth with open profit, and what it can still post as margin. */
  balance(): Promise<{ total: number; free: number }>;

  /** Only where others can trade too: the client id of an order, empty for none, and null if it cannot be found yet. */
  clientIdOf?(venueId: string): Promise<string | null>;
  /** Only on a broker that has no market of its own and must be shown ours. */
  readonly simulation?: {
    /** True if the price filled a stop, liquidated the position or brought a funding payment. */
    mark(tick: Tick): boolean;
    expectFunding(rates: readonly FundingRate[]): void;
  };
}
