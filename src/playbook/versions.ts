// The one way in and out of stored versions, so that every write and every read is clamped.
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import type { StateKey } from '../journal/state.ts';
import type { Setup } from '../loop/setup.ts';
import { clampParams, sameParams, startParams } from './bounds.ts';
import type { Params, Playbook } from './playbook.ts';
import type { Version } from './records.ts';
import { adviceOf, type WrittenRule } from './rules/rule.ts';

/** A version with its parameters clamped and its rules read. */
export interface Edition extends Omit<Version, 'params' | 'ruleIds'> {
  params: Params;
  rules: WrittenRule[];
}

export const PINNED: StateKey<boolean> = 'playbook_pinned';

export const isPinned = (journal: Journal): boolean => journal.state.get(PINNED) ?? false;

export const approvalOf = ({ playbook, mode }: Setup) => playbook.approval ?? (mode === 'live' ? 'riskier' : 'none');

const firstEdition = (setup: Setup, createdAt: number): Edition => ({
  version: 1,
  createdAt,
  source: 'start',
  params: startParams(setup.playbook.params),
  rules: [],
  reason: 'The configured starting values.',
  restores: null,
});

export function editionAt(journal: Journal, setup: Setup, number: number): Edition | null {
  const stored = journal.store(PlaybookStore).version(number);
  if (!stored) return null;
  const { params, ruleIds, ...rest } = stored;
  return {
    ...rest,
    params: clampParams(params, setup.playbook.params),
    rules: journal.store(RuleStore).withIds(ruleIds),
  };
}

/** Before a loop has started on the journal, this is the version that it will start with. */
export function inForce(journal: Journal, setup: Setup): Edition {
  return editionAt(journal, setup, journal.store(PlaybookStore).versionCount()) ?? firstEdition(setup, 0);
}

export const playbookOf = ({ version, params, rules }: Edition): Playbook => ({
  version,
  params,
  rules: rules.map(adviceOf),
});

export function storeFirstVersion(journal: Journal, setup: Setup, now: number): void {
  journal.transaction(() => {
    if (journal.store(PlaybookStore).versionCount() === 0) publish(journal, setup, firstEdition(setup, now));
  });
}

/** Appends a version, inside the caller's transaction, and returns its number. Rules without an id are new. */
export function publish(journal: Journal, setup: Setup, edition: Omit<Edition, 'version'>): number {
  const store = journal.store(PlaybookStore);
  const params = clampParams(edition.params, setup.playbook.params);
  // A proposal that waits was judged against the parameters that are now being replaced.
  if (!sameParams(params, inForce(journal, setup).params)) store.lapseWaiting();

  const rules = edition.rules.map((rule) =>
    journal.store(RuleStore).save({ ...rule, droppedAt: null, dropReason: null }),
  );
  const { createdAt, source, reason, restores } = edition;
  return store.addVersion({ createdAt, source, reason, restores, params, ruleIds: rules.map(({ id }) => id) });
}
