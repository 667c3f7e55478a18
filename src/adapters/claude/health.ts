import { HOUR_MS } from '../../lib/time.ts';
import type { Troubles } from '../../loop/events.ts';
import type { Question } from '../../loop/model.ts';
import type { Fault } from './faults.ts';

/** One unusable reply is noise. This many in a row mean that the bot is no longer trading. */
const UNUSABLE_BEFORE_TROUBLE = 3;

/**
 * A lost call counts at its full price, so retried reviews would drain the budget during an outage. After this many,
 * all but decisions wait until one gets a reply or the time is up.
 */
const LOST_BEFORE_WAITING = 3;
const WAIT_AFTER_LOSSES_MS = 2 * HOUR_MS;

interface Rest {
  until: number;
  detail: string;
  decisionsToo: boolean;
}

/** Remembers how calls have been going: when to stay away, and what a person should be told. */
export class Health {
  /** Whether the last call failed to get a reply. */
  down = false;
  #lostSinceReply = 0;
  #unusableInARow = 0;
  #rest: Rest | null = null;
  #spentPeriod: number | null = null;
  readonly #troubles: Troubles;

  constructor(troubles: Troubles) {
    this.#troubles = troubles;
  }

  /** Why no such call should be made now, if so. */
  restingFor(purpose: Question<unknown>['purpose'], now: number): string | null {
    const rest = this.#rest;
    return rest && now < rest.until && (rest.decisionsToo || purpose !== 'decide') ? rest.detail : null;
  }

  failed({ kind, detail, waitMs = 0 }: Fault, now: number): void {
    this.down = true;
    if (waitMs > 0) this.#rest = { until: now + waitMs, detail, decisionsToo: true };
    if (kind === 'lost' && ++this.#lostSinceReply >= LOST_BEFORE_WAITING) {
      this.#rest = { until: now + WAIT_AFTER_LOSSES_MS, detail, decisionsToo: false };
    }
    this.#troubles.raise('model', detail);
  }

  /** `flaw` says what made the reply unusable, if anything did. */
  answered(flaw: string | null): void {
    this.down = false;
    this.#rest = null;
    this.#lostSinceReply = 0;
    this.#unusableInARow = flaw === null ? 0 : this.#unusableInARow + 1;
    if (flaw === null) this.#troubles.clear('model');
    if (this.#unusableInARow < UNUSABLE_BEFORE_TROUBLE) return;
    this.#troubles.raise('model', `${this.#unusableInARow} replies in a row were unusable; the last time, ${flaw}`);
  }

  outOfBudget(period: number, detail: string): void {
    this.#spentPeriod = period;
    this.#troubles.raise('budget', detail);
  }

  /** A small call may still fit after a large one did not. That is no news, so only a new period ends the trouble. */
  withinBudget(period: number): void {
    if (period !== this.#spentPeriod) this.#troubles.clear('budget');
  }
}
