// Formats the playbook's history for a terminal. Rule texts come from a model, so control characters are removed.

import { PARAM_NAMES } from '../../domain/parameters.ts';
import { tryText } from '../../learn/diff.ts';
import { forwardText } from '../../learn/forward.ts';
import type { PlaybookHistoryEntry, RuleDetails } from '../../learn/history.ts';
import { MIN_WINDOWS } from '../../learn/rules/revise.ts';
import { count, signed } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { minuteText } from '../../lib/time.ts';

const SOURCES: Record<PlaybookHistoryEntry['source'], string> = {
  start: 'the start',
  update: 'adopted by an update',
  auto_rollback: 'rolled back by the gate',
  approval: 'approved by a person',
  rollback: 'rolled back by a person',
  import: 'imported by a person',
};

const OUTCOMES: Record<PlaybookHistoryEntry['outcome'], string> = {
  adopted: 'adopted',
  rejected: 'rejected',
  unchanged: 'no change',
  awaiting_approval: 'waits for `looptrader playbook approve`',
  lapsed: 'lapsed while it waited for approval',
};

const LABEL_WIDTH = 8;
const WIDEST = 120;

const KEY = [
  'Percentages are of equity. They say how far the new parameters led the old ones in a backtest of the recorded signals.',
  'The analyst saw the shown days, and not the held-out ones. A t between -1.5 and +1.5 could well be chance.',
];

/** Returns the legend that explains the figures, if the entries have any. */
export const keyLines = (entries: readonly PlaybookHistoryEntry[]): string[] =>
  entries.some(({ evidence, forward }) => forward || evidence?.tries.some(({ changes }) => changes.length > 0))
    ? wrapped(KEY.join(' '), '', '')
    : [];

export function entryLines(entry: PlaybookHistoryEntry): string[] {
  const when = minuteText(Date.parse(entry.created_at));
  const title =
    entry.version === null
      ? `Proposal ${entry.proposal}  ${when}  ${OUTCOMES[entry.outcome]}`
      : `Version ${entry.version}  ${when}  ${SOURCES[entry.source]}`;
  const starts = entry.source === 'start' ? PARAM_NAMES.map((name) => `${name} ${entry.params[name]}`) : [];
  const added = entry.rules.filter(({ id }) => entry.changes.some((change) => change.startsWith(`+ ${id} `)));
  const origins = added.filter(({ reviews }) => reviews.length > 0).map((rule) => `${rule.id} ${origin(rule)}`);
  const tries = (entry.evidence?.tries ?? []).map(tryText).filter(Boolean);
  const numbered = tries.map((text, index) => `${index + 1}. ${text}`);

  return [
    title,
    ...labelled('what', [...starts, ...entry.changes]),
    ...labelled('why', [...entry.reason.split('\n'), ...origins]),
    ...labelled('tries', numbered),
    ...(entry.version === null
      ? labelled(
          'check',
          added.map((rule) => `${rule.id} ${claim(rule)}.`),
        )
      : labelled('since', [...scoreLines(entry), ...added.map((rule) => `${rule.id} ${standing(rule)}`)])),
    ...labelled('note', noteLines(entry)),
  ];
}

function scoreLines({ changes, forward }: PlaybookHistoryEntry): string[] {
  if (forward) return [`${forwardText(forward)}, up to ${forward.until.slice(0, 10)}.`];
  const paramsChanged = changes.some((change) => !/^[+-] /.test(change));
  return paramsChanged ? ['Not scored yet: updates score it on the whole days after it.'] : [];
}

const noteLines = ({ swinging, out_of_bounds, params }: PlaybookHistoryEntry): string[] => [
  ...swinging.map((name) => `${name} swings back and forth, which suggests noise.`),
  ...PARAM_NAMES.filter((name) => name in out_of_bounds).map(
    (name) => `${name} was set to ${out_of_bounds[name]}, which today's bounds turn into ${params[name]}.`,
  ),
];

const labelled = (label: string, lines: string[]): string[] =>
  lines.flatMap((line, index) =>
    wrapped(line, `  ${index === 0 ? label : ''}`.padEnd(LABEL_WIDTH), ' '.repeat(LABEL_WIDTH + 2)),
  );

/** Wraps and indents a long line on a terminal. In a pipe the line stays whole, for grep. */
function wrapped(text: string, first: string, rest: string): string[] {
  const { columns } = process.stdout;
  const line = oneLine(text);
  if (!columns) return [first + line];
  const room = Math.max(20, Math.min(columns, WIDEST) - rest.length);
  const parts = line.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? [];
  return parts.map((part, index) => (index === 0 ? first : rest) + part);
}

export const ruleLines = (rule: RuleDetails): string[] => [
  ...wrapped(`${rule.id} (${rule.kind}) ${rule.text}`, '', '    '),
  ...wrapped(`It ${standing(rule)}${rule.reviews.length > 0 ? ` It ${origin(rule)}` : ''}`, '    ', '    '),
];

const origin = ({ reviews }: RuleDetails): string =>
  `comes from the ${reviews.length === 1 ? 'review of trade' : 'reviews of trades'} ${reviews.join(', ')}.`;

const claim = ({ kind, side, when }: RuleDetails): string =>
  when === null
    ? 'has no condition that code can check'
    : `says ${kind === 'do' ? 'go' : 'avoid'} ${side} when ${when}`;

function standing(rule: RuleDetails): string {
  const { status, when, count: days, edge_pct, t, dropped_because } = rule;
  if (dropped_because) return `is dropped: ${dropped_because}.`;
  const state = `is ${status.replace('_', ' ')}, and ${claim(rule)}.`;
  if (when === null) return state;
  if (edge_pct === null || t === null) return `${state} It has held on ${count(days, 'day')}, with no score yet.`;
  const figures = `${signed(edge_pct)}% a day over ${count(days, 'day')} (t ${signed(t, 1)})`;
  return `${state} Heeding it was worth ${figures}${days < MIN_WINDOWS ? ', too few to tell' : ''}.`;
}
