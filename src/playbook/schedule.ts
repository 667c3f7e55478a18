import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { HOUR_MS, MINUTE_MS } from '../lib/time.ts';
import type { Setup } from '../loop/setup.ts';

const FIRST_RETRY_MS = 5 * MINUTE_MS;
const LAST_RETRY_MS = 6 * HOUR_MS;

export interface Queue {
  updatedAt: number;
  /** Reviews since then. */
  reviews: number;
  /** When the gate last sat. */
  gatedAt: number | null;
  /** Attempts at the update now due, and when the next may start. */
  attempts: number;
  retryAt: number;
}

export const QUEUE: StateKey<Queue> = 'playbook_queue';

/** When the next update is due. It lives in the journal, so neither a restart nor an outage loses one. */
export class Schedule {
  #queue!: Queue;
  readonly #journal: Journal;
  readonly #update: Setup['playbook']['update'];

  constructor(journal: Journal, update: Setup['playbook']['update'], now: number) {
    this.#journal = journal;
    this.#update = update;
    this.#save(journal.state.get(QUEUE) ?? { updatedAt: now, reviews: 0, gatedAt: null, attempts: 0, retryAt: 0 });
  }

  due(now: number): boolean {
    const { updatedAt, reviews, retryAt } = this.#queue;
    return now >= retryAt && (reviews >= this.#update.reviews || now - updatedAt >= this.#update.every);
  }

  countReview(): void {
    this.#save({ ...this.#queue, reviews: this.#queue.reviews + 1 });
  }

  /** Books the retry before the work begins, so that even a crash in it is followed by a pause. */
  begin(now: number): Queue {
    const { attempts } = this.#queue;
    const retryAt = now + Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** attempts);
    return this.#save({ ...this.#queue, attempts: attempts + 1, retryAt });
  }

  /** Reviews that came in while the update ran count toward the next. */
  finish(begun: Queue, now: number, gated: boolean): void {
    const reviews = this.#queue.reviews - begun.reviews;
    this.#save({ updatedAt: now, reviews, gatedAt: gated ? now : begun.gatedAt, attempts: 0, retryAt: 0 });
  }

  #save(queue: Queue): Queue {
    this.#queue = queue;
    this.#journal.state.set(QUEUE, queue);
    return queue;
  }
}
