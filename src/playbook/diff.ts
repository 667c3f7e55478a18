import { changedParams } from './bounds.ts';
import type { Params, Rule } from './playbook.ts';
import type { Try } from './records.ts';

export interface Contents {
  params: Params;
  rules: readonly Pick<Rule, 'id' | 'kind' | 'text'>[];
}

export const paramChanges = (from: Params, to: Params): string[] =>
  changedParams(from, to).map((name) => `${name} ${from[name]} → ${to[name]}`);

export const tryText = ({ changes, feedback }: Try): string =>
  [changes.join(', '), feedback].filter(Boolean).join(': ');

/** One change a line: parameters, then rules added, then rules removed. */
export function changesBetween(from: Contents, to: Contents): string[] {
  const onlyIn = (one: Contents, other: Contents, mark: string) =>
    one.rules
      .filter(({ id }) => !other.rules.some((rule) => rule.id === id))
      .map(({ id, kind, text }) => `${mark} ${id} (${kind}) ${text}`);
  return [...paramChanges(from.params, to.params), ...onlyIn(to, from, '+'), ...onlyIn(from, to, '-')];
}
