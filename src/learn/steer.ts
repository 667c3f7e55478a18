// A person's commands on the playbook, from the command line or a chat. Each throws `InputError` and writes nothing if
// it cannot be done. A running daemon sees the change on its next guard round.

import { clampParams } from '../domain/parameters.ts';
import type { Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { PlaybookStore } from '../journal/playbook.ts';
import { RuleStore } from '../journal/rules.ts';
import { InputError } from '../lib/errors.ts';
import { changesBetween } from './diff.ts';
import { reasonsFor } from './reasons/index.ts';
import { awaitingApproval, promote } from './roster.ts';
import { inForce, isPinned, PINNED, type PlaybookVersion, publish, storeFirstVersion, versionAt } from './versions.ts';

/** The result of a person's command. */
export interface SteerResult {
  /** The version in force afterwards. */
  version: number;
  pinned: boolean;
  /** One line for each change. */
  changes: string[];
  /** What was done, in a sentence. */
  message: string;
  /** The challenger whose promotion was approved, if that is what was done. */
  analyst?: string;
}

function steered(journal: Journal, setup: Setup, message: string, changes: string[] = []): SteerResult {
  return { version: inForce(journal, setup).version, pinned: isPinned(journal), changes, message };
}

export function requireVersion(journal: Journal, setup: Setup, number: number): PlaybookVersion {
  const newest = inForce(journal, setup);
  const loaded = number === newest.version ? newest : versionAt(journal, setup, number);
  if (!loaded) throw new InputError(`There is no version ${number}: the newest is ${newest.version}.`);
  return loaded;
}

/** Makes `next` the version in force, unless it is so already. */
export function replaceWith(
  journal: Journal,
  setup: Setup,
  next: Omit<PlaybookVersion, 'version'>,
  done: string,
): SteerResult {
  const current = inForce(journal, setup);
  if (changesBetween(current, next).length === 0) {
    return steered(journal, setup, `Nothing changed: version ${current.version} already says the same.`);
  }
  storeFirstVersion(journal, setup, next.createdAt);
  journal.store(PlaybookStore).lapseWaiting();
  const version = publish(journal, setup, next);
  const changes = changesBetween(current, inForce(journal, setup));
  return steered(journal, setup, `${done} It is in force as version ${version}.`, changes);
}

/** Restores version `target`. Without one it goes one version back, and further back each time it is repeated. */
export function rollback(journal: Journal, setup: Setup, now: number, target?: number): SteerResult {
  return journal.transaction(() => {
    const current = inForce(journal, setup);
    const number = target ?? (current.restores ?? current.version) - 1;
    if (target === undefined && number < 1) throw new InputError('There is no earlier version to roll back to.');

    const { params, rules, restores } = requireVersion(journal, setup, number);
    const renewed = rules.map((rule) => ({ ...rule, renewedAt: now }));
    const reason = reasonsFor(setup).personRolledBack(number);
    const next = {
      createdAt: now,
      source: 'rollback',
      params,
      rules: renewed,
      reason,
      restores: restores ?? number,
    } as const;
    return replaceWith(journal, setup, next, `Rolled back to version ${number}.`);
  });
}

/** Approves the waiting proposal or promotion. `id` makes sure that what is approved is the proposal that was read, and not a newer one. */
export function approve(journal: Journal, setup: Setup, now: number, id?: number): SteerResult {
  return journal.transaction(() => {
    const store = journal.store(PlaybookStore);
    const proposal = store.waiting();
    const challenger = id === undefined && awaitingApproval(journal, setup);
    if (challenger && proposal) {
      throw new InputError(
        `Both proposal ${proposal.id} and the promotion of ${challenger} are waiting. Approve the proposal by its ` +
          'number, or promote the challenger by its name.',
      );
    }
    if (challenger)
      return { ...steered(journal, setup, promote(journal, setup, challenger).message), analyst: challenger };
    if (!proposal) throw new InputError('No proposal is waiting for approval.');
    if (id !== undefined && id !== proposal.id) {
      throw new InputError(`Proposal ${id} is not waiting for approval; proposal ${proposal.id} is.`);
    }

    const current = inForce(journal, setup);
    // If the rules have changed since the proposal was made, the current rules stay.
    const rules =
      current.version === proposal.baseVersion ? journal.store(RuleStore).withIds(proposal.ruleIds) : current.rules;
    const params = clampParams(proposal.params, setup.playbook.params);
    const reason = `${reasonsFor(setup).personApproved(proposal.id)}\n${proposal.reason}`;
    const next = { createdAt: now, source: 'approval', params, rules, reason, restores: null } as const;
    const result = replaceWith(journal, setup, next, `Approved proposal ${proposal.id}.`);
    // Bounds that were narrowed since may clamp the proposal back to the current values.
    if (result.version === current.version) store.lapseWaiting();
    else store.markApproved(proposal.id, result.version);
    return result;
  });
}

export function pin(journal: Journal, setup: Setup): SteerResult {
  journal.state.set(PINNED, true);
  return steered(journal, setup, 'The playbook is pinned: only a person can change it until it is unpinned.');
}

export function unpin(journal: Journal, setup: Setup): SteerResult {
  journal.state.set(PINNED, false);
  return steered(journal, setup, 'The playbook is unpinned: updates may change it again.');
}
