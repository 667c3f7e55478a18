import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { backoffMs } from '../lib/retry.ts';
import { HOUR_MS, MINUTE_MS } from '../lib/time.ts';

const FIRST_RETRY_MS = 5 * MINUTE_MS;
const LAST_RETRY_MS = 6 * HOUR_MS;

export interface ScheduleState {
  updatedAt: number;
  /** The number of reviews since the last update. */
  reviews: number;
  /** When the gate last tested parameters. */
  gatedAt: number | null;
  /** How often the update that is now due has been attempted. */
  attempts: number;
  retryAt: number;
}

export const SCHEDULE_STATE: StateKey<ScheduleState> = 'playbook_queue';

/** Decides when the next playbook update is due. Its state is in the journal, so a restart or an outage loses none. */
export class Schedule {
  #queue!: ScheduleState;
  readonly #journal: Journal;
  readonly #update: Setup['playbook']['update'];

  constructor(journal: Journal, update: Setup['playbook']['update'], now: number) {
    this.#journal = journal;
    this.#update = update;
    this.#save(
      journal.state.get(SCHEDULE_STATE) ?? { updatedAt: now, reviews: 0, gatedAt: null, attempts: 0, retryAt: 0 },
    );
  }

  due(now: number): boolean {
    const { updatedAt, reviews, retryAt } = this.#queue;
    return now >= retryAt && (reviews >= this.#update.reviews || now - updatedAt >= this.#update.every);
  }

  countReview(): void {
    this.#save({ ...this.#queue, reviews: this.#queue.reviews + 1 });
  }

  /** Schedules the retry before the update begins, so that a crash during it is also followed by a pause. */
  begin(now: number): ScheduleState {
    const { attempts } = this.#queue;
    const retryAt = now + backoffMs(attempts, FIRST_RETRY_MS, LAST_RETRY_MS);
    return this.#save({ ...this.#queue, attempts: attempts + 1, retryAt });
  }

  /** Reviews that came in while the update ran count toward the next. */
  finish(begun: ScheduleState, now: number, gated: boolean): void {
    const reviews = this.#queue.reviews - begun.reviews;
    this.#save({ updatedAt: now, reviews, gatedAt: gated ? now : begun.gatedAt, attempts: 0, retryAt: 0 });
  }

  #save(queue: ScheduleState): ScheduleState {
    this.#queue = queue;
    this.#journal.state.set(SCHEDULE_STATE, queue);
    return queue;
  }
}
