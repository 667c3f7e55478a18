import { aboutChallenger } from '../config/challengers.ts';
import type { Decision } from '../domain/decision.ts';
import { withAvoidingRule } from '../domain/entry-rules.ts';
import type { Emit } from '../domain/events.ts';
import type { Analyst, Answer, Learner } from '../domain/ports.ts';
import type { Setup } from '../domain/setup.ts';
import type { DecisionInput, Signal } from '../domain/signal.ts';
import type { Journal } from '../journal/journal.ts';
import { PaperAccount, type PaperPast } from '../learn/paper-account.ts';
import { nameOf } from '../learn/roster.ts';
import { messageOf } from '../lib/errors.ts';

/** One failed call is no news. After this many in a row a person is told, and a replay stops waiting for it. */
const FAILURES_TO_TELL = 3;

/** An analyst that can also decide for a paper position, whose past it is then shown in place of the account's. */
export interface Contender extends Analyst {
  /** True if it is shown no rule and no lesson. No rule binds its paper position either. */
  readonly withholdsPlaybook?: boolean;
  decide(input: DecisionInput, paperPast?: () => PaperPast): Promise<Answer<Signal>>;
}

interface ChallengerParts {
  setup: Setup;
  journal: Journal;
  learner: Learner;
  emit: Emit;
  /** Every analyst of the roster, including the one in charge. */
  contenders: readonly Contender[];
}

export interface DroppedChallenger {
  time: number;
  detail: string;
}

interface Challenger {
  contender: Contender;
  account: PaperAccount;
  /** The call that is under way, if any. */
  asking: Promise<void> | null;
  failures: number;
}

/**
 * Asks the analysts that are not in charge. They are given no broker and no real account, so they cannot trade, and the
 * cycle never waits for them.
 */
export class Challengers {
  /** The challengers that a replay has stopped asking, by key. A daemon never stops. */
  readonly dropped = new Map<string, DroppedChallenger>();
  readonly #challengers: Challenger[];
  readonly #parts: ChallengerParts;

  constructor(parts: ChallengerParts) {
    const { journal, setup, contenders } = parts;
    this.#parts = parts;
    this.#challengers = contenders.map((contender) => ({
      contender,
      account: new PaperAccount(journal, { ...setup, analyst: contender.name }),
      asking: null,
      failures: 0,
    }));
  }

  /** Starts a call for each challenger on a candle that the analyst in charge is done with. */
  ask(decision: Decision): void {
    if (!decision.input) return;
    const input = { ...decision.input, avoidedBy: undefined, playbook: this.#parts.learner.playbook() };
    for (const challenger of this.#challengers) {
      const { name } = challenger.contender;
      if (name === this.#parts.setup.analyst || challenger.asking || this.dropped.has(name)) continue;
      challenger.asking = this.#askOne(challenger, decision, input)
        .catch((error) => this.#failed(challenger, input.time, 'unavailable', messageOf(error)))
        .finally(() => {
          challenger.asking = null;
        });
    }
  }

  /** Resolves when no call is under way. A replay and a single run wait for this before they go on. */
  async settled(): Promise<void> {
    await Promise.all(this.#challengers.map(({ asking }) => asking));
  }

  async #askOne(challenger: Challenger, decision: Decision, shared: DecisionInput): Promise<void> {
    const { contender, account } = challenger;
    const { time } = shared;
    const input = { ...shared, position: account.positionAt(time) };
    // As with the analyst in charge, no call is paid for while nothing is held and nothing may be opened.
    const rule = decision.block?.rule;
    if (!input.position && !decision.answered && (rule === 'paused' || rule === 'blackout')) return;

    const answer = await contender.decide(input, () => account.pastAt(time));
    const signal = answer.ok ? answer.value : decision.signal;
    this.#parts.learner.observeChallenger({
      ...decision,
      analyst: contender.name,
      answered: answer.ok,
      signal,
      input: contender.withholdsPlaybook ? input : withAvoidingRule(input, signal),
      executed: false,
      block: null,
      costUsd: answer.costUsd,
      callId: answer.callId,
    });
    if (!answer.ok) return this.#failed(challenger, time, answer.failure, answer.detail);
    if (challenger.failures >= FAILURES_TO_TELL) this.#tellHealth(challenger, false, '');
    challenger.failures = 0;
  }

  #failed(challenger: Challenger, time: number, failure: 'budget' | 'unavailable' | 'invalid', cause: string): void {
    const detail = aboutChallenger(cause);
    const before = challenger.failures;
    challenger.failures = failure === 'budget' ? Math.max(before, FAILURES_TO_TELL) : before + 1;
    if (challenger.failures < FAILURES_TO_TELL) return;
    if (before < FAILURES_TO_TELL) this.#tellHealth(challenger, true, detail);
    if (this.#parts.setup.mode === 'replay' && failure !== 'invalid')
      this.dropped.set(challenger.contender.name, { time, detail });
  }

  #tellHealth({ contender }: Challenger, on: boolean, detail: string): void {
    const { emit, setup } = this.#parts;
    emit({ type: 'challenger', name: nameOf(setup, contender.name), on, detail });
  }
}
