import { BLOCKERS } from '../../domain/decision.ts';
import { formatNumber } from '../../lib/format.ts';
import { toRows } from '../page/columns.ts';
import type { ListedDecision, PageData } from '../page/data.ts';
import { type Child, el, fill } from './dom.ts';
import { PagedList } from './list.ts';
import { grouped, note, pill, section, sentence, when, words } from './widgets.ts';

const LEFT_OUT = 'Reason left out, to keep the page small.';

/** The list's filter menus. Each one returns all of its choices that a decision matches. */
const MENUS: { label: string; choicesOf(decision: ListedDecision): string[] }[] = [
  {
    label: 'Any outcome',
    choicesOf({ executed, blocked_by }) {
      if (blocked_by) return ['blocked', `blocked: ${words(blocked_by)}`];
      return [executed ? 'executed' : 'nothing to do'];
    },
  },
  { label: 'Any action', choicesOf: ({ action }) => [words(action)] },
];

/** The page's list of decisions, with its filters and search box. */
export class DecisionList {
  readonly node: HTMLElement;
  readonly #menus = MENUS.map((menu) => ({ ...menu, select: Object.assign(el('select'), { ariaLabel: menu.label }) }));
  readonly #search = Object.assign(el('input'), {
    type: 'search',
    placeholder: 'Search reasons or dates',
    ariaLabel: 'Search',
  });
  readonly #list = new PagedList<ListedDecision>({
    name: 'decisions',
    header: ['Candle closed', 'Action', 'Confidence', 'Outcome', 'Reason'],
    pageSize: 12,
    keyOf: ({ time }) => time,
    cells: (decision) => [
      when(decision.time),
      words(decision.action),
      formatNumber(decision.confidence),
      outcomeOf(decision),
      el('span.faint', decision.reason ?? LEFT_OUT),
    ],
    details: detailsOf,
  });
  readonly #note = note();
  #decisions: ListedDecision[] = [];

  constructor() {
    const toolbar = el('div.toolbar', ...this.#menus.map(({ select }) => select), this.#search);
    toolbar.addEventListener('input', () => {
      this.#filter();
      this.#list.turnTo(0);
    });
    this.node = section('decisions', 'Decisions', el('div.card', toolbar, this.#list.node, this.#note));
  }

  show({ decisions, leftOut }: PageData): void {
    fill(this.#note, leftOut.decisions);
    this.#decisions = toRows(decisions);
    for (const { label, choicesOf, select } of this.#menus) {
      const counts = new Map<string, number>();
      for (const choice of this.#decisions.flatMap(choicesOf)) counts.set(choice, (counts.get(choice) ?? 0) + 1);
      const options = [...counts.keys()]
        .sort()
        .map(
          (choice) =>
            new Option(
              `${sentence(choice)} (${grouped(counts.get(choice) ?? 0)})`,
              choice,
              false,
              choice === select.value,
            ),
        );
      fill(select, new Option(label, ''), ...options);
    }
    this.#filter();
  }

  #filter(): void {
    const wanted = this.#search.value.trim().toLowerCase();
    const chosen = this.#menus
      .map(({ choicesOf, select }) => ({ choicesOf, value: select.value }))
      .filter(({ value }) => value);
    const matches = this.#decisions.filter(
      (decision) =>
        chosen.every(({ choicesOf, value }) => choicesOf(decision).includes(value)) &&
        (!wanted || when(decision.time).includes(wanted) || decision.reason?.toLowerCase().includes(wanted)),
    );
    this.#list.show(matches, this.#decisions.length > 0 ? 'No decision matches.' : 'No candle has been decided yet.');
  }
}

function outcomeOf({ executed, blocked_by }: ListedDecision): Child {
  if (blocked_by) return pill(words(blocked_by), 'warn');
  return executed ? pill('executed', 'good') : null;
}

function detailsOf(decision: ListedDecision): Child[] {
  const { reason, blocked_by, blocked_detail, direction, confidence, technical_view, news_view } = decision;
  const views = `Direction ${direction}, confidence ${formatNumber(confidence)}, chart ${technical_view}, news ${words(news_view)}`;
  return [
    el(
      'div',
      el('p.prose', reason ?? LEFT_OUT),
      blocked_by && el('p.prose.warn', `Blocked: ${BLOCKERS[blocked_by]}. ${blocked_detail ?? ''}`),
      note(`${views} · ${decision.analyst}, playbook ${decision.playbook_version}`),
    ),
  ];
}
