// The proposer's tries before a judge, and the judge's one ruling on them.
import { type Outcome, proposeAndVerify, type Turn } from '../backtest/verify.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { atSizeOf, type Bounds, changedParams, clampParams, round4, sameParams, withinRanges } from './bounds.ts';
import { paramChanges } from './diff.ts';
import type { Judge } from './gate/judge.ts';
import { PARAM_NAMES, type Params } from './playbook.ts';
import type { Briefing, Proposal, Proposer, RuleDraft } from './proposal.ts';
import type { Evidence, Try } from './records.ts';

const MAX_FEEDBACK_CHARS = 400;

export interface Heard {
  /** What was proposed, within the bounds, and what of it passed. */
  asked: Params;
  passed: Params;
  drafts: readonly RuleDraft[];
  reasons: string[];
  evidence: Evidence;
  costUsd: number;
}

/** Null if the analyst could not be asked. An outage after its first proposal only ends the tries: that one is paid for. */
export async function hear(
  proposer: Proposer,
  briefing: Omit<Briefing, 'failures'>,
  judge: Judge,
  bounds: Bounds,
): Promise<Heard | null> {
  const incumbent = briefing.params;
  const outcome = await proposeAndVerify<Proposal, Try>({
    propose: (failures) => proposer.propose({ ...briefing, failures: failures.map(tryOf) }),
    verify: ({ params }) => test(params, incumbent, judge),
  });
  const proposals = outcome.turns.flatMap(({ proposal }) => proposal ?? []);
  if (proposals.length === 0 && outcome.stop !== 'out_of_tries') return null;

  const tries = outcome.turns.map(tryOf);
  const candidates = tries.flatMap(({ params }) => params ?? []);
  // Size is judged apart, so a wish for it stands even if the try that carried it failed.
  const sizes = candidates.map(({ base_pos_pct }) => base_pos_pct);
  const wantedSize = sizes.findLast((size) => size !== incumbent.base_pos_pct) ?? incumbent.base_pos_pct;
  const ruling = await judge.rule(outcome.winner?.verdict.params ?? null, wantedSize);

  // Where the judge held everything still, the record shows what was wished for instead.
  const tested = candidates.findLast((candidate) => !sameParams(candidate, incumbent));
  const asked = tested ?? clampParams({ ...incumbent, ...proposals.at(-1)?.params }, bounds);
  const drafts = draftsOf(proposals, briefing);
  const satisfied = drafts.length === 0 && proposals.every(({ params }) => sameParams(params, incumbent));
  const reasons = [
    outcome.winner && satisfied ? 'The analyst proposed no change.' : null,
    ruling.evidence.held_out ? null : whyNoFinalist(outcome),
    ...ruling.reasons,
    judge.held,
    untested(proposals, incumbent, judge, bounds),
  ];
  return {
    asked,
    passed: ruling.params,
    drafts,
    reasons: reasons.filter((reason) => reason !== null),
    evidence: { tries, ...ruling.evidence },
    costUsd: outcome.costUsd,
  };
}

/** Later tries only repeat the first rules in other words. A rule can come only from a trade that was shown. */
function draftsOf(proposals: readonly Proposal[], { trades }: Pick<Briefing, 'trades'>): RuleDraft[] {
  const drafts = proposals.find(({ rules }) => rules.length > 0)?.rules ?? [];
  const shown = trades.map(({ id }) => id);
  return drafts.map((draft) => ({ ...draft, reviews: shown.filter((id) => draft.reviews.includes(id)) }));
}

function whyNoFinalist({ turns, winner, reason }: Outcome<Proposal, Try>): string | null {
  const opening = 'The stops and the confidence floor stay';
  if (!winner) return `${opening}: ${reason}.`;
  const fellBehind = turns.some(({ verdict }) => verdict?.params && !verdict.passed);
  return fellBehind ? `${opening}: no try was ahead on the shown days.` : null;
}

/** The wishes that could not move their parameter at all, and so appear in no try. */
function untested(proposals: readonly Proposal[], incumbent: Params, { ranges }: Judge, bounds: Bounds): string | null {
  const wishes = PARAM_NAMES.flatMap((name) => {
    const params = proposals.findLast(({ params }) => round4(params[name]) !== incumbent[name])?.params;
    if (!params || withinRanges(params, ranges)[name] !== incumbent[name]) return [];
    const [wish, bounded] = [round4(params[name]), withinRanges(params, bounds)[name]];
    return `${name} ${wish}${wish === bounded ? '' : ` (past its bound of ${bounded})`}`;
  });
  return wishes.length > 0 ? `Asked for, but not tested: ${wishes.join(', ')}.` : null;
}

async function test(proposed: Params, incumbent: Params, judge: Judge): Promise<Try> {
  const broken = PARAM_NAMES.find((name) => !Number.isFinite(proposed[name]));
  if (broken) return { params: null, changes: [], passed: false, feedback: `${broken} is not a number.` };

  const params = withinRanges(proposed, judge.ranges);
  const { passed, feedback } = await judge.test(params);
  const notes = changedParams(incumbent, params)
    .filter((name) => round4(proposed[name]) !== params[name])
    .map((name) => `${name} ${proposed[name]} was clamped to ${params[name]}.`);
  // Size is judged apart, so a try's result says nothing about it.
  const changes = paramChanges(incumbent, atSizeOf(params, incumbent));
  return { params, changes, passed, feedback: [feedback, ...notes].join(' ').trim() };
}

/** The reason that an answer was unusable may quote it. */
const tryOf = ({ verdict, feedback }: Turn<Proposal, Try>): Try =>
  verdict ?? { params: null, changes: [], passed: false, feedback: truncate(oneLine(feedback), MAX_FEEDBACK_CHARS) };
