import { hasForeignActivity, ownEquity } from '../domain/account.ts';
import { VenueError } from '../domain/broker.ts';
import type { Block, Blocker, Decision } from '../domain/decision.ts';
import { cooldownEndsAt, driftPct, type EntryState, entryBlocker, sideOf } from '../domain/entry-rules.ts';
import { averageEntry, entrySide, type Side } from '../domain/position.ts';
import { sizeOrder } from '../domain/sizing.ts';
import { onStep, stopPriceAt, tighter } from '../domain/stops.ts';
import { formatNumber, money, percent } from '../lib/format.ts';
import { minuteText } from '../lib/time.ts';
import type { Guard } from './guard.ts';
import type { TradingParts } from './parts.ts';

interface EntryPlan {
  quantity: number;
  price: number;
  stopPrice: number;
}

/** Turns a decision into an order. It gathers the present facts, and the domain's entry rules judge them. */
export class Execution {
  /** Set once the daemon has been told to stop. */
  stopping = false;
  readonly #parts: TradingParts;
  readonly #guard: Guard;

  constructor(parts: TradingParts, guard: Guard) {
    this.#parts = parts;
    this.#guard = guard;
  }

  /** Returns what stops a signal without asking the venue. While flat, no fresh price could lift such a block. */
  blockWhileFlat(decision: Decision): Block | null {
    return this.#parts.store.account.position ? null : this.#block(decision, this.#ownState(decision), null);
  }

  /** Executes the decision or sets its `block`. Either way, the decision is stored and announced. */
  act(decision: Decision): Promise<void> {
    return this.#guard.exclusive(async () => {
      const { journal, store, engine } = this.#parts;
      const priceFault = await this.#guard.round();
      // A stop that this round cancelled is still in the list that it read.
      if (engine.straysRest()) await this.#guard.settle();
      const side = sideOf(decision.signal.action);
      const block = this.#block(decision, this.#fullState(decision, priceFault), priceFault);
      const plan = block ?? (side && (await this.#plan(decision, side)));

      if (plan && 'rule' in plan) {
        decision.block = plan;
        store.recordInaction(decision);
        return;
      }

      if (side && plan) {
        // The decision is stored before its order is sent, so that a restart cannot decide this candle again.
        store.recordDecision({ ...decision, block: { rule: 'interrupted' } });
        decision.block = await this.#enter(decision, side, plan);
        decision.executed = decision.block === null;
        store.write(() => journal.decisions.settle(decision.time, decision));
      } else {
        engine.wantExit('signal');
        decision.executed = true;
        store.recordDecision(decision);
      }
      store.tell({ type: 'decision', decision, order: plan });
      await this.#guard.settle();
    });
  }

  /** Returns the facts that are known without a fresh price or a read of the venue. */
  #ownState({ input }: Decision): EntryState {
    const { position, breakers, obeyed, pauseUnstored } = this.#parts.store.account;
    const paused = obeyed.paused || pauseUnstored === true;
    const newsDown = input?.news.status === 'down';
    const avoided = input?.avoidedBy !== undefined;
    return { time: this.#parts.clock.now(), breakers, position, paused, newsDown, avoided, driftPct: 0 };
  }

  #fullState(decision: Decision, priceFault: string | null): EntryState {
    const { store, engine } = this.#parts;
    const { account } = store;
    const state = this.#ownState(decision);
    state.driftPct = driftPct(decision.input?.snapshot.price ?? account.price, account.price);
    state.staleData = priceFault !== null;
    state.foreignActivity = hasForeignActivity(account) || engine.orderManager.rivalOrder !== null;
    state.venueDown = !engine.reconciler.venue;
    state.unsettled = this.#stopFault() !== undefined || (!state.venueDown && !engine.settled());
    return state;
  }

  /** Describes a fault with the stops, if there is one. A stop that cannot be moved could not be resized for an add. */
  #stopFault(): string | undefined {
    const { engine, alerts } = this.#parts;
    return engine.straysRest() ? 'An old stop still rests on the venue.' : alerts.active().stop_failed;
  }

  #block(decision: Decision, state: EntryState, priceFault: string | null): Block | null {
    const rule = entryBlocker(decision.signal, state, this.#parts.rules);
    if (!rule) return null;
    const detail = rule === 'stale_data' ? priceFault : this.#detail(rule, decision, state);
    return detail ? { rule, detail } : { rule };
  }

  /** Puts the figures behind a block into a sentence. */
  #detail(rule: Blocker, { signal, input }: Decision, state: EntryState): string | undefined {
    const { rules, store } = this.#parts;
    const { account } = store;
    switch (rule) {
      case 'min_confidence':
        return `${signal.confidence} is below ${rules.params.min_confidence}.`;
      case 'rule':
        return input?.avoidedBy && `Rule ${input.avoidedBy.id}: ${input.avoidedBy.text}`;
      case 'cooldown':
        return `It ends at ${minuteText(cooldownEndsAt(state.breakers, rules))} UTC.`;
      case 'foreign_activity':
        return hasForeignActivity(account) ? undefined : 'A second daemon is running.';
      case 'unsettled':
        return this.#stopFault();
      case 'price_moved':
        return `${percent(state.driftPct, 2)}, from ${formatNumber(input?.snapshot.price ?? 0)} to ${formatNumber(account.price)}.`;
      default:
        return undefined;
    }
  }

  async #plan({ signal: { confidence } }: Decision, side: Side): Promise<Block | EntryPlan> {
    const { setup, broker, venue, rules, store } = this.#parts;
    const { position, price } = store.account;
    let balance: Awaited<ReturnType<typeof broker.balance>>;
    try {
      await broker.checkEntry();
      balance = await broker.balance();
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      if (error.kind === 'config') this.#guard.entryRefusal = error;
      return { rule: 'venue', detail: error.message };
    }
    if (this.stopping) return { rule: 'interrupted' };
    venue.noteBalance(balance.total);

    const { params, limits } = rules;
    const equity = Math.min(ownEquity(store.account, setup.capital), balance.total);
    const held = position?.quantity ?? 0;
    const request = { equity, freeMargin: balance.free, price, confidence, basePosPct: params.base_pos_pct, held };
    const size = sizeOrder(request, limits, broker.contract);
    if ('equityNeeded' in size) {
      const detail = `It needs equity of ${money(size.equityNeeded + 0.005)} USDT; there is ${money(equity)}, with ${money(balance.free)} free.`;
      return { rule: size.blocked, detail };
    }
    if ('blocked' in size) return { rule: size.blocked };

    const { quantity } = size;
    const entryPrice = position ? averageEntry(position, quantity, price) : price;
    const hardStop = stopPriceAt(side, entryPrice, params.hard_stop_pct);
    const stopPrice = tighter(side, hardStop, position?.stopPrice ?? hardStop);
    return { quantity, price, stopPrice: onStep(side, stopPrice, broker.contract.priceStep) };
  }

  async #enter({ time }: Decision, side: Side, { quantity, price }: EntryPlan): Promise<Block | null> {
    const { engine, venue } = this.#parts;
    const intent = { role: 'entry', side: entrySide(side), quantity, price, decisionTime: time } as const;
    const { error } = await engine.orderManager.submit(intent);
    if (!error || error.kind === 'unknown') await venue.protectEntry();
    if (!error || error.kind === 'config') this.#guard.entryRefusal = error;
    if (!error) return null;
    if (error.kind !== 'unknown') return { rule: 'venue', detail: error.message };
    return { rule: 'unsettled', detail: `The order's outcome is being looked up: ${error.message}` };
  }
}
