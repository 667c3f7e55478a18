import { ownEquity } from '../domain/account.ts';
import { countTrade } from '../domain/breakers.ts';
import type { FundingPayment, VenueFill } from '../domain/broker.ts';
import type { Order } from '../domain/order.ts';
import type { Params } from '../domain/parameters.ts';
import { addTo, averageEntry, exitSide, type Position, profitAt, signOf } from '../domain/position.ts';
import type { Setup } from '../domain/setup.ts';
import { follow, onStep, openExposure } from '../domain/stops.ts';
import type { ExitReason, Fill, Trade } from '../domain/trade.ts';
import { roundFloatError } from '../lib/numbers.ts';
import { MINUTE_MS } from '../lib/time.ts';
import type { AccountStore } from './account-store.ts';

/** A venue may date a funding payment a little after the position that owed it was closed. */
const FUNDING_LAG_MS = 5 * MINUTE_MS;

/** Turns the venue's fills and funding into trades. Only this class changes the size of the position. */
export class Bookkeeper {
  readonly #store: AccountStore;
  readonly #setup: Setup;
  readonly #params: () => Params;

  constructor(store: AccountStore, setup: Setup, params: () => Params) {
    this.#store = store;
    this.#setup = setup;
    this.#params = params;
  }

  ownFill(fill: VenueFill, order: Order): void {
    const { account } = this.#store;
    const against = account.position !== null && fill.side === exitSide(account.position.side);
    let rest = fill.quantity;
    if (against) rest = this.#reduce(fill, rest, order.exitReason ?? 'manual');
    else if (order.role === 'entry') rest = this.#increase(fill, order);
    account.foreignSize = roundFloatError(account.foreignSize + signOf(fill.side) * rest);

    const tradeId = order.tradeId ?? account.position?.tradeId ?? null;
    this.#store.orderChanged(order, { booked: roundFloatError(order.booked + fill.quantity), tradeId });
    // A stop that filled in part has still been hit.
    if (order.role === 'stop' && against && account.position) {
      account.exitWanted ??= { reason: order.exitReason ?? 'hard_stop', since: fill.time };
    }
    this.#netOff(fill);
  }

  /** A person's trade counts against their own size first, and only then closes ours. */
  foreignFill(fill: VenueFill): void {
    const { account } = this.#store;
    account.foreignSize = roundFloatError(account.foreignSize + signOf(fill.side) * fill.quantity);
    this.#netOff(fill, fill.fee);
  }

  funding({ id, time, amount }: FundingPayment): void {
    const { account, journal } = this.#store;
    const trade = this.#store.tradeBefore(time);
    if (!trade) return;
    const theirs = Math.abs(account.foreignSize);
    if (trade.closedAt !== null && time > trade.closedAt + (theirs > 0 ? 0 : FUNDING_LAG_MS)) return;

    const ours = account.position?.tradeId === trade.id ? account.position.quantity : trade.quantity;
    const paid = (amount * ours) / (ours + theirs);
    trade.funding += paid;
    this.#earn(trade, -paid);
    this.#store.write(() => journal.trades.addFunding(trade.id, time, paid, id));
  }

  /** The venue holds one net position, so someone else's size against ours has closed that much of ours. */
  #netOff(fill: VenueFill, fee = 0): void {
    const { account } = this.#store;
    const { position, exitWanted } = account;
    if (!position || signOf(position.side) * account.foreignSize >= 0) return;

    // A fill that no order explains, just as the stop was crossed, is the stop's.
    const stopped = exitWanted?.reason === 'hard_stop' || exitWanted?.reason === 'trailing_stop';
    const reason = fill.forced ? 'liquidation' : stopped ? exitWanted.reason : 'manual';
    const rest = this.#reduce({ ...fill, side: exitSide(position.side), fee }, Math.abs(account.foreignSize), reason);
    account.foreignSize = roundFloatError(-signOf(position.side) * rest);
  }

  #increase(fill: VenueFill, order: Order): 0 {
    const { account, journal } = this.#store;
    // A fill that is booked late is newer than the last price seen, and earlier prices say nothing of this position.
    if (fill.time > account.priceAt) Object.assign(account, { price: fill.price, priceAt: fill.time });
    const opening = !account.position || !this.#store.trade;
    const { position, trade } = this.#current() ?? this.#open(fill, order);
    if (!opening) {
      addTo(position, fill.quantity, fill.price);
      addTo(trade, fill.quantity, fill.price);
      if (order.booked === 0) position.adds++;
      trade.adds = position.adds;
      follow(position, position.bestPrice, this.#params());
    }
    this.#record(trade, fill, fill.venueId, position.adds > 0 ? 'add' : 'open');

    // An order that was in doubt, or cut off by a crash, turns out to have been executed.
    const { decisionTime } = order;
    if (decisionTime !== null)
      this.#store.write(() => journal.decisions.settle(decisionTime, { executed: true, block: null }));
    return 0;
  }

  #current(): { position: Position; trade: Trade } | null {
    const { account, trade } = this.#store;
    return account.position && trade && { position: account.position, trade };
  }

  #open({ side: orderSide, quantity, price, time }: VenueFill, { decisionTime, createdAt }: Order) {
    const { account } = this.#store;
    // A restored backup may still want the exit of an earlier trade, which must not close this one.
    if (account.exitWanted && account.exitWanted.reason !== 'flatten' && account.exitWanted.since < createdAt)
      account.exitWanted = null;
    const side = orderSide === 'buy' ? 'long' : 'short';
    const tradeId = this.#store.nextTradeId();
    const thesis = this.#store.read(() => this.#store.journal.decisions.reasonAt(decisionTime)) ?? '';
    const position = { ...openExposure(side, quantity, price, time, this.#params()), tradeId, thesis };
    const trade: Trade = {
      id: tradeId,
      side,
      openedAt: time,
      closedAt: null,
      adds: 0,
      quantity,
      entryPrice: price,
      exitPrice: null,
      bestPrice: price,
      worstPrice: price,
      fees: 0,
      funding: 0,
      netPnl: 0,
      exitReason: null,
      decisionTime,
    };
    account.position = position;
    this.#store.trade = trade;
    return { position, trade };
  }

  /** Closes up to `most` of the position at this fill's price, and returns how much of `most` was left over. */
  #reduce(fill: VenueFill, most: number, reason: ExitReason): number {
    const current = this.#current();
    if (!current) return most;
    const { position, trade } = current;
    const quantity = Math.min(most, position.quantity);
    const closedBefore = trade.quantity - position.quantity;
    trade.exitPrice = averageEntry({ quantity: closedBefore, entryPrice: trade.exitPrice ?? 0 }, quantity, fill.price);
    this.#earn(trade, profitAt(position, fill.price, quantity));
    position.quantity = roundFloatError(position.quantity - quantity);
    this.#record(trade, { ...fill, quantity, fee: (fill.fee * quantity) / fill.quantity }, fill.venueId, 'exit');
    if (position.quantity === 0) this.#close(position, trade, fill, reason);
    return roundFloatError(most - quantity);
  }

  #close(position: Position, trade: Trade, { time, price }: Fill, exitReason: ExitReason): void {
    const { account, journal } = this.#store;
    follow(position, price, this.#params());
    const { bestPrice, worstPrice } = position;
    const closed = Object.assign(trade, {
      closedAt: time,
      exitPrice: trade.exitPrice ?? price,
      exitReason,
      bestPrice,
      worstPrice,
    });
    account.position = null;
    this.#store.trade = null;
    countTrade(account.breakers, time, trade.netPnl, this.#setup.limits);
    this.#store.write(() => journal.reviews.enqueue({ tradeId: trade.id, dueAt: 0, tries: 0 }));
    this.#store.tell({ type: 'close', trade: closed, equity: ownEquity(account, this.#setup.capital) });
  }

  #record(
    trade: Trade,
    { time, side, quantity, price, fee }: Fill,
    venueId: string,
    role: 'open' | 'add' | 'exit',
  ): void {
    const { account, journal } = this.#store;
    const fill = { time, side, quantity, price, fee };
    trade.fees += fee;
    this.#earn(trade, -fee);
    this.#store.write(() => journal.trades.addFill(trade.id, fill, venueId));
    const { position } = account;
    const stopPrice = position?.quantity
      ? onStep(position.side, position.stopPrice, this.#setup.contract.priceStep)
      : null;
    this.#store.tell({ type: 'fill', role, tradeId: trade.id, fill, stopPrice });
  }

  #earn(trade: Trade, amount: number): void {
    trade.netPnl += amount;
    this.#store.account.realised += amount;
    this.#store.tradeChanged(trade);
  }
}
