import type { Question } from '../../domain/model.ts';
import { HOUR_MS } from '../../lib/time.ts';
import type { ModelFault } from './faults.ts';

/** One unusable reply needs no alert, but this many in a row mean that the bot is no longer trading. */
const UNUSABLE_BEFORE_ALERT = 3;

/**
 * A lost call counts at its full price, so retried reviews would drain the budget during an outage. After this many
 * losses, only decisions are sent until one gets a reply or the wait is over.
 */
const LOST_BEFORE_WAITING = 3;
const WAIT_AFTER_LOSSES_MS = 2 * HOUR_MS;

export interface ModelAlerts {
  raise(alert: 'model' | 'budget', detail: string): void;
  clear(alert: 'model' | 'budget'): void;
}

interface CallPause {
  until: number;
  detail: string;
  decisionsToo: boolean;
}

/** Tracks a model's recent failures, pauses calls after them, and raises and clears the owner's alerts. */
export class ModelHealth {
  /** Whether the last call failed to get a reply. */
  down = false;
  #lostSinceReply = 0;
  #unusableInARow = 0;
  #pause: CallPause | null = null;
  #spentPeriod: number | null = null;
  readonly #alerts: ModelAlerts;

  constructor(alerts: ModelAlerts) {
    this.#alerts = alerts;
  }

  /** Returns why calls of this purpose are paused, or null if they are not. */
  pauseReason(purpose: Question<unknown>['purpose'], now: number): string | null {
    const pause = this.#pause;
    return pause && now < pause.until && (pause.decisionsToo || purpose !== 'decide') ? pause.detail : null;
  }

  failed({ kind, detail, waitMs = 0 }: ModelFault, now: number): void {
    this.down = true;
    if (waitMs > 0) this.#pause = { until: now + waitMs, detail, decisionsToo: true };
    if (kind === 'lost' && ++this.#lostSinceReply >= LOST_BEFORE_WAITING) {
      this.#pause = { until: now + WAIT_AFTER_LOSSES_MS, detail, decisionsToo: false };
    }
    this.#alerts.raise('model', detail);
  }

  /** `flaw` says what made the reply unusable, if anything did. */
  answered(flaw: string | null): void {
    this.down = false;
    this.#pause = null;
    this.#lostSinceReply = 0;
    this.#unusableInARow = flaw === null ? 0 : this.#unusableInARow + 1;
    if (flaw === null) this.#alerts.clear('model');
    if (this.#unusableInARow < UNUSABLE_BEFORE_ALERT) return;
    this.#alerts.raise('model', `${this.#unusableInARow} replies in a row were unusable; the last time, ${flaw}`);
  }

  outOfBudget(period: number, detail: string): void {
    this.#spentPeriod = period;
    this.#alerts.raise('budget', detail);
  }

  /** A small call may still fit after a large one did not, so only a new budget period clears the alert. */
  withinBudget(period: number): void {
    if (period !== this.#spentPeriod) this.#alerts.clear('budget');
  }
}
