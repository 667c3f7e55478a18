import type { Breaker } from './breakers.ts';
import type { Decision } from './decision.ts';
import type { Position } from './position.ts';
import type { Review } from './review.ts';
import type { ClosedTrade, Fill } from './trade.ts';

/** A condition that a person should know of. It is told once when it begins, and once when it ends. */
export type Alert =
  | 'market_data'
  | 'venue'
  | 'venue_config'
  | 'foreign_activity'
  | 'books_disagree'
  | 'stop_failed'
  | 'stray_stop'
  | 'exit_blocked'
  | 'second_daemon'
  | 'unsafe_shutdown'
  | 'stalled'
  | 'model'
  | 'budget'
  | 'news'
  | 'journal';

/** What happened, as data. Logs and notifications put it into words. */
export type LoopEvent =
  | {
      type: 'started';
      mode: string;
      venue: string;
      symbol: string;
      timeframe: string;
      analyst: string;
      equity: number;
      /** The settings that differ from the last run's, one a line. */
      changes?: string[];
    }
  | { type: 'stopped'; position: Position | null }
  /** `order` is what was sent for an executed open or add, so that a person can follow it by hand. */
  | { type: 'decision'; decision: Decision; order: { quantity: number; price: number; stopPrice: number } | null }
  | { type: 'fill'; role: 'open' | 'add' | 'exit'; tradeId: number; fill: Fill; stopPrice: number | null }
  | { type: 'close'; trade: ClosedTrade; equity: number }
  | { type: 'review'; trade: ClosedTrade; review: Review; analyst: string }
  | {
      type: 'playbook';
      outcome: 'adopted' | 'rejected' | 'awaiting_approval' | 'rolled_back';
      /** The version in force afterwards. */
      version: number;
      /** A readable diff, one change a line. */
      changes: string[];
      /** Why, with the evidence. */
      reason: string;
    }
  | { type: 'breaker'; breaker: Breaker; on: boolean; until: number | null }
  | { type: 'control'; command: 'pause' | 'resume' | 'flatten' }
  | { type: 'trouble'; trouble: Alert; on: boolean; detail: string };

/** Synchronous and never throws. Trade events are emitted inside the transaction that records them. */
export type Emit = (event: LoopEvent) => void;

/** These can last for hours and need no hurry, so a restart, or the next `run --once`, does not tell them again. */
const TOLD_ONCE: Alert[] = ['budget', 'model', 'news'];

/** Turns a stream of "is it wrong now?" into one event at the start of a trouble and one at its end. */
export class Alerts {
  readonly #active = new Map<Alert, string>();
  readonly #told: Set<Alert>;
  readonly #emit: Emit;

  /** `before` holds what was active when the last process stopped. */
  constructor(emit: Emit, before: Partial<Record<Alert, string>> = {}) {
    this.#emit = emit;
    this.#told = new Set(TOLD_ONCE.filter((trouble) => trouble in before));
  }

  raise(trouble: Alert, detail: string): void {
    if (!this.#active.has(trouble)) this.#active.set(trouble, detail);
    if (this.#told.has(trouble)) return;
    this.#told.add(trouble);
    this.#emit({ type: 'trouble', trouble, on: true, detail });
  }

  clear(trouble: Alert): void {
    if (!this.#told.delete(trouble)) return;
    this.#active.delete(trouble);
    this.#emit({ type: 'trouble', trouble, on: false, detail: '' });
  }

  active(): Partial<Record<Alert, string>> {
    return Object.fromEntries(this.#active);
  }
}
