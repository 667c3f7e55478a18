// What the loop needs from outside. Replay, paper and live differ only in what is plugged in here.

import type { FundingRate } from './broker.ts';
import type { Candle } from './candles.ts';
import type { Decision } from './decision.ts';
import type { Tick } from './fills.ts';
import type { NewsView } from './news.ts';
import type { Playbook } from './playbook.ts';
import type { Review, ReviewInput } from './review.ts';
import type { DecisionInput, Signal } from './signal.ts';

export interface Clock {
  now(): number;
  /** Milliseconds from any starting point, on a clock that is never set. It may stand still while the machine sleeps. */
  monotonic?(): number;
}

/** Methods throw `VenueError` when they cannot answer. */
export interface Market {
  /** The candle length, for a market whose prices all come from candles. */
  readonly priceIntervalMs?: number;
  /** Closed candles that opened at or after `since`, oldest first. The forming one is never among them. */
  candles(stepMs: number, since: number): Promise<Candle[]>;
  /** The last trade. Its time is the clock's; a quote that the venue itself dates as old is an error. */
  price(): Promise<Tick>;
  /** Funding settled after `since`, oldest first, then the rate expected at the next funding time. */
  funding(since: number): Promise<FundingRate[]>;
  /** The newest rate known, with no request. */
  fundingRate(): number | null;
}

export interface News {
  /** What was known at `time`, with no request. */
  at(time: number): NewsView;
}

export type Answer<T> = { costUsd: number; callId: number | null } & (
  | { ok: true; value: T }
  | {
      ok: false;
      /** `budget`: our cap is spent. `unavailable`: ask again later. `invalid`: it answered, but unusably. */
      failure: 'budget' | 'unavailable' | 'invalid';
      detail: string;
    }
);

/** An analyst never throws: a failure is an answer. */
export interface Analyst {
  /** `rules`, or the name that `analystName` gives a model. */
  readonly name: string;
  /** Its prompts are built from the journal's candles and decisions, so a replay has to record them all. */
  readonly readsJournal?: true;
  decide(input: DecisionInput): Promise<Answer<Signal>>;
  review(input: ReviewInput): Promise<Answer<Review>>;
}

export interface Learner {
  /** The version in force, clamped to the bounds and the ceiling on size. Cheap enough to call for every price. */
  playbook(): Playbook;
  /** Picks up what a person changed from another process. */
  refresh(): void;
  /** Sees every decision once, in order: the evidence for the gate and for rule scores. */
  observe(decision: Decision): void;
  /** Stores a challenger's decision, so that its edge is estimated too. `decision.analyst` names the challenger. */
  observeChallenger(decision: Decision): void;
  /** Whether an update or a day's scoring is waiting. Cheap enough to call for every candle. */
  due(): boolean;
  /** Whether `update` is running. */
  updating(): boolean;
  /** Counts a newly stored review toward the next update. */
  reviewed(): void;
  /**
   * Scores the days that have ended and then, unless that was all that was due, proposes, gates and perhaps adopts.
   * If the analyst is unavailable, the update stays due for later.
   */
  update(): Promise<void>;
}
