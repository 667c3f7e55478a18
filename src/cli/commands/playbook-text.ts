// Formats the playbook's history for a terminal. Rule texts come from a model, so control characters are removed.

import { namesInUse, PARAM_NAMES } from '../../domain/parameters.ts';
import { tryText } from '../../learn/diff.ts';
import type { PlaybookHistoryEntry, RuleDetails } from '../../learn/history.ts';
import { addedRules, claim, effectLines, standing } from '../../learn/history-text.ts';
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
  const starts =
    entry.source === 'start' ? namesInUse(entry.params).map((name) => `${name} ${entry.params[name]}`) : [];
  const added = addedRules(entry);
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
      : labelled('since', effectLines(entry))),
    ...labelled('note', noteLines(entry)),
  ];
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
