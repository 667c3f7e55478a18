import { equityBase, ownProfit } from '../domain/account.ts';
import type { ExitToFollow, Lot, PositionTerms } from '../domain/actions.ts';
import type { EventOf, LoopEvent } from '../domain/events.ts';
import { exitDeadline, targetPrice } from '../domain/exits.ts';
import { netAtExit } from '../domain/fills.ts';
import { restingLevel } from '../domain/order.ts';
import { type Position, signOf } from '../domain/position.ts';
import { onStep, tighter } from '../domain/stops.ts';
import type { Trade } from '../domain/trade.ts';
import { roundFloatError } from '../lib/numbers.ts';
import type { StateKey } from '../lib/state-key.ts';
import { HOUR_MS, SECOND_MS } from '../lib/time.ts';
import type { TradingParts } from './parts.ts';

/** An order has this long to finish, so that all its fills make one message. */
const ORDER_WAIT_MS = 30 * SECOND_MS;
/** The stop is announced at once when it has moved by this share of the trail's distance, and by `MIN_MOVE_PCT`. */
const MOVE_SHARE = 0.5;
const MIN_MOVE_PCT = 0.1;
/** A smaller move is announced once the last message about the position is this old. */
const SMALL_MOVE_AFTER_MS = HOUR_MS;

/** The position as the last message left it. */
interface AnnouncedPosition {
  tradeId: number;
  /** All that had been entered and exited by then. */
  entered: Lot;
  exited: Lot;
  /** Null for a position that was opened before terms were announced. */
  terms: PositionTerms | null;
  at: number;
}

interface Announced {
  position: AnnouncedPosition | null;
  /** The order that was announced as pending, and whether any of it has since been announced as filled. */
  pending: 'entry' | 'exit' | null;
  filledInPart?: boolean;
}

const ANNOUNCED: StateKey<Announced> = 'announced';

type AnnouncerParts = Pick<TradingParts, 'setup' | 'clock' | 'rules' | 'store' | 'engine'>;

/**
 * Emits one event for each action that a person must copy in order to hold the bot's position. It compares the position
 * with what was last announced, which the journal keeps, so split fills, late answers and restarts need no cases of
 * their own.
 */
export class Announcer {
  #announced: Announced;
  readonly #parts: AnnouncerParts;

  constructor(parts: AnnouncerParts) {
    this.#parts = parts;
    const { store } = parts;
    const { position } = store.account;
    this.#announced = store.read(() => store.journal.state.get(ANNOUNCED)) ?? {
      position: position && store.trade && this.#snapshot(store.trade, position, null),
      pending: null,
    };
    this.#store();
  }

  /** Call inside the guard's `exclusive`, once it has settled. */
  run(): void {
    const { store, engine } = this.#parts;
    const { trade, account } = store;
    const { position, orders, exitWanted } = account;
    const overdue = this.#overdueOrder();
    const filling = !overdue && orders.some(({ role }) => role === 'entry');
    if (filling) return;

    const before = this.#announced;
    // An account that has not been checked against the venue yet may hold a position that is long closed.
    const action = trade && position && engine.reconciler.current && !exitWanted && this.#action(trade, position);
    const pending = overdue?.role ?? null;
    if (!action && pending === before.pending) return;

    if (action) store.tell(action);
    if (overdue && pending !== before.pending) store.tell(overdue);
    const entered = Boolean(action && action.type === 'entry');
    if (before.pending === 'entry' && !pending && !entered && !before.filledInPart) store.tell({ type: 'unfilled' });
    this.#announced = {
      position: action ? this.#snapshot(trade, position, action.terms) : before.position,
      pending,
      filledInPart: pending === 'entry' && (entered || before.filledInPart),
    };
    this.#store();
    store.save();
  }

  /** Adds to a `close` event what a follower must do, and the analyst's reason. Other events pass unchanged. */
  complete(event: LoopEvent): LoopEvent {
    if (event.type !== 'close') return event;
    const { store } = this.#parts;
    const { trade } = event;
    const [last] = (trade.exitReason === 'signal' && store.read(() => store.journal.decisions.list(1))) || [];
    const reason = last?.signal.action === 'close' ? last.signal.reason : undefined;
    return { ...event, follow: this.#exitToFollow(event), reason };
  }

  #exitToFollow({ trade }: EventOf<'close'>): ExitToFollow {
    const { position, pending } = this.#announced;
    if (pending === 'exit') return 'pending';
    if (position?.tradeId !== trade.id) return 'unannounced';
    const { price } = since(position.exited, { quantity: trade.quantity, price: trade.exitPrice });
    return { quantity: roundFloatError(position.entered.quantity - position.exited.quantity), price };
  }

  #overdueOrder(): EventOf<'pending'> | null {
    const { clock, store } = this.#parts;
    const { position, orders, exitWanted } = store.account;
    const isOverdue = (time: number) => clock.now() - time >= ORDER_WAIT_MS;
    if (position && exitWanted && isOverdue(exitWanted.since))
      return { type: 'pending', role: 'exit', side: position.side, quantity: position.quantity };
    const entry = orders.find(({ role }) => role === 'entry');
    if (!entry || (entry.status !== 'unknown' && !isOverdue(entry.createdAt) && this.#announced.pending !== 'entry'))
      return null;
    const quantity = roundFloatError(entry.quantity - entry.booked);
    return { type: 'pending', role: 'entry', side: entry.side === 'buy' ? 'long' : 'short', quantity };
  }

  #action(trade: Trade, position: Position): EventOf<'entry' | 'reduce' | 'stop'> | null {
    const terms = this.#terms(trade, position);
    const { entered, exited, at } = this.#snapshot(trade, position, terms);
    const last = this.#announced.position;
    if (last?.tradeId !== trade.id) return this.#entry('open', { ...entered, quantity: position.quantity }, terms);

    const grown = roundFloatError(position.quantity - last.entered.quantity + last.exited.quantity);
    if (grown > 0) return this.#entry('add', { ...since(last.entered, entered), quantity: grown }, terms);
    if (grown < 0) return { type: 'reduce', lot: { ...since(last.exited, exited), quantity: -grown }, terms };
    const change = last.terms ? stopChange(last.terms, terms, at - last.at) : 'terms';
    return change && { type: 'stop', change, from: last.terms?.stopPrice ?? terms.stopPrice, terms };
  }

  #entry(role: 'open' | 'add', lot: Lot, terms: PositionTerms): EventOf<'entry'> {
    const { store, clock } = this.#parts;
    const { orders, decisions } = store.journal;
    const order = store.read(() => orders.ofTrade(terms.tradeId).findLast(({ role }) => role === 'entry'));
    const decision = store.read(() => order?.decisionTime && decisions.at(order.decisionTime)) || null;
    const partial = order && order.booked < order.quantity ? { filled: order.booked, ordered: order.quantity } : null;
    return { type: 'entry', role, time: order?.createdAt ?? clock.now(), lot, partial, terms, decision };
  }

  #terms(trade: Trade, position: Position): PositionTerms {
    const { setup, rules, store, clock } = this.#parts;
    const { params } = rules;
    const { tradeId, side, quantity, entryPrice, trailing } = position;
    const level = (price: number) => onStep(side, price, setup.contract.priceStep);
    // The guard closes at its own level, so that level applies even while the venue holds an older stop.
    const resting = restingLevel(store.account.orders);
    const stopPrice = level(tighter(side, position.stopPrice, resting ?? position.stopPrice));
    const target = targetPrice(position, params);
    const deadline = exitDeadline(position, clock.now(), rules);
    return {
      tradeId,
      side,
      quantity,
      entryPrice,
      stopPrice,
      stopRests: resting !== undefined,
      netAtStop: netAtExit(position, trade.netPnl, stopPrice, setup.contract.takerFeePct),
      trailsFrom: trailing ? null : level(entryPrice * (1 + (signOf(side) * params.trail_activate_pct) / 100)),
      givebackPct: params.trail_giveback_pct,
      takeProfit: Number.isFinite(target) ? level(target) : null,
      closesAt: Number.isFinite(deadline) ? deadline : null,
      equity: equityBase(store.account, setup.capital) + ownProfit(store.account),
    };
  }

  #snapshot(trade: Trade, position: Position, terms: PositionTerms | null): AnnouncedPosition {
    const exitedQuantity = roundFloatError(trade.quantity - position.quantity);
    return {
      tradeId: trade.id,
      entered: { quantity: trade.quantity, price: trade.entryPrice },
      exited: { quantity: exitedQuantity, price: trade.exitPrice ?? 0 },
      terms,
      at: this.#parts.clock.now(),
    };
  }

  #store(): void {
    const { store } = this.#parts;
    store.write(() => store.journal.state.set(ANNOUNCED, this.#announced));
  }
}

/** Returns what was traded between two running totals. */
function since(earlier: Lot, later: Lot): Lot {
  const quantity = later.quantity - earlier.quantity;
  return { quantity, price: (later.quantity * later.price - earlier.quantity * earlier.price) / quantity };
}

/** The throttle, which docs/notifications.md states. It returns null while there is nothing to announce. */
function stopChange(last: PositionTerms, now: PositionTerms, ageMs: number): EventOf<'stop'>['change'] | null {
  const armed = last.trailsFrom !== null && now.trailsFrom === null;
  const sameTrail = (armed || last.trailsFrom === now.trailsFrom) && last.givebackPct === now.givebackPct;
  if (!sameTrail || last.takeProfit !== now.takeProfit || last.closesAt !== now.closesAt) return 'terms';
  if (armed) return 'armed';
  const movedPct = Math.abs(now.stopPrice / last.stopPrice - 1) * 100;
  const large = movedPct >= Math.max(MIN_MOVE_PCT, MOVE_SHARE * now.givebackPct);
  return large || (movedPct > 0 && ageMs >= SMALL_MOVE_AFTER_MS) ? 'moved' : null;
}
