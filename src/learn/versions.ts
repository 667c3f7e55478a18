// Reads and writes playbook versions, clamping the parameters on every read and every write.

import type { Params } from '../domain/parameters.ts';
import { clampParams, PARAM_NAMES, PARAMETERS, paramsInUse, sameParams, startParams } from '../domain/parameters.ts';
import type { Playbook } from '../domain/playbook.ts';
import type { StoredVersion } from '../domain/playbook-records.ts';
import { adviceOf, type WrittenRule } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import type { StateKey } from '../journal/state.ts';
import { reasonsFor } from './reasons/index.ts';

/** A version with its parameters clamped and its rules read. */
export interface PlaybookVersion extends Omit<StoredVersion, 'params' | 'ruleIds'> {
  params: Params;
  rules: WrittenRule[];
}

export const PINNED: StateKey<boolean> = 'playbook_pinned';

export const isPinned = (journal: Journal): boolean => journal.state.get(PINNED) ?? false;

export const approvalOf = ({ playbook, mode }: Setup) => playbook.approval ?? (mode === 'live' ? 'riskier' : 'none');

const firstVersion = (setup: Setup, createdAt: number): PlaybookVersion => ({
  version: 1,
  createdAt,
  source: 'start',
  params: startParams(setup.playbook.params),
  rules: [],
  reason: reasonsFor(setup).start,
  restores: null,
});

export function versionAt(journal: Journal, setup: Setup, number: number): PlaybookVersion | null {
  const stored = journal.store(PlaybookStore).version(number);
  if (!stored) return null;
  const { params, ruleIds, ...rest } = stored;
  return {
    ...rest,
    params: clampParams(params, setup.playbook.params),
    rules: journal.store(RuleStore).withIds(ruleIds),
  };
}

/**
 * Returns the version in force. For a journal that no loop has run on, it is the version that a loop would start with.
 */
export function inForce(journal: Journal, setup: Setup): PlaybookVersion {
  return versionAt(journal, setup, journal.store(PlaybookStore).versionCount()) ?? firstVersion(setup, 0);
}

/** Returns a version as the loop trades it: under the ceiling on size, and with its supported `avoid` rules binding. */
export const playbookOf = ({ version, params, rules }: PlaybookVersion, ceilingPct: number | null): Playbook => ({
  version,
  params: { ...params, base_pos_pct: Math.min(params.base_pos_pct, ceilingPct ?? Infinity) },
  rules: rules.map((rule) =>
    rule.supported && rule.kind === 'avoid' && rule.condition
      ? { ...adviceOf(rule), blocks: rule.condition }
      : adviceOf(rule),
  ),
});

/** The configured starts at the last run, of the parameters that were in use. */
const STARTS: StateKey<Partial<Params>> = 'playbook_starts';

/**
 * Stores version 1 in a new journal. In an older one, it stores a version if the person has since changed the start of
 * an optional rule, so that the value in the configuration takes effect.
 */
export function storeFirstVersion(journal: Journal, setup: Setup, now: number): void {
  const starts = startParams(setup.playbook.params);
  const before = journal.state.get(STARTS) ?? {};
  const edited = PARAM_NAMES.filter((name) => PARAMETERS[name].offAtZero && starts[name] !== (before[name] ?? 0));
  journal.transaction(() => {
    if (journal.store(PlaybookStore).versionCount() === 0) publish(journal, setup, firstVersion(setup, now));
    if (edited.length === 0) return;
    journal.state.set(STARTS, paramsInUse(starts));
    const current = inForce(journal, setup);
    const params = { ...current.params, ...Object.fromEntries(edited.map((name) => [name, starts[name]])) };
    if (sameParams(params, current.params)) return;
    const reason = reasonsFor(setup).personConfigured(edited);
    publish(journal, setup, { ...current, createdAt: now, source: 'import', params, reason, restores: null });
  });
}

/** Appends a version, inside the caller's transaction, and returns its number. Rules without an id are new. */
export function publish(journal: Journal, setup: Setup, loaded: Omit<PlaybookVersion, 'version'>): number {
  const store = journal.store(PlaybookStore);
  const params = clampParams(loaded.params, setup.playbook.params);
  // A proposal awaiting approval was tested against the parameters that are now being replaced.
  if (!sameParams(params, inForce(journal, setup).params)) store.lapseWaiting();

  const rules = loaded.rules.map((rule) =>
    journal.store(RuleStore).save({ ...rule, droppedAt: null, dropReason: null }),
  );
  const { createdAt, source, reason, restores } = loaded;
  return store.addVersion({
    createdAt,
    source,
    reason,
    restores,
    params: paramsInUse(params),
    ruleIds: rules.map(({ id }) => id),
  });
}
