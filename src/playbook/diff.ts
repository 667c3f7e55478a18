// Describes the differences between playbook versions as text.

import type { Params } from './bounds.ts';
import { paramChanges } from './bounds.ts';
import type { Rule } from './playbook.ts';
import type { Try } from './records.ts';

export interface PlaybookContents {
  params: Params;
  rules: readonly Pick<Rule, 'id' | 'kind' | 'text'>[];
}

export const tryText = ({ changes, feedback }: Try): string =>
  [changes.join(', '), feedback].filter(Boolean).join(': ');

/** Returns one line for each change: parameters, then rules added, then rules removed. */
export function changesBetween(from: PlaybookContents, to: PlaybookContents): string[] {
  const onlyIn = (one: PlaybookContents, other: PlaybookContents, mark: string) =>
    one.rules
      .filter(({ id }) => !other.rules.some((rule) => rule.id === id))
      .map(({ id, kind, text }) => `${mark} ${id} (${kind}) ${text}`);
  return [...paramChanges(from.params, to.params), ...onlyIn(to, from, '+'), ...onlyIn(from, to, '-')];
}
