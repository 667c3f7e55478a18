import { Books } from '../execute/books.ts';
import { Desk } from '../execute/desk.ts';
import { Reviewer } from '../review/reviewer.ts';
import { Cycle } from './cycle.ts';
import type { Emit } from './events.ts';
import { Execution } from './execution.ts';
import { Guard } from './guard.ts';
import type { Parts } from './parts.ts';

/**
 * The kernel. A replay and the daemon drive the same three jobs:
 *
 *   cycle   at each candle's close   perceive ► decide ► execute
 *   guard   at each price            stops, breakers, reconciliation
 *   learn   when there is work       review each closed trade ► update the playbook
 */
export class Loop {
  readonly books: Books;
  readonly desk: Desk;
  readonly guard: Guard;
  readonly execution: Execution;
  readonly cycle: Cycle;
  readonly #reviewer: Reviewer;
  readonly parts: Parts;

  constructor(parts: Parts) {
    this.parts = parts;
    const { journal, troubles, clock, learner } = parts;
    this.#reviewer = new Reviewer(parts);
    const emit: Emit = (event) => {
      if (event.type === 'close') this.#reviewer.dueAt = 0;
      parts.emit(event);
    };
    this.books = new Books(journal, emit, troubles, clock.now(), parts.lean);
    this.desk = new Desk({ ...parts, books: this.books, params: () => learner.playbook().params });
    this.guard = new Guard(parts, this.books, this.desk);
    this.execution = new Execution(parts, this.books, this.desk, this.guard);
    this.cycle = new Cycle(parts, this.books, this.execution);
  }

  learningDue(): boolean {
    return this.parts.clock.now() >= this.#reviewer.dueAt || this.parts.learner.due();
  }

  async learn(eager = false): Promise<void> {
    await this.#reviewer.run(eager);
    if (this.parts.learner.due()) await this.parts.learner.update();
  }
}
