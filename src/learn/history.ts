// The playbook's history as `playbook log --json` prints it, so its keys are snake_case and its times are text.

import { whenText } from '../domain/condition.ts';
import { clampParams, PARAM_NAMES, type ParamName, type Params, round4, storedValue } from '../domain/parameters.ts';
import type { Playbook, Rule } from '../domain/playbook.ts';
import type {
  Comparison,
  ForwardScore,
  GateEvidence,
  ProposalRecord,
  StoredVersion,
} from '../domain/playbook-records.ts';
import { adviceOf, type WrittenRule } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import { DAY_MS, iso } from '../lib/time.ts';
import { changesBetween } from './diff.ts';
import { ceilingPct } from './edge/ceiling.ts';
import { edgeOf } from './rules/score.ts';
import { inForce, playbookOf } from './versions.ts';

/** A parameter swings if it reversed direction twice within this time. */
const SWING_MS = 120 * DAY_MS;

/** A rule with its current status and score, even where an older version lists it. */
export interface RuleDetails extends Rule {
  side: 'long' | 'short' | null;
  /** The rule's condition, or null if code cannot check the rule. */
  when: string | null;
  reviews: number[];
  created_at: string;
  /** How much better the next day went for someone who heeded it, in percent of price. */
  edge_pct: number | null;
  t: number | null;
  dropped_because: string | null;
}

/** A version, or a proposal that did not become one. */
export interface PlaybookHistoryEntry {
  version: number | null;
  proposal: number | null;
  created_at: string;
  /** `adopted` for every version. */
  outcome: ProposalRecord['outcome'];
  source: StoredVersion['source'];
  params: Params;
  rules: RuleDetails[];
  /** One line for each change from the previous version. */
  changes: string[];
  reason: string;
  evidence: GateEvidence | null;
  /** How this version did after adoption against the one it replaced. Null until scored, or if only rules changed. */
  forward: (Comparison & { until: string }) | null;
  swinging: ParamName[];
  /** Values that this version set and today's bounds do not allow. `params` holds the clamped values. */
  out_of_bounds: Partial<Params>;
}

export const currentPlaybook = (journal: Journal, setup: Setup): Playbook =>
  playbookOf(inForce(journal, setup), ceilingPct(journal, setup));

/** Every version and every proposal that did not become one, oldest first. */
export function playbookHistory(journal: Journal, setup: Setup): PlaybookHistoryEntry[] {
  const store = journal.store(PlaybookStore);
  const stored = store.versions();
  const proposals = store.proposals();
  const adopted = new Map(proposals.filter(({ outcome }) => outcome === 'adopted').map((one) => [one.version, one]));
  const rules = ruleDetailsById(journal, stored);
  const contentsOf = ({ params, ruleIds }: Pick<StoredVersion, 'params' | 'ruleIds'>) => ({
    params: clampParams(params, setup.playbook.params),
    rules: ruleIds.flatMap((id) => rules.get(id) ?? []),
  });
  const past = stored.map((version) => ({ ...version, ...contentsOf(version) }));
  const byNumber = new Map(past.map((version) => [version.version, version]));

  const versions = past.map(
    (version, index): PlaybookHistoryEntry => ({
      version: version.version,
      proposal: adopted.get(version.version)?.id ?? null,
      created_at: iso(version.createdAt),
      outcome: 'adopted',
      source: version.source,
      params: version.params,
      rules: version.rules,
      changes: changesBetween(past[index - 1] ?? version, version),
      reason: version.reason,
      evidence: adopted.get(version.version)?.evidence ?? null,
      forward: forwardOf(store.score(version.version)),
      swinging: PARAM_NAMES.filter((name) => swings(past, index, name)),
      out_of_bounds: outOfBounds(stored[index]?.params, stored[index - 1]?.params, version.params),
    }),
  );

  const others = proposals
    .filter(({ outcome }) => outcome !== 'adopted')
    .map((proposal) => {
      const contents = contentsOf(proposal);
      const follows = proposal.version ?? proposal.baseVersion;
      const changes = changesBetween(byNumber.get(follows) ?? contents, contents);
      const { id, createdAt, outcome, reason, evidence } = proposal;
      const head = { version: null, proposal: id, created_at: iso(createdAt), outcome, source: 'update' } as const;
      const unscored = { forward: null, swinging: [], out_of_bounds: {} };
      const entry: PlaybookHistoryEntry = { ...head, ...contents, changes, reason, evidence, ...unscored };
      return { entry, place: follows + 0.5 };
    });

  return [...versions.map((entry) => ({ entry, place: entry.version ?? 0 })), ...others]
    .sort((a, b) => a.place - b.place)
    .map(({ entry }) => entry);
}

/** The parameters whose latest move was a swing. */
export function swingingNow(history: readonly PlaybookHistoryEntry[]): ParamName[] {
  const versions = history.filter(({ version }) => version !== null);
  const moved = (name: ParamName) =>
    versions.findLast((entry, at) => entry.params[name] !== versions[at - 1]?.params[name]);
  return PARAM_NAMES.filter((name) => moved(name)?.swinging.includes(name));
}

function outOfBounds(stored: unknown, storedBefore: unknown, read: Params): Partial<Params> {
  const values = PARAM_NAMES.flatMap((name) => {
    const value = storedValue(stored, name);
    const setHere = value !== null && value !== storedValue(storedBefore, name);
    return setHere && round4(value) !== read[name] ? [[name, value]] : [];
  });
  return Object.fromEntries(values);
}

const forwardOf = (score: ForwardScore | null) => score && { ...score, until: iso(score.until) };

function ruleDetailsById(journal: Journal, versions: readonly StoredVersion[]): Map<string, RuleDetails> {
  const active = new Set(versions.at(-1)?.ruleIds);
  const waiting = new Set(journal.store(PlaybookStore).waiting()?.ruleIds);
  const listed = (rule: WrittenRule) => active.has(rule.id) || (waiting.has(rule.id) && rule.droppedAt === null);
  const rules = journal.store(RuleStore).all();
  return new Map(rules.map((rule) => [rule.id, ruleDetails(rule, listed(rule))]));
}

export function ruleDetails(rule: WrittenRule, listed = true): RuleDetails {
  const edge = edgeOf(rule);
  return {
    ...adviceOf(rule),
    ...(listed ? {} : { status: 'dropped' }),
    side: rule.condition?.side ?? null,
    when: rule.condition && whenText(rule.condition),
    reviews: rule.reviews,
    created_at: iso(rule.createdAt),
    edge_pct: edge && round4(edge.edgePct),
    t: edge && round4(edge.t),
    dropped_because: listed ? null : (rule.dropReason ?? 'the version in force leaves it out'),
  };
}

/** Whether the version at `index` moved this parameter back the way it went the time before last. */
function swings(versions: readonly { createdAt: number; params: Params }[], index: number, name: ParamName): boolean {
  const since = (versions[index]?.createdAt ?? 0) - SWING_MS;
  const moves: number[] = [];
  for (let at = index; at > 0 && moves.length < 3; at--) {
    const [before, after] = versions.slice(at - 1, at + 1);
    if (!before || !after || after.createdAt < since) break;
    const move = Math.sign(after.params[name] - before.params[name]);
    if (move !== 0) moves.push(move);
    else if (at === index) return false;
  }
  return moves.length === 3 && moves[0] === moves[2] && moves[0] !== moves[1];
}
