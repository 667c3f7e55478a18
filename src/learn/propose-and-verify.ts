// Asks for proposals until deterministic code passes one or the tries run out. The proposer sees every earlier failure.
import type { Answer } from '../domain/ports.ts';

export const DEFAULT_TRIES = 5;

/** The result of verifying one proposal. Each job extends it with its own evidence. */
export interface Verification {
  passed: boolean;
  /** The reason for the result, in words that the proposer can act on. */
  feedback: string;
}

export interface VerifiedTurn<Proposal, V extends Verification> extends Verification {
  proposal: Proposal;
  verdict: V;
}

/** A turn in which the answer was not a usable proposal. It counts as a try. */
export interface UnusableTurn extends Verification {
  passed: false;
  proposal: null;
  verdict: null;
}

export type Turn<Proposal, V extends Verification> = VerifiedTurn<Proposal, V> | UnusableTurn;

export interface VerificationJob<Proposal, V extends Verification> {
  /** `failures` holds every earlier turn, oldest first. */
  propose(failures: readonly Turn<Proposal, V>[]): Answer<Proposal> | Promise<Answer<Proposal>>;
  verify(proposal: Proposal): V | Promise<V>;
  maxTries?: number;
  /** Called as each turn ends, with its number from 1. */
  onTurn?(turn: Turn<Proposal, V>, number: number): void;
}

export interface VerificationOutcome<Proposal, V extends Verification> {
  turns: Turn<Proposal, V>[];
  /** The last turn, if it passed. */
  winner: VerifiedTurn<Proposal, V> | null;
  /** `budget` and `unavailable` mean that the analyst could not be asked, and not that a proposal failed. */
  stop: 'passed' | 'out_of_tries' | 'budget' | 'unavailable';
  /** Why the tries stopped, as a clause such as "no proposal passed in 5 tries". */
  reason: string;
  costUsd: number;
}

export async function proposeAndVerify<Proposal, V extends Verification>(
  job: VerificationJob<Proposal, V>,
): Promise<VerificationOutcome<Proposal, V>> {
  const { maxTries = DEFAULT_TRIES } = job;
  const turns: Turn<Proposal, V>[] = [];
  let costUsd = 0;

  while (turns.length < maxTries) {
    const answer = await job.propose([...turns]);
    costUsd += answer.costUsd;
    if (!answer.ok && answer.failure !== 'invalid') {
      const reason = `the analyst could not be asked: ${answer.detail}`;
      return { turns, winner: null, stop: answer.failure, reason, costUsd };
    }

    const turn = answer.ok ? verified(answer.value, await job.verify(answer.value)) : unusable(answer.detail);
    turns.push(turn);
    job.onTurn?.(turn, turns.length);
    if (turn.passed) {
      return { turns, winner: turn, stop: 'passed', reason: `try ${turns.length} passed`, costUsd };
    }
  }

  const reason = `no proposal passed in ${maxTries} ${maxTries === 1 ? 'try' : 'tries'}`;
  return { turns, winner: null, stop: 'out_of_tries', reason, costUsd };
}

function verified<Proposal, V extends Verification>(proposal: Proposal, verdict: V): VerifiedTurn<Proposal, V> {
  return { proposal, verdict, passed: verdict.passed, feedback: verdict.feedback };
}

function unusable(detail: string): UnusableTurn {
  return { proposal: null, verdict: null, passed: false, feedback: `The answer was not a usable proposal: ${detail}` };
}
