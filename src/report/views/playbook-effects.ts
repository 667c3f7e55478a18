// Says whether a playbook version has helped, in the same words for `playbook log` and the page.
import { forwardText } from '../../learn/forward.ts';
import type { PlaybookHistoryEntry, RuleDetails } from '../../learn/history.ts';
import { MIN_WINDOWS } from '../../learn/rules/revise.ts';
import { count, signed } from '../../lib/format.ts';

export const addedRules = ({ rules, changes }: PlaybookHistoryEntry): RuleDetails[] =>
  rules.filter(({ id }) => changes.some((change) => change.startsWith(`+ ${id} `)));

/** How a version's parameters and each rule that it added have done since. A proposal that was not adopted has none. */
export function effectLines(entry: PlaybookHistoryEntry): string[] {
  if (entry.version === null) return [];
  return [...scoreLines(entry), ...addedRules(entry).map((rule) => `${rule.id} ${standing(rule)}`)];
}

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
  const state = `is ${status.replace('_', ' ')}, and ${claim(rule)}.`;
  if (when === null) return state;
  if (edge_pct === null || t === null) return `${state} It has held on ${count(days, 'day')}, with no score yet.`;
  const figures = `${signed(edge_pct)}% a day over ${count(days, 'day')} (t ${signed(t, 1)})`;
  return `${state} Heeding it was worth ${figures}${days < MIN_WINDOWS ? ', too few to tell' : ''}.`;
}
