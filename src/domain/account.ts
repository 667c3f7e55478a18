import type { StateKey } from '../lib/state-key.ts';
import { type Breakers, freshBreakers } from './breakers.ts';
import type { Order } from './order.ts';
import { type Position, profitAt } from './position.ts';
import type { ExitReason } from './trade.ts';

/** All that the bot must remember to resume in mid-trade. It is stored whole, with each change to the journal. */
export interface Account {
  position: Position | null;
  /** Net profit booked so far, over all trades. */
  realised: number;
  /** The part of a past loss that no longer counts against equity, because the capital was lowered after it. */
  writtenOff?: number;
  breakers: Breakers;
  /** The last price seen, and when. */
  price: number;
  priceAt: number;
  /** Set until the position is closed, so that an exit outlives a failed order or a restart. */
  exitWanted: { reason: ExitReason; since: number } | null;

  /** Orders that are not final yet. */
  orders: Order[];
  orderCount: number;
  /** Starts every client id of this journal, which is how its orders are told from anyone else's. */
  idPrefix: string;

  /** The venue's ledger is booked up to `from`, and beyond it for the ids listed. Null until it is first read. */
  ledger: {
    from: number;
    booked: { id: string; time: number }[];
    /** Missing where version 0.1 stored the times, which it took from the machine's clock. */
    onVenueTime?: true;
  } | null;
  /** Signed size, and the number of orders, on our symbol that are someone else's. */
  foreignSize: number;
  foreignOrders: number;
  /** What the whole account was last worth, apart from this bot's profit. It limits equity when below the capital. */
  backing: number | null;

  /** How many of a person's commands have been carried out, and whether the last one paused. */
  obeyed: { resumes: number; flattens: number; closes?: number; paused: boolean };
  /** Set while a pause is in force that the journal does not hold yet. */
  pauseUnstored?: boolean;
}

export const ACCOUNT: StateKey<Account> = 'account';

export function freshAccount(now: number): Account {
  return {
    position: null,
    realised: 0,
    breakers: freshBreakers(),
    price: 0,
    priceAt: 0,
    exitWanted: null,
    orders: [],
    orderCount: 0,
    idPrefix: `lt${now.toString(36)}`,
    ledger: null,
    foreignSize: 0,
    foreignOrders: 0,
    backing: null,
    obeyed: { resumes: 0, flattens: 0, paused: false },
  };
}

/** True if the symbol holds size or orders that are not this bot's. */
export const hasForeignActivity = ({ foreignSize, foreignOrders }: Account): boolean =>
  foreignSize !== 0 || foreignOrders > 0;

export const openProfit = ({ position, price }: Account): number =>
  position ? profitAt(position, price, position.quantity) : 0;

/** The bot's own net profit, open profit included. */
export const ownProfit = (account: Account): number => account.realised + openProfit(account);

/** Capital plus the bot's own net profit, less any loss that was written off. */
export const ownEquity = (account: Account, capital: number): number =>
  capital + (account.writtenOff ?? 0) + account.realised + openProfit(account);

/** What the bot's profit is added to, to give the equity that sizing and the breakers use. */
export const equityBase = ({ writtenOff = 0, backing }: Account, capital: number): number =>
  Math.min(capital + writtenOff, backing ?? Number.POSITIVE_INFINITY);

/** Moves a ledger position that version 0.1 stored onto the venue's clock, which is `aheadMs` ahead of the machine's. */
export function moveLedgerToVenueTime({ ledger }: Account, aheadMs: number): void {
  if (!ledger || ledger.onVenueTime) return;
  ledger.from += aheadMs;
  for (const entry of ledger.booked) entry.time += aheadMs;
  ledger.onVenueTime = true;
}

/** Notes what the venue says that the whole account is worth. */
export function noteBalance(account: Account, total: number): void {
  // The first reading is no deposit or withdrawal. It shows what the losses so far were really a share of.
  if (account.backing === null) delete account.breakers.base;
  account.backing = Math.round((total - ownProfit(account)) * 100) / 100;
}

/**
 * Carries the account over to another capital. If that is lower, a past loss shrinks with it and stays the same share.
 * Returns true in that case, and false if the profit or loss carries over whole.
 */
export function changeCapital(account: Account, from: number, to: number): boolean {
  const loss = from - ownEquity(account, from);
  const shrinks = to < from && loss > 0;
  account.breakers.base ??= equityBase(account, from);
  if (shrinks) account.writtenOff = (account.writtenOff ?? 0) + loss * (1 - to / from);
  return shrinks;
}
