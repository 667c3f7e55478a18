// One update: propose, clamp, gate, adopt.
import { EvidenceStore } from '../journal/evidence.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import type { Clock } from '../loop/ports.ts';
import { atSizeOf, clampParams, sameParams } from './bounds.ts';
import { bannedRules, type Desk, enact } from './enact.ts';
import { forwardText, type Regret, scoreChanges } from './forward.ts';
import { openGate } from './gate/gate.ts';
import { credulousJudge, type Judge, waitingJudge } from './gate/judge.ts';
import { type Tape, WINDOW_MS } from './gate/tape.ts';
import type { Params } from './playbook.ts';
import type { Briefing, Proposer } from './proposal.ts';
import { hear } from './tries.ts';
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

export async function runUpdate(parts: UpdateParts, gatedAt: number | null): Promise<UpdateResult> {
  const { journal, setup, clock, proposer, tape, adoptAll } = parts;
  const today = floorTo(clock.now(), DAY_MS);
  const base = inForce(journal, setup);
  const rested = gatedAt === null || today - floorTo(gatedAt, DAY_MS) >= GATE_REST_DAYS * DAY_MS;

  const regret = rested && !adoptAll ? await scoreChanges(journal, setup, tape, today) : null;
  if (isPinned(journal)) return 'done';
  if (regret && rollBack(parts, base, regret)) return 'gated';

  const judge = await chooseJudge(parts, base.params, today, rested);
  const heard = await hear(proposer, brief(parts, base, judge), judge, setup.playbook.params);
  if (!heard) return 'postponed';
  enact(parts, { source: 'update', analyst: proposer.name, base, ...heard }, clock.now());
  return judge.shown ? 'gated' : 'done';
}

async function chooseJudge(parts: UpdateParts, incumbent: Params, today: number, rested: boolean): Promise<Judge> {
  const { journal, setup, tape } = parts;
  if (parts.adoptAll) return credulousJudge(incumbent, setup.playbook.params);
  if (!rested) return waitingJudge(incumbent, `the gate sat less than ${GATE_REST_DAYS} days ago`);
  const equity = setup.capital + journal.trades.totals().netPnl;
  const realProfits = journal.store(EvidenceStore).profits(setup, today - WINDOW_MS);
  return openGate({ tape, setup, incumbent, today, equity, realProfits });
}

/** False if the same rollback already waits for approval. */
function rollBack(parts: UpdateParts, base: Edition, { change, score }: Regret): boolean {
  const params = atSizeOf(change.from, base.params);
  const waiting = parts.journal.store(PlaybookStore).waiting();
  if (waiting && sameParams(clampParams(waiting.params, parts.setup.playbook.params), params)) return false;

  const reason = `This undoes version ${change.version.version}. ${forwardText(score)}.`;
  const motion = { source: 'auto_rollback', analyst: 'gate', base, asked: params, passed: params } as const;
  enact(parts, { ...motion, drafts: [], reasons: [reason], evidence: { tries: [] }, costUsd: 0 }, parts.clock.now());
  return true;
}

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
