// Turns the schema's validation issues into error messages that never quote a secret.
import type * as z from 'zod';
import { nearSpelling, oneLine } from '../lib/text.ts';

const SECRET_KEY = /api_?key|secret|passphrase|token|password|webhook_url|heartbeat/i;
const SECRETS_HINT = 'Secrets belong in the environment or .env.';

/** Matches text that may be a secret: anything long, a part of a URL, or a run of characters that is not a word. */
const MAYBE_SECRET = /.{29}|:\/\/|[@?=]|[a-z\d]{16}|^sk-/is;

/** Returns one sentence for each issue, which names the key, the given value and what is allowed. */
export function explainIssues(issues: z.core.$ZodIssue[], given: unknown): string[] {
  return issues.flatMap((issue) => {
    const where = issue.path.map((step) => (typeof step === 'number' ? ` item ${step + 1}` : `.${String(step)}`));
    const key = where.join('').slice(1);
    if (issue.code === 'unrecognized_keys') return issue.keys.map((name) => explainUnknown(key, name, issue.message));

    const value = issue.path.reduce(valueAt, given);
    const lacksSpace = typeof value === 'string' && /^[a-z_]+[:：]/.test(value) && issue.message.startsWith('a group');
    const hint = lacksSpace ? ' Each key needs a plain colon and a space after it.' : '';
    return `${key || 'the configuration'} is ${quote(value)}, but must be ${issue.message}.${hint}`;
  });
}

/** A bare value may stand for a whole group, and is then the value given for the group's key. */
const valueAt = (parent: unknown, step: PropertyKey): unknown =>
  typeof parent === 'object' ? (parent as Record<PropertyKey, unknown> | null)?.[step] : parent;

function explainUnknown(section: string, name: string, knownKeys: string): string {
  const known = knownKeys.split(' ');
  const inSection = (key: string) => (section ? `${section}.${key}` : key);
  const listed = `The keys here are ${known.join(', ')}.`;
  if (MAYBE_SECRET.test(name)) {
    return `${section || 'the configuration'} has an unknown key, not shown since it may be a secret. ${listed}`;
  }
  const guess = nearSpelling(name, known);
  const isSecret = SECRET_KEY.test(name) && !SECRET_KEY.test(guess ?? '');
  const hint = isSecret ? SECRETS_HINT : guess && `Did you mean ${inSection(guess)}?`;
  return [`${inSection(oneLine(name))} is not a known key.`, hint, listed].filter(Boolean).join(' ');
}

function quote(value: unknown): string {
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'a group of keys';
  if (typeof value !== 'string') return String(value ?? 'missing');
  return MAYBE_SECRET.test(value) ? 'a text that is not shown, since it may be a secret' : `"${oneLine(value)}"`;
}
