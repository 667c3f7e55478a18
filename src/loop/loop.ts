import type { Emit } from '../domain/events.ts';
import { AccountStore } from '../execute/account-store.ts';
import { ExecutionEngine } from '../execute/execution-engine.ts';
import { Reviewer } from '../review/reviewer.ts';
import { Cycle } from './cycle.ts';
import { Execution } from './execution.ts';
import { Guard } from './guard.ts';
import type { LoopParts } from './parts.ts';

/**
 * The kernel. A replay and the daemon drive the same three jobs:
 *
 *   cycle   at each candle's close   perceive ► decide ► execute
 *   guard   at each price            stops, breakers, reconciliation
 *   learn   when there is work       review each closed trade ► update the playbook
 */
export class Loop {
  readonly store: AccountStore;
  readonly engine: ExecutionEngine;
  readonly guard: Guard;
  readonly execution: Execution;
  readonly cycle: Cycle;
  readonly #reviewer: Reviewer;
  readonly parts: LoopParts;

  constructor(parts: LoopParts) {
    this.parts = parts;
    const { journal, troubles, clock, learner } = parts;
    this.#reviewer = new Reviewer(parts);
    const emit: Emit = (event) => {
      if (event.type === 'close') this.#reviewer.dueAt = 0;
      parts.emit(event);
    };
    this.store = new AccountStore(journal, emit, troubles, clock.now(), parts.lean);
    this.engine = new ExecutionEngine({ ...parts, books: this.store, params: () => learner.playbook().params });
    this.guard = new Guard(parts, this.store, this.engine);
    this.execution = new Execution(parts, this.store, this.engine, this.guard);
    this.cycle = new Cycle(parts, this.store, this.execution);
  }

  learningDue(): boolean {
    return this.parts.clock.now() >= this.#reviewer.dueAt || this.parts.learner.due();
  }

  async learn(eager = false): Promise<void> {
    await this.#reviewer.run(eager);
    if (this.parts.learner.due()) await this.parts.learner.update();
  }
}
