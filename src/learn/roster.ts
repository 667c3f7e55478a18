// Which analyst is in charge, which one is to take over, and a person's commands on both. The daemon carries out a
// promotion at the next candle at which the bot is flat.
import { challengerToPromote, priorEstimate } from '../domain/edge.ts';
import type { RosterEntry, Setup } from '../domain/setup.ts';
import type { Journal } from '../journal/journal.ts';
import { ScorecardStore } from '../journal/scorecards.ts';
import type { StateKey } from '../journal/state.ts';
import { InputError } from '../lib/errors.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { approvalOf, isPinned } from './versions.ts';

export interface Promotion {
  time: number;
  by: 'evidence' | 'person' | 'configuration';
  /** The names of the two analysts at the time, and the key of the one that was replaced. */
  name: string;
  replaced: string;
  replacedKey: string;
}

/** Analysts are referred to by the key of their evidence, which a renamed challenger keeps and an edited one does not. */
export interface Standing {
  /** What `analyst` was when this was stored. */
  configured: string;
  inCharge: string;
  /** `earned` and `awaiting_approval` last only while the evidence does. The other two are a person's word. */
  next: { analyst: string; state: 'earned' | 'awaiting_approval' | 'approved' | 'chosen' } | null;
  /** True while a person's choice stands. Evidence then needs approval to overrule it. */
  personChose: boolean;
  /** The last promotion that a person was told of. */
  announced: { analyst: string; time: number } | null;
  promotions: Promotion[];
}

export const STANDING: StateKey<Standing> = 'analysts';

/** Lists the analysts, with the configured one first. Settings that were stored without a roster have only that one. */
export const rosterOf = ({ roster, analyst }: Setup): [RosterEntry, ...RosterEntry[]] =>
  (roster ?? [{ name: analyst, analyst, promotable: true }]) as [RosterEntry];

export const nameOf = (setup: Setup, key: string): string =>
  rosterOf(setup).find(({ analyst }) => analyst === key)?.name ?? key;

const isPromotable = (setup: Setup, key: string) =>
  rosterOf(setup).some(({ analyst, promotable }) => promotable && analyst === key);

/**
 * Returns the stored standing as far as the present settings allow it. The owner's file has the last word: `analyst` is
 * in charge again if it was edited, or if the promoted challenger was edited or removed.
 */
export function standingOf(journal: Journal, setup: Setup): Standing {
  const configured = rosterOf(setup)[0].analyst;
  const stored = journal.state.get(STANDING);
  if (stored?.configured === configured && isPromotable(setup, stored.inCharge))
    return stored.next && !isPromotable(setup, stored.next.analyst) ? { ...stored, next: null } : stored;
  const promotions = stored?.promotions ?? [];
  return { configured, inCharge: configured, next: null, personChose: false, announced: null, promotions };
}

/** Returns the promotion that the stored scorecards call for, if any. */
export function earnedPromotion(journal: Journal, setup: Setup, { inCharge, personChose }: Standing): Standing['next'] {
  const estimateOf = (analyst: string) =>
    journal.store(ScorecardStore).get({ analyst, timeframeMs: setup.timeframeMs })?.estimate ?? priorEstimate();
  const candidates = rosterOf(setup)
    .filter(({ analyst, promotable }) => promotable && analyst !== inCharge)
    .map(({ analyst }) => ({ analyst, estimate: estimateOf(analyst) }));
  const winner = candidates.length > 0 && challengerToPromote(estimateOf(inCharge), candidates);
  if (!winner) return null;
  const needsApproval = approvalOf(setup) !== 'none' || personChose || isPinned(journal);
  return { analyst: winner.analyst, state: needsApproval ? 'awaiting_approval' : 'earned' };
}

/** The result of a person's command: who is, or is to be, in charge, and a sentence that says so. */
export interface RosterResult {
  name: string;
  /** False if that analyst is in charge already. */
  pending: boolean;
  message: string;
}

/** Chooses an analyst by name, whatever its evidence. Naming the one that awaits approval approves it. */
export function promote(journal: Journal, setup: Setup, name: string): RosterResult {
  const roster = rosterOf(setup);
  const wanted = name.toLowerCase();
  const entry = wanted === 'analyst' ? roster[0] : roster.find((entry) => entry.name.toLowerCase() === wanted);
  if (!entry) {
    throw new InputError(
      `There is no analyst named "${truncate(oneLine(name), 40)}". There are: ${roster.map((entry) => entry.name).join(', ')}. ` +
        'A new challenger joins when the daemon restarts.',
    );
  }
  if (!entry.promotable) throw new InputError('rules is only the baseline. To promote it, list it under challengers.');
  return journal.transaction(() => choose(journal, setup, entry.analyst));
}

/** Cancels a promotion that is about to happen, or else brings back the analyst that the last one replaced. */
export function undoPromotion(journal: Journal, setup: Setup): RosterResult {
  return journal.transaction(() => {
    const { inCharge, next, promotions } = standingOf(journal, setup);
    if (next && next.state !== 'awaiting_approval') return choose(journal, setup, inCharge);
    const last = promotions.at(-1);
    if (!last || last.by === 'configuration' || last.replacedKey === inCharge)
      throw new InputError('There is no promotion to undo.');
    if (!isPromotable(setup, last.replacedKey))
      throw new InputError(`${last.replaced} cannot come back, because it has since been edited or removed.`);
    return choose(journal, setup, last.replacedKey);
  });
}

/** Returns the name of the challenger whose promotion awaits approval, or null. */
export function awaitingApproval(journal: Journal, setup: Setup): string | null {
  const { next } = standingOf(journal, setup);
  return next?.state === 'awaiting_approval' ? nameOf(setup, next.analyst) : null;
}

function choose(journal: Journal, setup: Setup, analyst: string): RosterResult {
  const standing = standingOf(journal, setup);
  const name = nameOf(setup, analyst);
  if (analyst === standing.inCharge) {
    journal.state.set(STANDING, { ...standing, next: null, personChose: true });
    return { name, pending: false, message: `${name} stays in charge.` };
  }
  const earned = standing.next?.analyst === analyst && standing.next.state !== 'chosen';
  journal.state.set(STANDING, { ...standing, next: { analyst, state: earned ? 'approved' : 'chosen' } });
  return { name, pending: true, message: `${name} takes charge at the next candle at which the bot is flat.` };
}
