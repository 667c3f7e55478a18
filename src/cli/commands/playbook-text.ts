// The playbook's past in words. Rule texts and reasons come from a model, so every line is made harmless.
import { count, signed } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { minuteText } from '../../lib/time.ts';
import { forwardText } from '../../playbook/forward.ts';
import { PARAM_NAMES } from '../../playbook/playbook.ts';
import type { RuleStory, StoryEntry } from '../../playbook/story.ts';

const SOURCES: Record<StoryEntry['source'], string> = {
  start: 'the start',
  update: 'adopted by an update',
  auto_rollback: 'rolled back by the gate',
  approval: 'approved by a person',
  rollback: 'rolled back by a person',
  import: 'imported by a person',
};

const OUTCOMES: Record<StoryEntry['outcome'], string> = {
  adopted: 'adopted',
  rejected: 'rejected',
  unchanged: 'no change',
  awaiting_approval: 'waits for `looptrader playbook approve`',
  lapsed: 'lapsed while it waited for approval',
};

export function entryLines(entry: StoryEntry): string[] {
  const when = minuteText(Date.parse(entry.created_at));
  const title =
    entry.version === null
      ? `Proposal ${entry.proposal}  ${when}  ${OUTCOMES[entry.outcome]}`
      : `Version ${entry.version}  ${when}  ${SOURCES[entry.source]}`;
  const starts = entry.source === 'start' ? PARAM_NAMES.map((name) => `${name} ${entry.params[name]}`) : [];
  const tries = (entry.evidence?.tries ?? []).map(({ changes, feedback }) => [changes.join(', '), feedback]);
  const tested = tries.filter(([changes, feedback]) => changes || feedback);

  return [
    title,
    ...labelled('what', [...starts, ...entry.changes]),
    ...labelled('why', entry.reason.split('\n')),
    ...labelled(
      'tries',
      tested.map((parts, index) => `${index + 1}. ${parts.filter(Boolean).join(': ')}`),
    ),
    ...labelled('since', sinceLines(entry)),
    ...labelled(
      'note',
      entry.swinging.map((name) => `${name} swings back and forth, which suggests noise.`),
    ),
  ];
}

function sinceLines({ version, changes, rules, forward }: StoryEntry): string[] {
  if (version === null) return [];
  const added = rules.filter(({ id }) => changes.some((change) => change.startsWith(`+ ${id} `)));
  const paramsChanged = changes.some((change) => !/^[+-] /.test(change));
  const score = forward
    ? `${forwardText(forward)}, up to ${forward.until.slice(0, 10)}.`
    : 'Not scored yet: the next update scores it.';
  return [...(paramsChanged ? [score] : []), ...added.map((rule) => `${rule.id} ${standing(rule)}`)];
}

const labelled = (label: string, lines: string[]): string[] =>
  lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(6)}${oneLine(line)}`);

export const ruleLines = (rule: RuleStory): string[] => [
  oneLine(`${rule.id} (${rule.kind}) ${rule.text}`),
  `    ${standing(rule)}`,
];

function standing({ status, side, when, count: days, edge_pct, t, reviews, dropped_because }: RuleStory): string {
  const sources = reviews.length > 0 ? ` From the reviews of trades ${reviews.join(', ')}.` : '';
  if (dropped_because) return `is dropped: ${dropped_because}.${sources}`;
  const state = `is ${status.replace('_', ' ')}`;
  if (when === null) return `${state}, with no condition that code can check.${sources}`;
  const edge =
    edge_pct === null || t === null ? '' : `; heeding it was worth ${signed(edge_pct)}% a day (t ${signed(t, 1)})`;
  return `${state}: ${side} when ${when}, scored on ${count(days, 'day')}${edge}.${sources}`;
}
