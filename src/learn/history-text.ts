// Says in words how a version and its rules have done, for `playbook log` and the page alike.
import { count, signed } from '../lib/format.ts';
import { forwardText } from './forward.ts';
import type { PlaybookHistoryEntry, RuleDetails } from './history.ts';
import { MIN_WINDOWS } from './rules/revise.ts';

export const addedRules = ({ rules, changes }: PlaybookHistoryEntry): RuleDetails[] =>
  rules.filter(({ id }) => changes.some((change) => change.startsWith(`+ ${id} `)));

/** Returns a sentence on how the version's parameters have done since, and one on each rule that it added. */
export const effectLines = (entry: PlaybookHistoryEntry): string[] => [
  ...scoreLines(entry),
  ...addedRules(entry).map((rule) => `${rule.id} ${standing(rule)}`),
];

function scoreLines({ changes, forward }: PlaybookHistoryEntry): string[] {
  if (forward) return [`${forwardText(forward)}, up to ${forward.until.slice(0, 10)}.`];
  const paramsChanged = changes.some((change) => !/^[+-] /.test(change));
  return paramsChanged ? ['Not scored yet: updates score it on the whole days after it.'] : [];
}

export const claim = ({ kind, side, when }: RuleDetails): string =>
  when === null
    ? 'has no condition that code can check'
    : `says ${kind === 'do' ? 'go' : 'avoid'} ${side} when ${when}`;

export function standing(rule: RuleDetails): string {
  const { status, when, count: days, edge_pct, t, dropped_because } = rule;
  if (dropped_because) return `is dropped: ${dropped_because}.`;
  const binds = status === 'supported' && rule.kind === 'avoid' ? ' It blocks those entries.' : '';
  const state = `is ${status.replace('_', ' ')}, and ${claim(rule)}.${binds}`;
  if (when === null) return state;
  if (edge_pct === null || t === null) return `${state} It has held on ${count(days, 'day')}, with no score yet.`;
  const figures = `${signed(edge_pct)}% a day over ${count(days, 'day')} (t ${signed(t, 1)})`;
  return `${state} Heeding it was worth ${figures}${days < MIN_WINDOWS ? ', too few to tell' : ''}.`;
}
