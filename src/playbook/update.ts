// One update: propose, clamp, gate, adopt.
import { proposeAndVerify, type Turn, type Verdict } from '../backtest/verify.ts';
import { EvidenceStore } from '../journal/evidence.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import type { Clock } from '../loop/ports.ts';
import { atSizeOf, changedParams, clampParams, sameParams, withinRanges } from './bounds.ts';
import { paramChanges } from './diff.ts';
import { bannedRules, type Desk, enact, type Motion } from './enact.ts';
import { type Regret, scoreChanges } from './forward.ts';
import { openGate } from './gate/gate.ts';
import { credulousJudge, type Judge, waitingJudge } from './gate/judge.ts';
import { comparisonText } from './gate/measure.ts';
import type { Tape } from './gate/tape.ts';
import { PARAM_NAMES, type Params } from './playbook.ts';
import type { Briefing, Proposal, Proposer } from './proposal.ts';
import type { Try } from './records.ts';
import { type Edition, inForce, isPinned } from './versions.ts';

const SHOWN_TRADES = 20;
const REMEMBERED_PROPOSALS = 8;

/** Each look at the held-out days is another chance for luck, so the gate sits again only on new evidence. */
export const GATE_REST_DAYS = 3;

export interface UpdateParts extends Desk {
  clock: Clock;
  proposer: Proposer;
  tape: Tape;
  adoptAll: boolean;
}

/** `postponed`: the analyst could not be asked. `gated`: the gate sat. */
export type UpdateResult = 'postponed' | 'gated' | 'done';

type Tested = Verdict & { params: Params | null };

export async function runUpdate(parts: UpdateParts, gatedAt: number | null): Promise<UpdateResult> {
  const { journal, setup, clock, tape, adoptAll } = parts;
  const today = floorTo(clock.now(), DAY_MS);
  const base = inForce(journal, setup);
  const rested = gatedAt === null || today - floorTo(gatedAt, DAY_MS) >= GATE_REST_DAYS * DAY_MS;

  const regret = rested && !adoptAll ? await scoreChanges(journal, setup, tape, today) : null;
  if (isPinned(journal)) return 'done';
  if (regret && rollBack(parts, base, regret)) return 'gated';

  const judge = await chooseJudge(parts, base.params, today, rested);
  const motion = await hear(parts, base, judge);
  if (!motion) return 'postponed';
  enact(parts, motion, clock.now());
  return judge.shown ? 'gated' : 'done';
}

async function chooseJudge(parts: UpdateParts, incumbent: Params, today: number, rested: boolean): Promise<Judge> {
  const { journal, setup, tape } = parts;
  if (parts.adoptAll) return credulousJudge(incumbent, setup.playbook.params);
  if (!rested) return waitingJudge(incumbent, `the gate sat less than ${GATE_REST_DAYS} days ago`);
  return openGate({ tape, setup, incumbent, today, equity: setup.capital + journal.trades.totals().netPnl });
}

/** False if the same rollback already waits for approval. */
function rollBack(parts: UpdateParts, base: Edition, { change, score }: Regret): boolean {
  const params = atSizeOf(change.from, base.params);
  const waiting = parts.journal.store(PlaybookStore).waiting();
  if (waiting && sameParams(clampParams(waiting.params, parts.setup.playbook.params), params)) return false;

  const reason = `Version ${change.version.version} is undone: since it was adopted it is clearly behind the one it replaced, ${comparisonText(score)}.`;
  const motion = { source: 'auto_rollback', analyst: 'gate', base, asked: params, passed: params } as const;
  enact(parts, { ...motion, drafts: [], reasons: [reason], evidence: { tries: [] }, costUsd: 0 }, parts.clock.now());
  return true;
}

/** Null if the analyst could not be asked at all. An outage after its first answer ends the tries, and keeps that answer. */
async function hear(parts: UpdateParts, base: Edition, judge: Judge): Promise<Motion | null> {
  const { proposer, setup } = parts;
  const briefing = brief(parts, base, judge);
  const outcome = await proposeAndVerify<Proposal, Tested>({
    propose: (failures) => proposer.propose({ ...briefing, failures: failures.map(tryOf) }),
    verify: ({ params }) => test(params, judge),
  });

  const answers = outcome.turns.flatMap(({ proposal, verdict }) => (proposal ? [{ proposal, verdict }] : []));
  if (answers.length === 0 && outcome.stop !== 'out_of_tries') return null;

  const tries = outcome.turns.map(tryOf);
  const last = answers.findLast(({ verdict }) => verdict.params);
  const ruling = await judge.rule(
    outcome.winner?.verdict.params ?? null,
    (last?.verdict.params ?? base.params).base_pos_pct,
  );

  // If the gate held a parameter still, the record shows what was asked for it; otherwise what was tested.
  const wished = last && clampParams(last.proposal.params, setup.playbook.params);
  const tested = last?.verdict.params ?? base.params;
  const asked = wished && sameParams(tested, base.params) ? wished : tested;
  const lastTry = `${paramChanges(base.params, tested).join(', ')} ${tries.at(-1)?.feedback}`;
  const failure = outcome.winner ? [] : [`The parameters stay: ${outcome.reason}. The last: ${lastTry.trim()}`];
  return {
    source: 'update',
    analyst: proposer.name,
    base,
    asked,
    passed: ruling.params,
    drafts: answers[0]?.proposal.rules ?? [],
    reasons: [...failure, ...ruling.reasons, ...(judge.held ? [judge.held] : [])],
    evidence: { tries, ...ruling.evidence },
    costUsd: outcome.costUsd,
  };
}

async function test(proposed: Params, judge: Judge): Promise<Tested> {
  const broken = PARAM_NAMES.find((name) => !Number.isFinite(proposed[name]));
  if (broken) return { params: null, passed: false, feedback: `${broken} is not a number.` };

  const params = withinRanges(proposed, judge.ranges);
  const { passed, feedback } = await judge.test(params);
  const clamped = changedParams(proposed, params).filter((name) => Math.abs(proposed[name] - params[name]) > 1e-4);
  const notes = clamped.map((name) => ` ${name} ${proposed[name]} was clamped to ${params[name]}.`);
  return { params, passed, feedback: feedback + notes.join('') };
}

const tryOf = ({ verdict, passed, feedback }: Turn<Proposal, Tested>): Try => ({
  params: verdict?.params ?? null,
  passed,
  feedback,
});

function brief({ journal, setup, clock }: UpdateParts, base: Edition, judge: Judge): Omit<Briefing, 'failures'> {
  const store = journal.store(PlaybookStore);
  const paramsAt = (version: number) => clampParams(store.version(version)?.params, setup.playbook.params);
  const turnedDown = store
    .proposals(REMEMBERED_PROPOSALS)
    .filter(
      ({ evidence, baseVersion }) =>
        evidence.held_out && sameParams(atSizeOf(paramsAt(baseVersion), base.params), base.params),
    )
    .flatMap(({ evidence }) => evidence.tries.at(-1)?.params ?? []);
  return {
    params: base.params,
    ranges: judge.ranges,
    held: judge.held,
    shown: judge.shown,
    trades: journal.store(EvidenceStore).reviewedTrades(SHOWN_TRADES, judge.shownFrom),
    rules: base.rules,
    droppedRules: bannedRules(journal, clock.now()),
    turnedDown,
  };
}
