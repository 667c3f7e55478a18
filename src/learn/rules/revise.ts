// Revises the list of rules in an update: it decides which stay, which are dropped and which new ones go on trial.

import { parseCondition, whenText } from '../../domain/condition.ts';
import type { RuleDraft } from '../../domain/rule.ts';
import { emptyScore, type WrittenRule } from '../../domain/rule.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import { DAY_MS, YEAR_DAYS } from '../../lib/time.ts';
import type { Reasons } from '../reasons/english.ts';
import { edgeOf } from './score.ts';

export const MAX_RULES = 10;
export const MAX_RULE_CHARS = 200;
export const MAX_NEW_RULES = 3;
export const UNCHECKED_DAYS = 30;
/** A dropped rule may not come back for this long. */
export const BANNED_DAYS = 180;

const MAX_DRAFTS = 2 * MAX_RULES;

/** A score decides nothing until the condition has held this many times. */
export const MIN_WINDOWS = 15;
/** The threshold is high because every update gives a worthless rule another chance to pass by luck. */
const SUPPORT_T = 2.3;
/** Lower than `SUPPORT_T`, so that a rule near the line does not flicker. */
const KEEP_SUPPORT_T = 1;
const DROP_T = -1.5;
/** A rule has this long to show promise before a newer one may take its place. */
const FAIR_TRIAL_DAYS = 90;
const PROMISING_T = 0.5;
const MAX_SOURCE_REVIEWS = 10;

export interface Revision {
  /** The list afterwards. New rules are among them, with an empty id. */
  rules: WrittenRule[];
  dropped: WrittenRule[];
  /** Explanations for the log that a diff of the list would not show. */
  notes: string[];
  /** The sentences that the notes are written in. */
  words: Reasons['rules'];
}

export function reviseRules(
  current: readonly WrittenRule[],
  drafts: readonly RuleDraft[],
  banned: readonly WrittenRule[],
  now: number,
  words: Reasons['rules'],
): Revision {
  const revision: Revision = { rules: current.map((rule) => ({ ...rule })), dropped: [], notes: [], words };
  const fresh = newDrafts(drafts, revision, banned, now);
  for (const rule of [...revision.rules]) updateStatus(rule, revision, now);

  for (const { rule, fault } of fresh.slice(0, MAX_NEW_RULES)) {
    const vaguer = revision.rules.find((other) => other.id && !other.condition && repeats(other, rule));
    if (vaguer) drop(vaguer, revision, now, words.rewritten);
    if (!makeRoom(revision, rule, now)) {
      revision.notes.push(words.listFull(opening(rule)));
      continue;
    }
    revision.rules.push(rule);
    if (fault) revision.notes.push(words.unchecked(opening(rule), fault));
  }

  const surplus = fresh.slice(MAX_NEW_RULES).length + drafts.slice(MAX_DRAFTS).length;
  if (surplus > 0) revision.notes.push(words.surplus(MAX_NEW_RULES, surplus));
  return revision;
}

const opening = ({ text }: WrittenRule): string => truncate(text, 40);

/** Returns the drafts that are new rules, and adds a note on what became of the others. */
function newDrafts(
  drafts: readonly RuleDraft[],
  revision: Revision,
  banned: readonly WrittenRule[],
  now: number,
): Written[] {
  const { words } = revision;
  const fresh: Written[] = [];
  const renewed = new Set<string>();
  for (const draft of drafts.slice(0, MAX_DRAFTS)) {
    const written = writeRule(draft, now);
    const { rule } = written;
    const same = (other: WrittenRule) => repeats(rule, other);
    // An id renews only a rule without a condition. A draft with a new condition is a new rule, with no score yet.
    const known = revision.rules.find((other) => same(other) || (other.id === draft.id && !rule.condition));
    const ban = banned.find(same);
    if (known) {
      known.renewedAt = now;
      renewed.add(known.id);
    } else if (!rule.text) revision.notes.push(words.empty);
    else if (ban) revision.notes.push(words.banned(opening(rule), ban.id, BANNED_DAYS));
    else if (!fresh.some((other) => same(other.rule))) fresh.push(written);
  }
  if (renewed.size > 0) revision.notes.push(words.renewed([...renewed]));
  return fresh;
}

interface Written {
  rule: WrittenRule;
  fault: string | null;
}

/** Turns a draft into a rule. If its condition cannot be parsed, the rule is kept unchecked and `fault` says why. */
export function writeRule(draft: RuleDraft, now: number): Written {
  const parsed = draft.when?.trim() ? parseCondition(draft.side, draft.when) : null;
  const rule = {
    id: '',
    kind: draft.kind,
    text: truncate(oneLine(draft.text), MAX_RULE_CHARS),
    condition: typeof parsed === 'string' ? null : parsed,
    reviews: draft.reviews.slice(0, MAX_SOURCE_REVIEWS),
    createdAt: now,
    renewedAt: now,
    supported: false,
    droppedAt: null,
    dropReason: null,
    score: emptyScore(),
  };
  return { rule, fault: typeof parsed === 'string' ? parsed : null };
}

/** Whether `rule` duplicates `known`. Rules are compared by condition if `rule` has one, and otherwise by text. */
export function repeats(rule: WrittenRule, known: WrittenRule): boolean {
  if (rule.kind !== known.kind) return false;
  if (!rule.condition) return rule.text.toLowerCase() === known.text.toLowerCase();
  return rule.condition.side === known.condition?.side && whenText(rule.condition) === whenText(known.condition);
}

function updateStatus(rule: WrittenRule, revision: Revision, now: number): void {
  const { words } = revision;
  if (!rule.condition) {
    const expired = now - rule.renewedAt >= UNCHECKED_DAYS * DAY_MS;
    if (expired) drop(rule, revision, now, words.expired(UNCHECKED_DAYS));
    return;
  }

  const { count } = rule.score;
  const t = count >= MIN_WINDOWS ? (edgeOf(rule)?.t ?? 0) : 0;
  const figures = words.score(t, count);
  const supported = t >= (rule.supported ? KEEP_SUPPORT_T : SUPPORT_T);
  if (supported !== rule.supported) {
    revision.notes.push(words.standing(rule.id, supported, figures));
  }
  rule.supported = supported;

  if (t <= DROP_T) drop(rule, revision, now, words.refuted(figures));
  else if (t < KEEP_SUPPORT_T && now - rule.createdAt > YEAR_DAYS * DAY_MS) {
    drop(rule, revision, now, words.unsupported(figures));
  }
}

/**
 * Frees a place in a full list, but only for a checkable rule. It drops an unchecked rule first, then the least
 * promising.
 */
function makeRoom(revision: Revision, newcomer: WrittenRule, now: number): boolean {
  if (revision.rules.length < MAX_RULES) return true;
  if (!newcomer.condition) return false;

  const tOf = (rule: WrittenRule) => edgeOf(rule)?.t ?? 0;
  const tried = revision.rules.filter((rule) => now - rule.createdAt >= FAIR_TRIAL_DAYS * DAY_MS);
  const weakest =
    revision.rules.find((rule) => !rule.condition && rule.id) ??
    tried.filter((rule) => tOf(rule) < PROMISING_T).sort((a, b) => tOf(a) - tOf(b))[0];
  if (weakest) drop(weakest, revision, now, revision.words.displaced);
  return weakest !== undefined;
}

function drop(rule: WrittenRule, revision: Revision, now: number, reason: string): void {
  revision.rules = revision.rules.filter((other) => other !== rule);
  revision.dropped.push({ ...rule, droppedAt: now, dropReason: reason });
  revision.notes.push(revision.words.dropped(rule.id, reason));
}
