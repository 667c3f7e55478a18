import type { Emit } from '../domain/events.ts';
import type { TradingRules } from '../domain/limits.ts';
import { AccountStore } from '../execute/account-store.ts';
import { ExecutionEngine } from '../execute/execution-engine.ts';
import { Reviewer } from '../review/reviewer.ts';
import { Cycle } from './cycle.ts';
import { Execution } from './execution.ts';
import { Guard } from './guard.ts';
import type { LoopParts } from './parts.ts';
import { type VenuePort, venueOf } from './parts.ts';

/**
 * The trading loop. A replay and the daemon drive the same three jobs:
 *
 *   cycle   at each candle's close   perceive ► decide ► execute
 *   guard   at each price            stops, breakers, reconciliation
 *   learn   when there is work       review each closed trade ► update the playbook
 */
export class Loop {
  readonly rules: TradingRules;
  readonly store: AccountStore;
  readonly engine: ExecutionEngine;
  readonly venue: VenuePort;
  readonly guard: Guard;
  readonly execution: Execution;
  readonly cycle: Cycle;
  readonly #reviewer: Reviewer;
  readonly parts: LoopParts;

  constructor(parts: LoopParts, Store = AccountStore) {
    this.parts = parts;
    const { setup, market, learner } = parts;
    this.#reviewer = new Reviewer(parts);
    const emit: Emit = (event) => {
      if (event.type === 'close') this.#reviewer.dueAt = 0;
      parts.emit(event);
    };
    const rules: TradingRules = {
      get params() {
        return learner.playbook().params;
      },
      limits: setup.limits,
      timeframeMs: setup.timeframeMs,
      priceIntervalMs: market.priceIntervalMs ?? 0,
    };
    this.rules = rules;
    this.store = new Store({ ...parts, emit });
    this.engine = new ExecutionEngine({
      ...parts,
      store: this.store,
      alerts: parts.alerts,
      params: () => rules.params,
    });
    this.venue = venueOf(parts.broker, this.store.account, this.engine);
    const trading = { ...parts, rules, store: this.store, engine: this.engine, venue: this.venue };
    this.guard = new Guard(trading);
    this.execution = new Execution(trading, this.guard);
    this.cycle = new Cycle(trading, this.execution);
  }

  learningDue(): boolean {
    return this.parts.clock.now() >= this.#reviewer.dueAt || this.parts.learner.due();
  }

  async learn(eager = false): Promise<void> {
    await this.#reviewer.run(eager);
    if (this.parts.learner.due()) await this.parts.learner.update();
  }
}
