import type * as z from 'zod';
import { nearest, oneLine, truncate } from '../lib/text.ts';

/** One sentence for each fault: the key, what was given and what is allowed. */
export function explainIssues(issues: z.core.$ZodIssue[], given: unknown): string[] {
  return issues.flatMap((issue) => {
    if (issue.code !== 'unrecognized_keys') {
      const key = issue.path.join('.') || 'the configuration';
      return `${key} is ${quote(valueAt(given, issue.path))}, but must be ${issue.message}.`;
    }
    const known = issue.message.split(' ');
    return issue.keys.map((key) => {
      const unknown = oneLine([...issue.path, key].join('.'));
      const guess = [...issue.path, nearest(key, known)[0]].join('.');
      const hint = /api_?key|secret|passphrase|token|password/i.test(key)
        ? 'Secrets belong in the environment or .env.'
        : `Did you mean ${guess}? The keys here are ${known.join(', ')}.`;
      return `${unknown} is not a known key. ${hint}`;
    });
  });
}

function valueAt(root: unknown, path: PropertyKey[]): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | undefined)?.[key], root);
}

/** A mistyped URL may hold a password, so that part is not echoed. */
function quote(value: unknown): string {
  const shown = typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'missing');
  return truncate(oneLine(shown).replace(/[^\s"/]+:[^\s"/]+@/, '…@'), 80);
}
