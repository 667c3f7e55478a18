// The loop's learn stage: it holds the playbook in force, scores its rules and runs updates when they are due.
import type { Decision } from '../domain/decision.ts';
import type { Emit } from '../domain/events.ts';
import type { Playbook } from '../domain/playbook.ts';
import type { Clock, Learner } from '../domain/ports.ts';
import { emptyScore } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import { DAY_MS } from '../lib/time.ts';
import { changesBetween } from './diff.ts';
import { advanceFrozen } from './frozen.ts';
import { JournalSignalHistory, type MarketHistory, MemorySignalHistory } from './gate/signal-history.ts';
import type { Proposer } from './proposal.ts';
import { scoreRules } from './rules/score.ts';
import { Schedule } from './schedule.ts';
import { runUpdate } from './update.ts';
import { inForce, type PlaybookVersion, playbookOf, storeFirstVersion } from './versions.ts';

export interface LearnerParts {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  proposer: Proposer;
  emit: Emit;
  /**
   * The market of a replay. If it is given, signals are collected by `observe`; otherwise they are read from the
   * journal.
   */
  history?: MarketHistory;
  /** Keeps the playbook as it is. */
  frozen?: boolean;
  /** Adopts every proposal untested. Only the benchmark uses this, and no setting turns it on. */
  adoptAll?: boolean;
}

export function createLearner(parts: LearnerParts): Learner {
  const { journal, setup, clock } = parts;
  storeFirstVersion(journal, setup, clock.now());
  if (!parts.frozen) return new GatedLearner(parts);

  const playbook = playbookOf(inForce(journal, setup));
  return { playbook: () => playbook, due: () => false, refresh() {}, observe() {}, reviewed() {}, async update() {} };
}

/** A learner that changes parameters only when the gate passes them. */
class GatedLearner implements Learner {
  readonly #schedule: Schedule;
  readonly #memory: MemorySignalHistory | null;
  #current: PlaybookVersion;
  #playbook: Playbook;
  #saveScoresAt = 0;
  #updating = false;
  readonly #parts: LearnerParts;

  constructor(parts: LearnerParts) {
    this.#parts = parts;
    this.#schedule = new Schedule(parts.journal, parts.setup.playbook.update, parts.clock.now());
    this.#memory = parts.history ? new MemorySignalHistory(parts.history) : null;
    this.#current = this.#read();
    this.#playbook = playbookOf(this.#current);
  }

  playbook(): Playbook {
    return this.#playbook;
  }

  refresh(): void {
    // No other process can change the playbook during a replay.
    if (this.#memory || this.#parts.journal.store(PlaybookStore).versionCount() === this.#current.version) return;
    this.#reload();
  }

  observe(decision: Decision): void {
    this.#memory?.record(decision);
    if (this.#current.rules.length === 0) return;
    scoreRules(this.#current.rules, decision);
    if (decision.time < this.#saveScoresAt) return;

    // A replay is never resumed, so it need not pay for a write at every candle.
    this.#saveScoresAt = this.#memory ? decision.time + DAY_MS : 0;
    this.#saveScores();
  }

  due(): boolean {
    return !this.#updating && this.#schedule.due(this.#parts.clock.now());
  }

  reviewed(): void {
    this.#schedule.countReview();
  }

  async update(): Promise<void> {
    if (this.#updating) return;
    const { journal, setup, clock, proposer, emit, adoptAll = false } = this.#parts;
    const signalHistory = this.#memory ?? new JournalSignalHistory(journal, setup);
    this.#updating = true;
    try {
      const begun = this.#schedule.begin(clock.now());
      this.#saveScores();
      if (!this.#memory) await advanceFrozen(journal, setup, clock.now());
      const result = await runUpdate({ journal, setup, clock, proposer, emit, signalHistory, adoptAll }, begun.gatedAt);
      if (result !== 'postponed') this.#schedule.finish(begun, clock.now(), result === 'gated');
    } finally {
      this.#updating = false;
      this.#reload();
    }
  }

  #saveScores(): void {
    const { journal } = this.#parts;
    journal.transaction(() => {
      for (const rule of this.#current.rules) if (rule.condition) journal.store(RuleStore).saveScore(rule);
    });
    this.#playbook = playbookOf(this.#current);
  }

  /** Reloads the version in force, and emits an event if a person made it. Updates emit their own events. */
  #reload(): void {
    const before = this.#current;
    this.#current = this.#read();
    this.#playbook = playbookOf(this.#current);

    const { version, source, reason } = this.#current;
    if (version === before.version || source === 'update' || source === 'auto_rollback') return;
    const outcome = source === 'rollback' ? 'rolled_back' : 'adopted';
    this.#parts.emit({ type: 'playbook', outcome, version, changes: changesBetween(before, this.#current), reason });
  }

  /** Another analyst or timeframe gives a condition another meaning, so its score starts again. */
  #read(): PlaybookVersion {
    const { journal, setup } = this.#parts;
    const loaded = inForce(journal, setup);
    const source = `${setup.analyst} ${setup.timeframeMs}`;
    for (const rule of loaded.rules.filter(({ score }) => score.source !== source)) {
      rule.score = emptyScore(source);
      rule.supported = false;
      journal.store(RuleStore).saveScore(journal.store(RuleStore).save(rule));
    }
    return loaded;
  }
}
