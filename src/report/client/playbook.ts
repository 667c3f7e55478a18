// The page's lists of playbook proposals and rules.

import type { Comparison, Try } from '../../domain/playbook-records.ts';
import type { RuleDetails } from '../../learn/history.ts';
import { count, signed } from '../../lib/format.ts';
import type { LearningFigures } from '../figures/learning.ts';
import { type Child, el } from './dom.ts';
import { PagedList } from './list.ts';
import { change, note, part, pill, sentence, type Tone, table, when, words } from './widgets.ts';

type ListedUpdate = LearningFigures['updates'][number];

const OUTCOMES: Record<ListedUpdate['outcome'], Tone> = {
  adopted: 'good',
  rejected: 'bad',
  awaiting_approval: 'warn',
  unchanged: 'plain',
  lapsed: 'plain',
};

export function updateList(): PagedList<ListedUpdate> {
  return new PagedList({
    name: 'proposals',
    header: [],
    pageSize: 8,
    keyOf: ({ version, proposal }) => `${version} ${proposal}`,
    cells: (update) => [
      when(update.created_at),
      outcomeOf(update),
      update.changes.join(' · ') || el('span.faint', update.reason),
    ],
    details: (update) => [
      update.reason && part('Why', el('p.prose', update.reason)),
      update.changes.length > 0 && part('Changes', el('ul', ...update.changes.map((line) => el('li', line)))),
      evidenceOf(update),
      triesOf(update.evidence?.tries ?? []),
    ],
  });
}

function outcomeOf({ outcome, source, version }: ListedUpdate): HTMLElement {
  if (version === null) return pill(words(outcome), OUTCOMES[outcome]);
  if (source === 'rollback' || source === 'auto_rollback') return pill(`rollback: v${version}`, 'warn');
  return pill(`${source === 'import' ? 'imported' : outcome}: v${version}`, OUTCOMES[outcome]);
}

function evidenceOf({ evidence, forward }: ListedUpdate): Child {
  const segments: [string, Comparison | null | undefined][] = [
    ['Shown', evidence?.shown],
    ['Held out', evidence?.held_out],
    ['Both', evidence?.overall],
    ['After adoption', forward],
  ];
  const rows = segments.flatMap(([label, one]) =>
    one ? [[label, String(one.days), String(one.differing_trades), change(one.ahead_pct, '%'), one.t.toFixed(2)]] : [],
  );
  const header = ['History', 'Days', 'Trades that differ', 'Ahead by', 'Paired t'];
  return rows.length > 0 && part('Evidence: new parameters against old', table(header, rows));
}

function triesOf(tries: readonly Try[]): Child {
  const items = tries.map(({ params, changes, passed, feedback }, index) => {
    // A try that changes no parameter passes without being tested.
    const unchanged = params !== null && changes.length === 0;
    const [label, tone] = passed && !unchanged ? ['Passed', 'good'] : [passed ? 'Nothing to test' : 'Failed', 'faint'];
    const tried = unchanged ? 'The stops and the confidence floor as they are' : changes.join(' · ');
    return el('li.prose', el(`strong.${tone}`, `${index + 1}. ${label}. `), tried && `${tried}. `, feedback);
  });
  return items.length > 0 && part('Tries', el('ul', ...items));
}

const STANDINGS: Record<RuleDetails['status'], Tone> = { supported: 'good', on_trial: 'info', dropped: 'plain' };

export function ruleList(): PagedList<RuleDetails> {
  return new PagedList({
    name: 'rules',
    header: [],
    pageSize: 8,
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
    : `edge ${signed(edge_pct)}%, t ${t.toFixed(1)}, ${scored}`;
}
