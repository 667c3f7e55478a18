import type { Troubles } from '../../loop/events.ts';
import type { Fault } from './faults.ts';

/** One unusable reply is noise. This many in a row mean that the bot is no longer trading. */
const UNUSABLE_BEFORE_TROUBLE = 3;

/** Remembers how calls have been going: when to stay away, and what a person should be told. */
export class Health {
  /** Whether the last call failed to get a reply. */
  down = false;
  #unusableInARow = 0;
  #rest: { until: number; detail: string } | null = null;
  #spentPeriod: number | null = null;

  constructor(private readonly troubles: Troubles) {}

  /** Why no call should be made now, if so. */
  restingFor(now: number): string | null {
    return this.#rest && now < this.#rest.until ? this.#rest.detail : null;
  }

  failed({ detail, waitMs = 0 }: Fault, now: number): void {
    this.down = true;
    if (waitMs > 0) this.#rest = { until: now + waitMs, detail };
    this.troubles.raise('model', detail);
  }

  answered(): void {
    this.down = false;
    this.#unusableInARow = 0;
    this.troubles.clear('model');
  }

  answeredUnusably(detail: string): void {
    this.down = false;
    if (++this.#unusableInARow < UNUSABLE_BEFORE_TROUBLE) return;
    this.troubles.raise('model', `${this.#unusableInARow} replies in a row were unusable; the last time, ${detail}`);
  }

  outOfBudget(period: number, detail: string): void {
    this.#spentPeriod = period;
    this.troubles.raise('budget', detail);
  }

  /** A small call may still fit after a large one did not. That is no news, so only a new period ends the trouble. */
  withinBudget(period: number): void {
    if (period !== this.#spentPeriod) this.troubles.clear('budget');
  }
}
