// Scores each adopted version on the days after its adoption, which the gate could not have seen.

import type { Params } from '../domain/parameters.ts';
import { atSizeOf, clampParams, sameParams } from '../domain/parameters.ts';
import type { Comparison, ForwardScore, StoredVersion } from '../domain/playbook-records.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import { compare, trialRun } from './gate/measure.ts';
import { type SignalHistory, WINDOW_MS } from './gate/signal-history.ts';
import { english, type Reasons } from './reasons/english.ts';

/** A change that has since been replaced is scored until it is this old; the newest, for a year. */
const SCORED_MS = 90 * DAY_MS;
const MAX_SCORED = 8;

const CLEAR_T = 1.5;

const hasEnoughData = (score: Comparison): boolean => score.days >= 14 && score.differing_trades >= 10;

/** A version that changed the parameters. */
export interface Change {
  version: StoredVersion;
  from: Params;
  to: Params;
}

/** Returns the parameter changes since the given time, oldest first. */
export function changesSince(journal: Journal, setup: Setup, since: number): Change[] {
  const store = journal.store(PlaybookStore);
  const paramsOf = (version: StoredVersion) => clampParams(version.params, setup.playbook.params);
  const versions = store.versions(since);
  return versions.flatMap((version, index) => {
    const before = versions[index - 1] ?? store.version(version.version - 1) ?? version;
    const change = { version, from: paramsOf(before), to: paramsOf(version) };
    return sameParams(change.from, change.to) ? [] : [change];
  });
}

const onlySize = ({ from, to }: Change): boolean => sameParams(atSizeOf(to, from), from);

/** An adopted change that has since done clearly worse than the version it replaced. */
export interface RollbackCandidate {
  change: Change;
  score: ForwardScore;
}

/** Brings the scores up to `today`. Returns the gate's newest change if it is still in force and clearly behind. */
export async function scoreChanges(
  journal: Journal,
  setup: Setup,
  signalHistory: SignalHistory,
  today: number,
): Promise<RollbackCandidate | null> {
  const store = journal.store(PlaybookStore);
  const changes = changesSince(journal, setup, today - WINDOW_MS);
  const newest = changes.findLast((change) => !onlySize(change));

  for (const change of changes.slice(-MAX_SCORED)) {
    const from = floorTo(change.version.createdAt, DAY_MS) + DAY_MS;
    const until = change === newest ? today : Math.min(today, from + SCORED_MS);
    if (until <= (store.score(change.version.version)?.until ?? from)) continue;

    const adopted = trialRun(change.to, setup);
    const replaced = trialRun(onlySize(change) ? change.from : atSizeOf(change.from, change.to), setup);
    await signalHistory.play(from, until, [adopted, replaced]);
    const score = { ...compare(adopted.run(), replaced.run()), until };
    // At another size every trade differs, though it opens and closes at the same prices.
    if (onlySize(change)) score.differing_trades = adopted.run().trades.length;
    store.setScore(change.version.version, score);
  }

  // A change that a person made is scored too, but is never rolled back automatically.
  const score = newest && store.score(newest.version.version);
  if (!score || !['update', 'approval'].includes(newest.version.source)) return null;
  return hasEnoughData(score) && score.t < -CLEAR_T ? { change: newest, score } : null;
}

export function forwardText(score: Comparison, words: Reasons = english): string {
  const standing = Math.abs(score.t) <= CLEAR_T ? 'level' : score.t > 0 ? 'ahead' : 'behind';
  return words.forward(hasEnoughData(score) ? standing : 'unknown', score);
}
