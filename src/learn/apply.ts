// Stores the result of an update as a new version, a proposal awaiting approval or a rejection, and emits one event.

import type { Emit } from '../domain/events.ts';
import type { Params } from '../domain/parameters.ts';
import { isRiskier, sameParams } from '../domain/parameters.ts';
import type { ProposalRecord } from '../domain/playbook-records.ts';
import type { RuleDraft, WrittenRule } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import { DAY_MS } from '../lib/time.ts';
import { changesBetween, type PlaybookContents } from './diff.ts';
import { type Reasons, reasonsFor } from './reasons/index.ts';
import { BANNED_DAYS, repeats, reviseRules } from './rules/revise.ts';
import type { TriesResult } from './tries.ts';
import { approvalOf, inForce, isPinned, type PlaybookVersion, publish } from './versions.ts';

export interface UpdateContext {
  journal: Journal;
  setup: Setup;
  emit: Emit;
}

/** An update that has been evaluated but not yet stored. */
interface PendingUpdate extends TriesResult {
  source: 'update' | 'auto_rollback';
  analyst: string;
  /** The version that was in force when the work began. */
  base: PlaybookVersion;
}

interface AppliedUpdate {
  outcome: Exclude<ProposalRecord['outcome'], 'lapsed'>;
  /** What the stored proposal and its event describe. */
  contents: PlaybookContents;
  version: number | null;
  reason: string;
}

/** Returns the rules that were dropped too recently to be proposed again. */
export const bannedRules = (journal: Journal, now: number): WrittenRule[] =>
  journal.store(RuleStore).droppedSince(now - BANNED_DAYS * DAY_MS);

export function applyUpdate(context: UpdateContext, pending: PendingUpdate, now: number): void {
  const { journal, setup, emit } = context;
  const { base, analyst, evidence, costUsd } = pending;
  journal.transaction(() => {
    // The version is read again under the write lock, since a person may have changed it during the model call.
    const current = inForce(journal, setup);
    const superseded = isPinned(journal) || current.version !== base.version;
    const { outcome, contents, version, reason } = superseded
      ? rejectSuperseded(pending, setup)
      : apply(context, pending, current, now);

    const ruleIds = contents.rules.map(({ id }) => id);
    const { params } = contents;
    journal.store(PlaybookStore).addProposal({
      createdAt: now,
      analyst,
      baseVersion: base.version,
      outcome,
      version,
      params,
      ruleIds,
      reason,
      evidence,
      costUsd,
    });
    if (outcome === 'unchanged') return;
    emit({
      type: 'playbook',
      outcome: outcome === 'adopted' && pending.source === 'auto_rollback' ? 'rolled_back' : outcome,
      version: version ?? current.version,
      changes: changesBetween(base, contents),
      reason,
    });
  });
}

const rejectSuperseded = ({ asked, base }: PendingUpdate, setup: Setup): AppliedUpdate => ({
  outcome: 'rejected',
  contents: { params: asked, rules: base.rules },
  version: null,
  reason: reasonsFor(setup).superseded,
});

function apply(
  { journal, setup }: UpdateContext,
  pending: PendingUpdate,
  current: PlaybookVersion,
  now: number,
): AppliedUpdate {
  const { asked, passed, source, evidence } = pending;
  const words = reasonsFor(setup);
  const { rules, notes } = storeRevision(journal, current, pending.drafts, now, words);
  const rulesChange = changesBetween(current, { params: current.params, rules }).length > 0;
  const paramsChange = !sameParams(current.params, passed);
  // The reasons for whatever changed come first.
  const reasons = paramsChange ? [...pending.reasons, ...notes] : [...notes, ...pending.reasons];

  if (!paramsChange && !rulesChange) {
    const failed = !sameParams(current.params, asked) || !evidence.tries.at(-1)?.passed;
    const reason = reasons.join('\n');
    return { outcome: failed ? 'rejected' : 'unchanged', contents: { params: asked, rules }, version: null, reason };
  }

  const append = (params: Params, reason: string) =>
    publish(journal, setup, { createdAt: now, source, params, rules, reason, restores: null });
  const contents = { params: passed, rules };
  const approval = approvalOf(setup);
  if (approval !== 'all' && !(approval === 'riskier' && isRiskier(current.params, passed))) {
    const reason = [...(paramsChange ? [] : [words.onlyRules]), ...reasons].join('\n');
    return { outcome: 'adopted', contents, version: append(passed, reason), reason };
  }

  journal.store(PlaybookStore).lapseWaiting();
  // Rules cannot add risk, so they go on trial while riskier parameters wait.
  const rulesGoAhead = rulesChange && approval === 'riskier';
  const alone = [words.rulesAhead, ...notes].join('\n');
  const version = rulesGoAhead ? append(current.params, alone) : null;
  const ahead = version === null ? [] : [words.rulesInForce(version)];
  return { outcome: 'awaiting_approval', contents, version, reason: [...reasons, ...ahead].join('\n') };
}

function storeRevision(
  journal: Journal,
  current: PlaybookVersion,
  drafts: readonly RuleDraft[],
  now: number,
  words: Reasons,
) {
  const store = journal.store(RuleStore);
  const { rules, dropped, notes } = reviseRules(current.rules, drafts, bannedRules(journal, now), now, words.rules);
  for (const rule of dropped) store.save(rule);

  // A rule that is proposed again while it waits for approval keeps its id.
  const waiting = store.withIds(journal.store(PlaybookStore).waiting()?.ruleIds ?? []);
  const idOf = (rule: WrittenRule) => rule.id || (waiting.find((other) => repeats(rule, other))?.id ?? '');
  return { rules: rules.map((rule) => store.save({ ...rule, id: idOf(rule) })), notes };
}
