import type { ActionEvent, ExitToFollow } from './actions.ts';
import type { Breaker } from './breakers.ts';
import type { Decision } from './decision.ts';
import type { Position } from './position.ts';
import type { Review } from './review.ts';
import type { ClosedTrade, ExitCommand, Fill } from './trade.ts';

/** A condition that a person should know of. It is announced once when it begins, and once when it ends. */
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

/** The figures behind an alert that the loop raises itself. Other alerts quote an outside service's own text. */
export type AlertFigures =
  | { kind: 'sizes'; venueSize: number; unexplained: number }
  | { kind: 'stray_stops'; stops: { side: string; price: number; venueId: string | null }[] }
  | { kind: 'foreign'; size: number; orders: number }
  | { kind: 'rival_order'; clientId: string }
  | { kind: 'clock_behind'; decidedAt: number };

/** Something that happened in the loop, as data. Logs and notifications put it into words. */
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
  /** `order` is what was sent for an executed open or add on the quote of that moment. */
  | { type: 'decision'; decision: Decision; order: { quantity: number; price: number; stopPrice: number } | null }
  | { type: 'fill'; role: 'open' | 'add' | 'exit'; tradeId: number; fill: Fill; stopPrice: number | null }
  | ActionEvent
  /** The daemon adds `follow`, and the analyst's `reason` if a signal ended the trade. */
  | { type: 'close'; trade: ClosedTrade; equity: number; follow?: ExitToFollow; reason?: string }
  | { type: 'review'; trade: ClosedTrade; review: Review; analyst: string }
  | {
      type: 'playbook';
      outcome: 'adopted' | 'rejected' | 'awaiting_approval' | 'rolled_back';
      /** The version in force afterwards. */
      version: number;
      /** A readable diff, one change a line. */
      changes: string[];
      /** The reason for the outcome, with its evidence. */
      reason: string;
    }
  /** The ceiling on `base_pos_pct` moved. `edge` is the evidence, as a sentence in the configured language. */
  | { type: 'size'; from: number; to: number; edge: string }
  /** The analyst `name` takes the place of `replaced`. With `ended`, a changed configuration undid a promotion. */
  | {
      type: 'promotion';
      outcome: 'promoted' | 'awaiting_approval' | 'ended';
      name: string;
      replaced: string;
      by: 'evidence' | 'person' | 'configuration';
      edge: { days: number; sharpe: number; low: number; high: number } | null;
    }
  /** A challenger has stopped giving signals, or gives them again. */
  | { type: 'challenger'; name: string; on: boolean; detail: string }
  | { type: 'breaker'; breaker: Breaker; on: boolean; until: number | null }
  /** `until` is the end of a timed pause. */
  | { type: 'control'; command: 'pause' | 'resume' | ExitCommand | 'pause_ended'; until?: number }
  | { type: 'trouble'; trouble: Alert; on: boolean; detail: string };

export type EventOf<Type extends LoopEvent['type']> = Extract<LoopEvent, { type: Type }>;

/** True for a decision whose order was sent, and may or may not have filled. */
export const isInDoubt = ({ decision, order }: EventOf<'decision'>): boolean =>
  order !== null && decision.block?.rule === 'unsettled';

/** Announces an event, synchronously and without throwing. Trade events are emitted inside the transaction that records them. */
export type Emit = (event: LoopEvent) => void;

/** These alerts can last for hours and are not urgent, so a restart does not announce them again. */
const LONG_LIVED: Alert[] = ['budget', 'model', 'news'];

/** Tracks the active alerts, and emits one event when an alert begins and one when it ends. */
export class Alerts {
  readonly #active = new Map<Alert, string>();
  readonly #announced: Set<Alert>;
  readonly #emit: Emit;
  readonly #describe: (figures: AlertFigures) => string;

  /** `before` holds the alerts that were active when the last process stopped. `describe` puts figures into words. */
  constructor(
    emit: Emit,
    before: Partial<Record<Alert, string>> = {},
    describe: (figures: AlertFigures) => string = JSON.stringify,
  ) {
    this.#emit = emit;
    this.#describe = describe;
    this.#announced = new Set(LONG_LIVED.filter((alert) => alert in before));
  }

  raise(alert: Alert, cause: string | AlertFigures): void {
    const detail = typeof cause === 'string' ? cause : this.#describe(cause);
    this.#active.getOrInsert(alert, detail);
    if (this.#announced.has(alert)) return;
    this.#announced.add(alert);
    this.#emit({ type: 'trouble', trouble: alert, on: true, detail });
  }

  /** Raises an alert whose cause has changed, so that it is announced even if it is active already. */
  renew(alert: Alert, cause: string): void {
    this.#active.delete(alert);
    this.#announced.delete(alert);
    this.raise(alert, cause);
  }

  clear(alert: Alert): void {
    if (!this.#announced.delete(alert)) return;
    this.#active.delete(alert);
    this.#emit({ type: 'trouble', trouble: alert, on: false, detail: '' });
  }

  active(): Partial<Record<Alert, string>> {
    return Object.fromEntries(this.#active);
  }
}
