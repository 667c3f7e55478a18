// Asks the proposer for values until a try passes on the shown days, and then has the evaluator decide what to adopt.

import {
  atSizeOf,
  type Bounds,
  changedParams,
  clampParams,
  PARAM_NAMES,
  type Params,
  paramChanges,
  round4,
  sameParams,
  withinRanges,
} from '../domain/parameters.ts';
import type { GateEvidence, Try } from '../domain/playbook-records.ts';
import type { RuleDraft } from '../domain/rule.ts';
import { oneLine, truncate } from '../lib/text.ts';
import type { Evaluator } from './gate/evaluator.ts';
import type { Briefing, Proposal, Proposer } from './proposal.ts';
import { proposeAndVerify, type Turn, type VerificationOutcome } from './propose-and-verify.ts';
import { english, type Reasons } from './reasons/english.ts';

const MAX_FEEDBACK_CHARS = 400;

export interface TriesResult {
  /** `asked` holds the proposed values within the bounds, and `passed` the values that may be adopted. */
  asked: Params;
  passed: Params;
  drafts: readonly RuleDraft[];
  reasons: string[];
  evidence: GateEvidence;
  costUsd: number;
}

/**
 * Returns null if the analyst could not be reached. An outage after its first proposal ends the tries, but keeps that
 * proposal.
 */
export async function runTries(
  proposer: Proposer,
  briefing: Omit<Briefing, 'failures'>,
  evaluator: Evaluator,
  bounds: Bounds,
  words: Reasons = english,
): Promise<TriesResult | null> {
  const incumbent = briefing.params;
  const outcome = await proposeAndVerify<Proposal, Try>({
    propose: (failures) => proposer.propose({ ...briefing, failures: failures.map(tryOf) }),
    verify: ({ params }) => test(params, incumbent, evaluator),
  });
  const proposals = outcome.turns.flatMap(({ proposal }) => proposal ?? []);
  if (proposals.length === 0 && outcome.stop !== 'out_of_tries') return null;

  const tries = outcome.turns.map(tryOf);
  const candidates = tries.flatMap(({ params }) => params ?? []);
  // Size is evaluated separately, so a requested size counts even if its try failed.
  const sizes = candidates.map(({ base_pos_pct }) => base_pos_pct);
  const wantedSize = sizes.findLast((size) => size !== incumbent.base_pos_pct) ?? incumbent.base_pos_pct;
  const result = await evaluator.decide(outcome.winner?.verdict.params ?? null, wantedSize);

  // If no parameter was allowed to move, the record shows the requested values instead.
  const tested = candidates.findLast((candidate) => !sameParams(candidate, incumbent));
  const asked = tested ?? clampParams({ ...incumbent, ...proposals.at(-1)?.params }, bounds);
  const drafts = draftsOf(proposals, briefing);
  const satisfied = drafts.length === 0 && proposals.every(({ params }) => sameParams(params, incumbent));
  const reasons = [
    outcome.winner && satisfied ? words.noChange : null,
    result.evidence.held_out ? null : whyNoFinalist(outcome, words),
    ...result.reasons,
    evaluator.held,
    untested(proposals, incumbent, evaluator, bounds, words),
  ];
  return {
    asked,
    passed: result.params,
    drafts,
    reasons: reasons.filter((reason) => reason !== null),
    evidence: { tries, ...result.evidence },
    costUsd: outcome.costUsd,
  };
}

/**
 * Takes the rules of the first try that has any, since later tries only reword them. A rule may cite only shown trades.
 */
function draftsOf(proposals: readonly Proposal[], { trades }: Pick<Briefing, 'trades'>): RuleDraft[] {
  const drafts = proposals.find(({ rules }) => rules.length > 0)?.rules ?? [];
  const shown = trades.map(({ id }) => id);
  return drafts.map((draft) => ({ ...draft, reviews: shown.filter((id) => draft.reviews.includes(id)) }));
}

function whyNoFinalist(
  { turns, winner, stop, reason }: VerificationOutcome<Proposal, Try>,
  words: Reasons,
): string | null {
  if (!winner) return stop === 'out_of_tries' ? words.outOfTries(turns.length) : words.cutShort(reason);
  const fellBehind = turns.some(({ verdict }) => verdict?.params && !verdict.passed);
  return fellBehind ? words.noneAhead : null;
}

/** Describes the requested values that could not move their parameter at all, and so appear in no try. */
function untested(
  proposals: readonly Proposal[],
  incumbent: Params,
  { ranges }: Evaluator,
  bounds: Bounds,
  words: Reasons,
): string | null {
  const requests = PARAM_NAMES.flatMap((name) => {
    const params = proposals.findLast(({ params }) => round4(params[name]) !== incumbent[name])?.params;
    if (!params || withinRanges(params, ranges)[name] !== incumbent[name]) return [];
    const [requested, bounded] = [round4(params[name]), withinRanges(params, bounds)[name]];
    const request = `${name} ${requested}`;
    return requested === bounded ? request : words.pastBound(request, bounded);
  });
  return requests.length > 0 ? words.untested(requests) : null;
}

async function test(proposed: Params, incumbent: Params, evaluator: Evaluator): Promise<Try> {
  const broken = PARAM_NAMES.find((name) => !Number.isFinite(proposed[name]));
  if (broken) return { params: null, changes: [], passed: false, feedback: `${broken} is not a number.` };

  const params = withinRanges(proposed, evaluator.ranges);
  const { passed, feedback } = await evaluator.test(params);
  const notes = changedParams(incumbent, params)
    .filter((name) => round4(proposed[name]) !== params[name])
    .map((name) => `${name} ${proposed[name]} was clamped to ${params[name]}.`);
  // Size is evaluated separately, so a try's changes leave it out.
  const changes = paramChanges(incumbent, atSizeOf(params, incumbent));
  return { params, changes, passed, feedback: [feedback, ...notes].join(' ').trim() };
}

/** The feedback on an unusable answer may quote the answer, so it is shortened to one line. */
const tryOf = ({ verdict, feedback }: Turn<Proposal, Try>): Try =>
  verdict ?? { params: null, changes: [], passed: false, feedback: truncate(oneLine(feedback), MAX_FEEDBACK_CHARS) };
