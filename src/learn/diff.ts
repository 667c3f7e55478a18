// Describes the differences between playbook versions as text.

import type { Params } from '../domain/parameters.ts';
import { paramChanges } from '../domain/parameters.ts';
import type { Rule } from '../domain/playbook.ts';
import type { Try } from '../domain/playbook-records.ts';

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
