// Runs one playbook update: it rolls back a failing change, or asks for a proposal, tests it and stores the result.

import type { Params } from '../domain/parameters.ts';
import { atSizeOf, clampParams, sameParams } from '../domain/parameters.ts';
import type { Clock } from '../domain/ports.ts';
import { EvidenceStore } from '../journal/evidence.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import { applyUpdate, bannedRules, type UpdateContext } from './apply.ts';
import { earnedSizePct } from './edge/ceiling.ts';
import { forwardText, type RollbackCandidate, scoreChanges } from './forward.ts';
import { adoptAllEvaluator, type Evaluator, waitingEvaluator } from './gate/evaluator.ts';
import { openGate } from './gate/gate.ts';
import type { SignalHistory } from './gate/signal-history.ts';
import type { Briefing, Proposer } from './proposal.ts';
import { reasonsFor } from './reasons/index.ts';
import { runTries } from './tries.ts';
import { inForce, isPinned, type PlaybookVersion } from './versions.ts';

const SHOWN_TRADES = 20;
const GROUPED_TRADES = 200;
const REMEMBERED_PROPOSALS = 8;

/** Each test on the held-out days is another chance to pass by luck, so tests are at least this many days apart. */
const DAYS_BETWEEN_TESTS = 3;

export interface UpdateParts extends UpdateContext {
  clock: Clock;
  proposer: Proposer;
  signalHistory: SignalHistory;
  adoptAll: boolean;
}

/** `postponed` means that the analyst could not be reached, and `gated` that parameters were tested. */
export type UpdateResult = 'postponed' | 'gated' | 'done';

export async function runUpdate(parts: UpdateParts, gatedAt: number | null): Promise<UpdateResult> {
  const { journal, setup, clock, proposer, signalHistory, adoptAll } = parts;
  const today = floorTo(clock.now(), DAY_MS);
  const base = inForce(journal, setup);
  const mayTest = gatedAt === null || today - floorTo(gatedAt, DAY_MS) >= DAYS_BETWEEN_TESTS * DAY_MS;

  const failing = mayTest && !adoptAll ? await scoreChanges(journal, setup, signalHistory, today) : null;
  if (isPinned(journal)) return 'done';
  if (failing && rollBack(parts, base, failing)) return 'gated';

  const evaluator = await chooseEvaluator(parts, base.params, today, mayTest);
  const tried = await runTries(
    proposer,
    brief(parts, base, evaluator),
    evaluator,
    setup.playbook.params,
    reasonsFor(setup),
  );
  if (!tried) return 'postponed';
  applyUpdate(parts, { source: 'update', analyst: proposer.name, base, ...tried }, clock.now());
  return evaluator.shown ? 'gated' : 'done';
}

async function chooseEvaluator(
  parts: UpdateParts,
  incumbent: Params,
  today: number,
  mayTest: boolean,
): Promise<Evaluator> {
  const { journal, setup, signalHistory } = parts;
  if (parts.adoptAll) return adoptAllEvaluator(incumbent, setup.playbook.params);
  if (!mayTest) return waitingEvaluator(incumbent, reasonsFor(setup).testedRecently(DAYS_BETWEEN_TESTS));
  return openGate({ signalHistory, setup, incumbent, today, earnedSizePct: earnedSizePct(journal, setup) });
}

/** Returns false if the same rollback is already awaiting approval. */
function rollBack(parts: UpdateParts, base: PlaybookVersion, { change, score }: RollbackCandidate): boolean {
  const params = atSizeOf(change.from, base.params);
  const waiting = parts.journal.store(PlaybookStore).waiting();
  if (waiting && sameParams(clampParams(waiting.params, parts.setup.playbook.params), params)) return false;

  const words = reasonsFor(parts.setup);
  const reason = words.undoes(change.version.version, forwardText(score, words));
  const pending = { source: 'auto_rollback', analyst: 'gate', base, asked: params, passed: params } as const;
  applyUpdate(
    parts,
    { ...pending, drafts: [], reasons: [reason], evidence: { tries: [] }, costUsd: 0 },
    parts.clock.now(),
  );
  return true;
}

function brief(
  { journal, setup, clock }: UpdateParts,
  base: PlaybookVersion,
  evaluator: Evaluator,
): Omit<Briefing, 'failures'> {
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
    ranges: evaluator.ranges,
    held: evaluator.held,
    shown: evaluator.shown,
    trades: journal.store(EvidenceStore).reviewedTrades(SHOWN_TRADES, evaluator.shownFrom),
    moreTrades: () => journal.store(EvidenceStore).reviewedTrades(GROUPED_TRADES, evaluator.shownFrom),
    rules: base.rules,
    droppedRules: bannedRules(journal, clock.now()),
    turnedDown,
  };
}
