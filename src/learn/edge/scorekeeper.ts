import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Decision } from '../../domain/decision.ts';
import type { Setup } from '../../domain/setup.ts';
import type { Journal } from '../../journal/journal.ts';
import { ScorecardStore } from '../../journal/scorecards.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';
import { resample } from '../../perceive/merge.ts';
import {
  JournalSignalHistory,
  type MarketHistory,
  MemorySignalHistory,
  type SignalHistory,
} from '../gate/signal-history.ts';
import { scoreDays } from './score-days.ts';

/** A long backlog is scored in batches of this many days, with the daemon's other work done in between. */
const BATCH_DAYS = 10;

interface ScoredAnalyst {
  history: SignalHistory;
  /** The midnight before the analyst's newest decision, and the one up to which its days are scored. */
  today: number;
  scoredUntil: number;
}

/** Keeps the stored scorecard of every analyst whose decisions it is shown up to date. */
export class Scorekeeper {
  readonly #analysts = new Map<string, ScoredAnalyst>();
  readonly #journal: Journal;
  readonly #setup: Setup;
  readonly #newHistory: (analyst: string) => SignalHistory;

  /** With `market`, as in a replay, signals are kept in memory. Otherwise they are read from the journal. */
  constructor(journal: Journal, setup: Setup, market?: MarketHistory) {
    this.#journal = journal;
    this.#setup = setup;
    const candles = market && resample(market.series, setup.timeframeMs);
    this.#newHistory = (analyst) =>
      candles ? new MemorySignalHistory(market, candles) : new JournalSignalHistory(journal, { ...setup, analyst });
  }

  historyOf(analyst: string): SignalHistory {
    return this.#scored(analyst).history;
  }

  observe(decision: Decision, analyst: string): void {
    this.#scored(analyst).history.record?.(decision);
    this.decidedAt(decision.time, analyst);
  }

  /** A day can be scored once there is a decision after it, answered or not, since its candles are then known. */
  decidedAt(time: number, analyst: string): void {
    this.#scored(analyst).today = floorTo(time, DAY_MS);
  }

  due(): boolean {
    for (const { today, scoredUntil } of this.#analysts.values()) if (scoredUntil < today) return true;
    return false;
  }

  async update(): Promise<void> {
    for (const [analyst, scored] of this.#analysts) {
      while (scored.scoredUntil < scored.today) {
        scored.scoredUntil = this.#scoreBatch({ ...this.#setup, analyst }, scored);
        if (scored.scoredUntil < scored.today) await nextTurn();
      }
    }
  }

  /** The scorecard is read and written under one lock, since an import may replace it from another process. */
  #scoreBatch(setup: Setup, { history, today }: ScoredAnalyst): number {
    return this.#journal.transaction(() => {
      const { scorecard, days } = scoreDays(this.#journal, setup, history, today, BATCH_DAYS);
      this.#journal.store(ScorecardStore).save(setup, scorecard, days);
      return scorecard.until;
    });
  }

  #scored(analyst: string): ScoredAnalyst {
    return this.#analysts.getOrInsertComputed(analyst, () => ({
      history: this.#newHistory(analyst),
      today: 0,
      scoredUntil: 0,
    }));
  }
}
