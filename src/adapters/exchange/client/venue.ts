// The interfaces that each folder in `venues/` implements. Sizes are in contracts, and times are on the venue's clock.
import type { Exchange as Ccxt } from 'ccxt';
import type { FundingPayment, OrderStatus, RestingOrder, StopStatus, VenueFill } from '../../../domain/broker.ts';
import type { OrderSide } from '../../../domain/position.ts';
import type { HoldScope } from './backoff.ts';
import type { ExchangeClient } from './client.ts';
import type { MarketListing } from './listing.ts';

/** Describes one exchange: its error codes, rate limits, page sizes and account requests. */
export interface Venue<VenueCcxt extends Ccxt = Ccxt> {
  name: string;
  ccxtClass: string;
  needsPassphrase: boolean;
  /** How long the venue accepts a signed request. */
  requestWindowMs: number;
  /**
   * The field of the raw ticker that holds the last price. ccxt's own value is avoided, because ccxt derives one from
   * the day's change when the field is zero or missing.
   */
  lastPriceField: string;
  /**
   * Reads the mark price, for a venue that dates its ticker by the last trade. Its time advances in a quiet market too.
   */
  markPrice?(client: ExchangeClient<VenueCcxt>, listing: MarketListing): Promise<{ price: number; time: number }>;
  /** Why the accounts of this host cannot trade USDT perpetuals, or null if nothing is known against it. */
  regionProblem?(hostname: string): string | null;
  history: {
    /** Whether a candle, in the venue's own form, is marked as not final yet. */
    isUnconfirmed?(row: unknown): boolean;
    candlesPerPage: number;
    ratesPerPage: number;
    ratesKeptMs: number;
    /** The venue's parameter for funding rates before a time. */
    ratesBefore(time: number): object;
    /** The pause between pages that keeps a download well inside the rate limit. */
    paceMs: number;
  };
  configure(ccxt: VenueCcxt, options: { demo: boolean; baseUrl: URL | undefined }): void;
  /** Whether a body has the venue's reply format. ccxt would read any other JSON as an empty list. */
  isAnswer(body: unknown): boolean;
  /** The error that a reply carries, whatever its HTTP status. */
  errorIn(body: unknown): ApiError | null;
  meaningOf(apiError: ApiError): ErrorMeaning;
  /** Says which requests to hold back after a rate-limit reply. */
  scopeOfLimit(status: number, code: number | undefined): HoldScope;
  /** Reads the used fraction of a rate limit that all requests share, on a venue whose replies report it. */
  limitUsed?(headers: Headers): number;
  account(client: ExchangeClient<VenueCcxt>, listing: MarketListing): VenueAccount;
}

export interface ApiError {
  code: number;
  message: string;
}

export type ErrorMeaning =
  /** The request may have taken effect. */
  | 'uncertain'
  /** The venue was overloaded and did not process the request. */
  | 'busy'
  | 'rate_limit'
  | 'clock'
  | 'not_found'
  | 'duplicate'
  | 'would_trigger'
  /** A price or size breaks the contract's rules, which may have changed. */
  | 'off_step'
  /** A reduce-only order found nothing to reduce, or other orders already claim the position. */
  | 'cannot_reduce'
  | 'rejected'
  /** The key, the account or a setting is wrong, and `fix` tells the user what to change. */
  | { fix: string };

export interface OrderParams {
  id: string;
  side: OrderSide;
  /** The size as a decimal string, rounded to the venue's step. */
  contracts: string;
}

export interface AccountFill extends VenueFill {
  /** Empty if the venue left the fee blank. */
  feeAsset: string;
}

export interface AccountModes {
  hedged: boolean;
  /** Why the account's margin mode cannot be used and how to change it, or null if it can be used. */
  unusable: string | null;
}

/** The signed requests for one symbol on one account. */
export interface VenueAccount {
  /** Returns null if the venue does not show a key's rights. */
  keyRights(): Promise<{ trade: boolean; withdraw: boolean } | null>;
  modes(): Promise<AccountModes>;
  /** Returns null if the symbol is not on isolated margin. */
  isolatedLeverage(): Promise<number | null>;
  setIsolatedLeverage(leverage: number): Promise<void>;
  takerFeeRate(): Promise<number>;
  balance(): Promise<{ total: number; free: number }>;

  send(order: OrderParams & { reduceOnly: boolean }): Promise<unknown>;
  order(by: { id: string } | { venueId: string }): Promise<OrderStatus & { clientId: string }>;
  placeStop(stop: OrderParams & { price: string }): Promise<unknown>;
  stop(id: string): Promise<StopStatus>;
  cancelStop(id: string): Promise<unknown>;
  amendStop?(stop: OrderParams & { price: string }): Promise<unknown>;
  /** Closes the whole position, on a venue that may refuse a reduce-only order larger than the position. */
  closePosition?(id: string): Promise<unknown>;
  openOrders(): Promise<RestingOrder[]>;
  restingStops(): Promise<RestingOrder[]>;
  /** `reachable` marks the one position that our orders act on; the venue may keep others beside it. */
  positions(): Promise<{ contracts: number; reachable: boolean }[]>;

  /** Returns the fills and funding payments of the reachable position, in any order. */
  activity(since: number): Promise<{ fills: AccountFill[]; payments: FundingPayment[] }>;
  /** Returns what liquidations cost beyond their fills' fees. An amount is positive when paid. */
  penalties(since: number): Promise<{ time: number; amount: number }[]>;
}
