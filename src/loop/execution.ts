import { noteBalance, ownEquity } from '../domain/account.ts';
import { activeBreaker } from '../domain/breakers.ts';
import { VenueError } from '../domain/broker.ts';
import type { Block, Decision } from '../domain/decision.ts';
import { checkSignal, sideOf } from '../domain/entry-rules.ts';
import { averageEntry, entrySide, type Side } from '../domain/position.ts';
import { sizeOrder } from '../domain/sizing.ts';
import { onStep, stopPriceAt, tighter } from '../domain/stops.ts';
import type { AccountStore } from '../execute/account-store.ts';
import type { ExecutionEngine } from '../execute/execution-engine.ts';
import { formatNumber, money, percent } from '../lib/format.ts';
import { floorToStep } from '../lib/numbers.ts';
import type { Guard } from './guard.ts';
import type { LoopParts } from './parts.ts';

/** Quantities are summed to nine decimals, so no order is finer than that. */
const FINEST_QUANTITY = 1e-9;

/** The one road from a signal to an order. Every limit is checked here, against things as they are now. */
export class Execution {
  /** Set once the daemon has been told to stop. */
  stopping = false;
  readonly #parts: LoopParts;
  readonly #books: AccountStore;
  readonly #desk: ExecutionEngine;
  readonly #guard: Guard;

  constructor(parts: LoopParts, books: AccountStore, desk: ExecutionEngine, guard: Guard) {
    this.#parts = parts;
    this.#books = books;
    this.#desk = desk;
    this.#guard = guard;
  }

  /** What stops a signal without asking the venue. While flat, no fresh price could change the answer. */
  blockWhileFlat(decision: Decision): Block | null {
    return this.#books.account.position ? null : this.#ruleAgainst(decision);
  }

  /** Acts on the decision, or sets its `block`; either way it is stored and told. */
  act(decision: Decision): Promise<void> {
    return this.#guard.exclusive(async () => {
      const books = this.#books;
      const { journal, setup, lean } = this.#parts;
      const priceDoubt = await this.#guard.round();
      // A stop that this round cancelled is still in the list that it read.
      if (this.#desk.straysRest()) await this.#guard.settle();
      const side = sideOf(decision.signal.action);
      const plan = this.#ruleAgainst(decision) ?? (side && (await this.#plan(decision, side, priceDoubt)));

      if (plan && 'rule' in plan) {
        decision.block = plan;
        if (!lean) books.write(() => journal.decisions.add(decision, setup.timeframeMs));
        books.tell({ type: 'decision', decision, order: null });
        books.save();
        return;
      }

      if (side && plan) {
        // Stored with the order's intent and before it is sent, so that a restart cannot decide this candle again.
        const unsent: Decision = { ...decision, block: { rule: 'interrupted' } };
        books.write(() => journal.decisions.add(unsent, setup.timeframeMs));
        decision.block = await this.#enter(decision, side, plan);
        decision.executed = decision.block === null;
        books.write(() => journal.decisions.settle(decision.time, decision));
      } else {
        this.#desk.wantExit('signal');
        decision.executed = true;
        if (!lean) books.write(() => journal.decisions.add(decision, setup.timeframeMs));
      }
      books.tell({ type: 'decision', decision, order: plan });
      await this.#guard.settle();
    });
  }

  #ruleAgainst({ signal, input }: Decision): Block | null {
    const { account } = this.#books;
    const { learner, setup, clock } = this.#parts;
    const floor = learner.playbook().params.min_confidence;
    const broken = checkSignal(signal, account.position, floor, setup.limits.max_total_add_count);
    if (broken === 'min_confidence') return { rule: broken, detail: `${signal.confidence} is below ${floor}.` };
    if (broken) return { rule: broken };
    if (signal.action === 'close') return null;

    if (account.obeyed.paused || account.pauseUnstored) return { rule: 'paused' };
    const breaker = activeBreaker(account.breakers, clock.now());
    if (breaker) return { rule: breaker };
    return input?.news.status === 'down' ? { rule: 'news_down' } : null;
  }

  async #plan(decision: Decision, side: Side, priceDoubt: string | null): Promise<Block | Plan> {
    const { account } = this.#books;
    const { position, price } = account;
    const { setup, broker, learner } = this.#parts;
    const unfit = priceDoubt ? { rule: 'stale_data' as const, detail: priceDoubt } : this.#venueUnfit(decision);
    if (unfit) return unfit;

    let balance: Awaited<ReturnType<typeof broker.balance>>;
    try {
      if (broker.checkEntry) await broker.checkEntry();
      balance = await broker.balance();
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      if (error.kind === 'config') this.#guard.entryRefusal = error;
      return { rule: 'venue', detail: error.message };
    }
    if (this.stopping) return { rule: 'interrupted' };
    // The breakers count against the equity that this order is sized from.
    if (!broker.simulation) noteBalance(account, balance.total);
    const { params } = learner.playbook();
    const equity = Math.min(ownEquity(account, setup.capital), balance.total);
    const { confidence } = decision.signal;
    const request = {
      equity,
      freeMargin: balance.free,
      price,
      confidence,
      basePosPct: params.base_pos_pct,
      held: position?.quantity ?? 0,
    };
    const size = sizeOrder(request, setup.limits, broker.contract);
    if ('equityNeeded' in size) {
      const detail = `It needs equity of ${money(size.equityNeeded + 0.005)} USDT; there is ${money(equity)}, with ${money(balance.free)} free.`;
      return { rule: size.blocked, detail };
    }
    if ('blocked' in size) return { rule: size.blocked };

    const quantity = floorToStep(size.quantity, broker.contract.quantityStep || FINEST_QUANTITY);
    if (quantity === 0) return { rule: 'position_cap' };
    const hardStop = stopPriceAt(
      side,
      position ? averageEntry(position, quantity, price) : price,
      params.hard_stop_pct,
    );
    const stopPrice = tighter(side, hardStop, position?.stopPrice ?? hardStop);
    return { quantity, price, stopPrice: onStep(side, stopPrice, broker.contract.priceStep) };
  }

  #venueUnfit({ input }: Decision): Block | null {
    const { account } = this.#books;
    if (account.foreignSize !== 0 || account.foreignOrders > 0) return { rule: 'foreign_activity' };
    if (this.#desk.intents.rivalOrder) return { rule: 'foreign_activity', detail: 'A second daemon is running.' };
    if (this.#desk.straysRest()) return { rule: 'unsettled', detail: 'An old stop still rests on the venue.' };
    // A stop that cannot be moved could not be resized for an add either.
    const stopFailure = this.#parts.troubles.active().stop_failed;
    if (stopFailure !== undefined) return { rule: 'unsettled', detail: stopFailure };
    if (!this.#desk.reconciler.book) return { rule: 'venue' };
    if (!this.#desk.settled()) return { rule: 'unsettled' };

    const signalPrice = input?.snapshot.price ?? account.price;
    const driftPct = Math.abs(account.price / signalPrice - 1) * 100;
    if (driftPct <= this.#parts.setup.limits.max_entry_drift_pct) return null;
    return {
      rule: 'price_moved',
      detail: `${percent(driftPct, 2)}, from ${formatNumber(signalPrice)} to ${formatNumber(account.price)}.`,
    };
  }

  async #enter({ time }: Decision, side: Side, { quantity, price }: Plan): Promise<Block | null> {
    const { error } = await this.#desk.intents.submit({
      role: 'entry',
      side: entrySide(side),
      quantity,
      price,
      decisionTime: time,
    });
    // A simulated account cannot be left without its stop, so it waits for the fill's price.
    if (!this.#parts.broker.simulation && (!error || error.kind === 'unknown')) await this.#desk.protectEntry();
    if (!error || error.kind === 'config') this.#guard.entryRefusal = error;
    if (!error) return null;
    if (error.kind !== 'unknown') return { rule: 'venue', detail: error.message };
    return { rule: 'unsettled', detail: `The order's outcome is being looked up: ${error.message}` };
  }
}

interface Plan {
  quantity: number;
  price: number;
  stopPrice: number;
}
