// What a venue's folder must supply. Here sizes are in the venue's contracts and times on the venue's clock.
import type { Exchange as Client } from 'ccxt';
import type { FundingPayment, OrderStatus, RestingOrder, StopStatus, VenueFill } from '../../execute/broker.ts';
import type { OrderSide } from '../../execute/position.ts';
import type { Scope } from './backoff.ts';
import type { Link } from './link.ts';
import type { Listing } from './listing.ts';

export interface Venue<VenueClient extends Client = Client> {
  name: string;
  ccxtClass: string;
  needsPassphrase: boolean;
  /** How long the venue accepts a signed request. */
  requestWindowMs: number;
  /** In the venue's own ticker. Where that is zero or missing, ccxt works a price out from the day's change. */
  lastPriceField: string;
  /** Where the ticker is dated by its last trade: the mark price, whose time moves on in a quiet market too. */
  markPrice?(link: Link<VenueClient>, listing: Listing): Promise<{ price: number; time: number }>;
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
  configure(client: VenueClient, options: { demo: boolean; baseUrl: URL | undefined }): void;
  /** Whether JSON is in the venue's own form at all. ccxt reads anything else as an empty list. */
  isAnswer(body: unknown): boolean;
  /** The error that a reply carries, whatever its HTTP status. */
  complaintIn(body: unknown): Complaint | null;
  meaningOf(complaint: Complaint): Meaning;
  /** What must wait, after a reply that says to slow down. */
  scopeOfLimit(status: number, code: number | undefined): Scope;
  account(link: Link<VenueClient>, listing: Listing): Account;
}

export interface Complaint {
  code: number;
  message: string;
}

export type Meaning =
  /** The request may have taken effect. */
  | 'uncertain'
  /** Turned away unread, under load. */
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
  /** What a person must do. */
  | { fix: string };

export interface Ticket {
  id: string;
  side: OrderSide;
  /** A decimal on the venue's step. */
  contracts: string;
}

export interface AccountFill extends VenueFill {
  /** Empty if the venue left the fee blank. */
  feeAsset: string;
}

export interface AccountModes {
  hedged: boolean;
  /** How to leave a margin mode that cannot hold an isolated position with reduce-only exits; null if usable. */
  unusable: string | null;
}

export interface Account {
  /** Null where the venue cannot tell. */
  keyRights(): Promise<{ trade: boolean; withdraw: boolean } | null>;
  modes(): Promise<AccountModes>;
  /** Null if the symbol is not on isolated margin. */
  isolatedLeverage(): Promise<number | null>;
  setIsolatedLeverage(leverage: number): Promise<void>;
  takerFeeRate(): Promise<number>;
  balance(): Promise<{ total: number; free: number }>;

  send(order: Ticket & { reduceOnly: boolean }): Promise<unknown>;
  order(by: { id: string } | { venueId: string }): Promise<OrderStatus & { clientId: string }>;
  placeStop(stop: Ticket & { price: string }): Promise<unknown>;
  stop(id: string): Promise<StopStatus>;
  cancelStop(id: string): Promise<unknown>;
  amendStop?(stop: Ticket & { price: string }): Promise<unknown>;
  /** Closes the whole position, on a venue that may refuse a reduce-only order larger than the position. */
  closePosition?(id: string): Promise<unknown>;
  openOrders(): Promise<RestingOrder[]>;
  restingStops(): Promise<RestingOrder[]>;
  /** `reachable` marks the one position that our orders act on; the venue may keep others beside it. */
  positions(): Promise<{ contracts: number; entryPrice: number | null; reachable: boolean }[]>;

  /** What happened to the reachable position, in any order. */
  activity(since: number): Promise<{ fills: AccountFill[]; payments: FundingPayment[] }>;
  /** What liquidations cost beyond their fills' fees; positive when paid. */
  penalties(since: number): Promise<{ time: number; amount: number }[]>;
}
