// The loop's learn stage: it holds the playbook in force, scores its rules and its analysts, sets the
// ceiling on size, and runs updates when they are due.
import type { Decision } from '../domain/decision.ts';
import type { Emit } from '../domain/events.ts';
import type { Playbook } from '../domain/playbook.ts';
import type { Clock, Learner } from '../domain/ports.ts';
import { recordedSignalOf } from '../domain/recorded-signal.ts';
import { emptyScore } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import { EvidenceStore } from '../journal/evidence.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import { ScorecardStore } from '../journal/scorecards.ts';
import { DAY_MS } from '../lib/time.ts';
import { changesBetween } from './diff.ts';
import { ceilingPct, setCeiling } from './edge/ceiling.ts';
import { edgeSentence } from './edge/report.ts';
import { Scorekeeper } from './edge/scorekeeper.ts';
import { advanceFrozen } from './frozen.ts';
import type { MarketHistory } from './gate/signal-history.ts';
import type { Proposer } from './proposal.ts';
import { rosterOf } from './roster.ts';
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
  /** Keeps the playbook as it is, at a constant size. */
  frozen?: boolean;
  /** Adopts every proposal untested, at a constant size. Only the benchmark uses this, and no setting turns it on. */
  adoptAll?: boolean;
}

export function createLearner(parts: LearnerParts): Learner {
  const { journal, setup, clock } = parts;
  storeFirstVersion(journal, setup, clock.now());
  if (!parts.frozen) return new GatedLearner(parts);

  const playbook = playbookOf(inForce(journal, setup), null);
  return {
    playbook: () => playbook,
    due: () => false,
    updating: () => false,
    observeChallenger: (decision) => storeShadowSignal(parts, decision),
    refresh() {},
    observe() {},
    reviewed() {},
    async update() {},
  };
}

/** The reason is kept, since a challenger is shown its own earlier answers. */
function storeShadowSignal({ journal, setup: { timeframeMs } }: LearnerParts, decision: Decision): void {
  const { analyst, time, signal, costUsd } = decision;
  const recorded = recordedSignalOf(decision);
  const stored = recorded && { ...recorded, reason: signal.reason };
  journal.store(EvidenceStore).addShadowSignal({ analyst, timeframeMs }, time, stored, costUsd);
}

/** A learner that changes parameters only when the gate passes them. */
class GatedLearner implements Learner {
  readonly #schedule: Schedule;
  readonly #scorekeeper: Scorekeeper;
  readonly #inReplay: boolean;
  /** The analyst in charge at the last read. A promotion changes `setup.analyst`. */
  #analyst = '';
  #current!: PlaybookVersion;
  #playbook!: Playbook;
  #ceilingPct: number | null = null;
  /** The ceiling that a person last heard of. */
  #toldPct: number | null;
  #price = 0;
  #saveScoresAt = 0;
  #updating = false;
  readonly #parts: LearnerParts;

  constructor(parts: LearnerParts) {
    const { journal, setup, clock, history } = parts;
    this.#parts = parts;
    this.#inReplay = history !== undefined;
    this.#schedule = new Schedule(journal, setup.playbook.update, clock.now());
    this.#scorekeeper = new Scorekeeper(journal, setup, history);
    const [last] = journal.decisions.list(1);
    // A single run learns before its challengers have answered, so their days cannot wait for their next answer.
    const analysts = [setup.analyst, ...rosterOf(setup).map(({ analyst }) => analyst)];
    if (last) for (const analyst of analysts) this.#scorekeeper.decidedAt(last.time, analyst);
    this.#price = last?.price ?? 0;
    this.#toldPct = ceilingPct(journal, setup);
    this.#read();
    this.#toldPct ??= this.#ceilingPct;
  }

  playbook(): Playbook {
    return this.#playbook;
  }

  refresh(): void {
    const { journal, setup } = this.#parts;
    // No other process can change the playbook during a replay.
    const edited = !this.#inReplay && journal.store(PlaybookStore).versionCount() !== this.#current.version;
    if (edited || setup.analyst !== this.#analyst) this.#reload();
  }

  observe(decision: Decision): void {
    this.#scorekeeper.observe(decision, this.#analyst);
    this.#price = decision.input?.snapshot.price ?? this.#price;
    if (this.#current.rules.length === 0) return;
    scoreRules(this.#current.rules, decision);
    if (decision.time < this.#saveScoresAt) return;

    // A replay is never resumed, so it need not pay for a write at every candle.
    this.#saveScoresAt = this.#inReplay ? decision.time + DAY_MS : 0;
    this.#saveScores();
  }

  observeChallenger(decision: Decision): void {
    storeShadowSignal(this.#parts, decision);
    this.#scorekeeper.observe(decision, decision.analyst);
  }

  updating(): boolean {
    return this.#updating;
  }

  due(): boolean {
    return !this.#updating && (this.#scorekeeper.due() || this.#schedule.due(this.#parts.clock.now()));
  }

  reviewed(): void {
    this.#schedule.countReview();
  }

  async update(): Promise<void> {
    if (this.#updating) return;
    this.#updating = true;
    try {
      const daysToScore = this.#scorekeeper.due();
      await this.#scorekeeper.update();
      this.#setCeiling();
      this.#tellCeiling();
      if (!daysToScore || this.#schedule.due(this.#parts.clock.now())) await this.#updatePlaybook();
    } finally {
      this.#updating = false;
    }
  }

  async #updatePlaybook(): Promise<void> {
    const { journal, setup, clock, proposer, emit, adoptAll = false } = this.#parts;
    const signalHistory = this.#scorekeeper.historyOf(this.#analyst);
    try {
      const begun = this.#schedule.begin(clock.now());
      this.#saveScores();
      if (!this.#inReplay) await advanceFrozen(journal, setup, clock.now());
      const result = await runUpdate({ journal, setup, clock, proposer, emit, signalHistory, adoptAll }, begun.gatedAt);
      if (result !== 'postponed') this.#schedule.finish(begun, clock.now(), result === 'gated');
    } finally {
      this.#reload();
    }
  }

  #setCeiling(): void {
    const { journal, setup, adoptAll } = this.#parts;
    if (!adoptAll) setCeiling(journal, setup, this.#current.params, this.#price);
    this.#ceilingPct = ceilingPct(journal, setup);
    this.#playbook = playbookOf(this.#current, this.#ceilingPct);
  }

  /** Records the ceiling and announces a move. The lowest ceiling follows the venue's smallest order without a word. */
  #tellCeiling(): void {
    const { journal, setup, emit } = this.#parts;
    const [from, to] = [this.#toldPct, this.#ceilingPct];
    const { start } = setup.playbook.params.base_pos_pct;
    const scorecards = journal.store(ScorecardStore);
    scorecards.noteCeiling(setup, to);
    this.#toldPct = to;
    if (from === null || to === null || from === to || Math.max(from, to) < start) return;
    emit({ type: 'size', from, to, edge: edgeSentence(scorecards.get(setup), setup) });
  }

  #saveScores(): void {
    const { journal } = this.#parts;
    journal.transaction(() => {
      for (const rule of this.#current.rules) if (rule.condition) journal.store(RuleStore).saveScore(rule);
    });
    this.#playbook = playbookOf(this.#current, this.#ceilingPct);
  }

  /** Reloads the version in force, and emits an event if a person made it. Updates emit their own events. */
  #reload(): void {
    const before = this.#current;
    this.#read();
    this.#tellCeiling();

    const { version, source, reason } = this.#current;
    if (version === before.version || source === 'update' || source === 'auto_rollback') return;
    const outcome = source === 'rollback' ? 'rolled_back' : 'adopted';
    this.#parts.emit({ type: 'playbook', outcome, version, changes: changesBetween(before, this.#current), reason });
  }

  /** Another analyst or timeframe gives a condition another meaning, so its score starts again. */
  #read(): void {
    const { journal, setup } = this.#parts;
    const loaded = inForce(journal, setup);
    const source = `${setup.analyst} ${setup.timeframeMs}`;
    for (const rule of loaded.rules.filter(({ score }) => score.source !== source)) {
      rule.score = emptyScore(source);
      rule.supported = false;
      journal.store(RuleStore).saveScore(journal.store(RuleStore).save(rule));
    }
    this.#analyst = setup.analyst;
    this.#current = loaded;
    this.#setCeiling();
  }
}
