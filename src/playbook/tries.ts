// The proposer's tries before a judge, and the judge's one ruling on them.
import { proposeAndVerify, type Turn } from '../backtest/verify.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { type Bounds, changedParams, clampParams, withinRanges } from './bounds.ts';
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
  const lastWord = tries.findLast(({ params }) => params)?.params ?? incumbent;
  const ruling = await judge.rule(outcome.winner?.verdict.params ?? null, lastWord.base_pos_pct);

  // Where the judge held everything still, the record shows what was wished for instead.
  const tested = tries.findLast(({ changes }) => changes.length > 0)?.params;
  const asked = tested ?? clampParams({ ...incumbent, ...proposals.at(-1)?.params }, bounds);
  const failed = tries.findLast(({ passed }) => !passed);
  const ending = outcome.winner ? 'the analyst gave up' : outcome.reason;
  const noFinalist = failed && !ruling.evidence.held_out ? [`The stops and the floor stay: ${ending}.`] : [];

  return {
    asked,
    passed: ruling.params,
    drafts: proposals[0]?.rules ?? [],
    reasons: [...noFinalist, ...ruling.reasons, ...(judge.held ? [judge.held] : [])],
    evidence: { tries, ...ruling.evidence },
    costUsd: outcome.costUsd,
  };
}

async function test(proposed: Params, incumbent: Params, judge: Judge): Promise<Try> {
  const broken = PARAM_NAMES.find((name) => !Number.isFinite(proposed[name]));
  if (broken) return { params: null, changes: [], passed: false, feedback: `${broken} is not a number.` };

  const params = withinRanges(proposed, judge.ranges);
  const { passed, feedback } = await judge.test(params);
  const notes = changedParams(proposed, params)
    .filter((name) => Math.abs(proposed[name] - params[name]) > 1e-4)
    .map((name) => `${name} ${proposed[name]} was clamped to ${params[name]}.`);
  return { params, changes: paramChanges(incumbent, params), passed, feedback: [feedback, ...notes].join(' ').trim() };
}

/** The reason that an answer was unusable may quote it. */
const tryOf = ({ verdict, feedback }: Turn<Proposal, Try>): Try =>
  verdict ?? { params: null, changes: [], passed: false, feedback: truncate(oneLine(feedback), MAX_FEEDBACK_CHARS) };
