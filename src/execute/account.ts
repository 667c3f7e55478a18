import type { StateKey } from '../journal/state.ts';
import { type Breakers, freshBreakers } from './breakers.ts';
import type { Order } from './order.ts';
import { type Position, profitAt } from './position.ts';
import type { ExitReason } from './trade.ts';

/** All that the bot must remember to resume in mid-trade. It is stored whole, with each change to the journal. */
export interface Account {
  position: Position | null;
  /** Net profit booked so far, over all trades. */
  realised: number;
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
  ledger: { from: number; booked: { id: string; time: number }[] } | null;
  /** Signed size, and the number of orders, on our symbol that are someone else's. */
  foreignSize: number;
  foreignOrders: number;
  /** What the whole account was last worth, apart from this bot's profit. It limits equity when below the capital. */
  backing: number | null;

  /** How many of a person's commands have been carried out, and whether the last one paused. */
  obeyed: { resumes: number; flattens: number; paused: boolean };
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

export const openProfit = ({ position, price }: Account): number =>
  position ? profitAt(position, price, position.quantity) : 0;

/** Capital plus the bot's own net profit, open profit included. */
export const ownEquity = (account: Account, capital: number): number =>
  capital + account.realised + openProfit(account);
