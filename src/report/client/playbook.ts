// The page's lists of playbook proposals and rules.
import type { Comparison, Try } from '../../domain/playbook-records.ts';
import type { RuleDetails } from '../../learn/history.ts';
import { count, signed } from '../../lib/format.ts';
import type { LearningFigures } from '../figures/learning.ts';
import { type Child, el } from './dom.ts';
import { PagedList } from './list.ts';
import { change, note, part, pill, sentence, spelledOut, type Tone, table, when, words } from './widgets.ts';

type ListedUpdate = LearningFigures['updates'][number];

/** An adopted change is not green, because only the days after it show whether it has helped. */
const OUTCOMES: Record<string, Tone> = {
  adopted: 'info',
  imported: 'info',
  'awaiting approval': 'warn',
  'rolled back': 'warn',
};

const TERMS = [
  ['Shown days', 'The recent days whose results the analyst saw while it made its proposal.'],
  ['Held-out days', 'Days that the analyst did not see. A change must be ahead on them too.'],
  [
    'Ahead by',
    'How far the new parameters led the old ones in a backtest of the recorded signals, in percent of equity.',
  ],
  ['t', 'That lead, measured against its own noise. Between -1.5 and +1.5 it could well be chance.'],
  [
    'Rules only',
    'A version that adds or drops advice for the analyst. No backtest can judge it, so each rule is scored afterwards.',
  ],
];

export const termList = (): HTMLElement =>
  el(
    'details.aside',
    el('summary', 'What the terms mean'),
    el('dl.terms', ...TERMS.flatMap(([term, meaning]) => [el('dt', term), el('dd', meaning)])),
  );

export function updateList(): PagedList<ListedUpdate> {
  return new PagedList({
    name: 'proposals',
    header: [],
    pageSize: 8,
    whenEmpty: 'Nothing has been proposed yet.',
    facets: [{ label: 'Outcome', of: outcomeOf, spread: true }],
    keyOf: ({ version, proposal }) => `${version} ${proposal}`,
    cells: (update) => [
      when(update.created_at),
      pill(`${outcomeOf(update)}${update.version === null ? '' : `: v${update.version}`}`, OUTCOMES[outcomeOf(update)]),
      spelledOut(update.changes.map(changeText).join(' · ')) || el('span.faint', spelledOut(update.reason)),
      el('span.small', update.effects[0]),
    ],
    details: (update) => [
      update.changes.length > 0 && part('Changes', lines(update.changes.map(changeText))),
      update.effects.length > 0 && part('Has it helped?', lines(update.effects)),
      ...groundsOf(update),
    ],
  });
}

const changeText = (line: string) => line.replace(/^\+ /, 'Added rule ').replace(/^- /, 'Dropped rule ');

const lines = (texts: string[]) => el('ul', ...texts.map((text) => el('li.prose', spelledOut(text))));

function outcomeOf({ outcome, source, version, changed_params }: ListedUpdate): string {
  if (version === null) return words(outcome);
  if (source === 'rollback' || source === 'auto_rollback') return 'rolled back';
  if (source === 'import') return 'imported';
  return changed_params.length > 0 ? 'adopted' : 'rules only';
}

/** An update can adopt a rule and reject parameters at once. The parameters' evidence must not pass for the rule's. */
function groundsOf({ reason, evidence, version, changed_params }: ListedUpdate): Child[] {
  const why = reason && part('Why', el('p.prose', spelledOut(reason)));
  const tries = evidence?.tries.filter(({ params, changes }) => params === null || changes.length > 0) ?? [];
  const tested = [comparisonsOf(evidence), tries.length > 0 && part('Tries', lines(tries.map(tryText)))];
  if (version === null || changed_params.length > 0) return [why, ...tested];
  if (tries.length === 0) return [why];
  const title = 'The reasoning, and parameters that were tried and were not adopted';
  return [el('details.aside', el('summary', title), el('div.column', why, ...tested))];
}

function comparisonsOf(evidence: ListedUpdate['evidence']): Child {
  const segments: [string, Comparison | undefined][] = [
    ['Shown', evidence?.shown],
    ['Held out', evidence?.held_out],
    ['Both', evidence?.overall],
  ];
  const rows = segments.flatMap(([label, one]) =>
    one ? [[label, String(one.days), String(one.differing_trades), change(one.ahead_pct, '%'), signed(one.t, 1)]] : [],
  );
  const header = ['History', 'Days', 'Trades that differ', 'Ahead by', 't'];
  return rows.length > 0 && part('Backtest: proposed parameters against the old', table(header, rows));
}

const tryText = ({ changes, feedback }: Try, index: number): string =>
  `${index + 1}. ${[changes.join(' · '), feedback].filter(Boolean).join('. ')}`;

const STANDINGS: Record<RuleDetails['status'], Tone> = { supported: 'good', on_trial: 'info', dropped: 'plain' };

export function ruleList(): PagedList<RuleDetails> {
  return new PagedList({
    name: 'rules',
    header: [],
    pageSize: 8,
    whenEmpty: 'No rule has been written yet.',
    facets: [{ label: 'Standing', of: ({ status }) => words(status), spread: true }],
    keyOf: ({ id }) => id,
    cells: (rule) => [
      pill(words(rule.status), STANDINGS[rule.status]),
      el('span', el('span.faint', `${sentence(rule.kind)}: `), rule.text),
      el('span.small', scoreOf(rule)),
    ],
    details: ({ id, when: condition, side, created_at, reviews, dropped_because }) => [
      el(
        'div',
        condition && el('p.prose', `Scored for ${side}s whenever ${condition}.`),
        condition &&
          note('The edge is how much better the next day went, in percent of price, for someone who heeded it.'),
        dropped_because && el('p.prose', `Dropped: ${dropped_because}`),
        note(`${id}, written ${when(created_at)} from ${count(reviews.length, 'review')}`),
      ),
    ],
  });
}

function scoreOf({ when: condition, edge_pct, t, count: times }: RuleDetails): string {
  if (condition === null) return 'code cannot check it';
  const scored = count(times, 'case');
  return edge_pct === null || t === null
    ? `${scored} so far`
    : `edge ${signed(edge_pct)}%, t ${signed(t, 1)}, ${scored}`;
}
