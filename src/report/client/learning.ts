import { PARAMETERS } from '../../domain/parameters.ts';
import { formatNumber } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import type { Figures } from '../figures/figures.ts';
import type { LearningFigures } from '../figures/learning.ts';
import type { PageData } from '../page/data.ts';
import { AnalystsChart } from './analysts.ts';
import { el, patch, svg } from './dom.ts';
import { EdgeChart } from './edge.ts';
import { ruleList, termList, updateList } from './playbook.ts';
import { confidenceCard, conflictCard, mistakesCard } from './signals.ts';
import { card, note, pill, section } from './widgets.ts';

/** The page's section on learning: the parameters over time, the proposals, the rules and the signal scores. */
export class LearningSection {
  readonly #edge = new EdgeChart();
  readonly #analysts = new AnalystsChart();
  readonly #params = el('div.params');
  readonly #updates = updateList();
  readonly #updatesNote = note();
  readonly #rules = ruleList();
  readonly #rulesNote = note();
  readonly #signals = el('div.cards');
  readonly node = section(
    'learning',
    'Learning',
    el(
      'div.stack',
      this.#edge.node,
      this.#analysts.node,
      card(
        'Parameters',
        this.#params,
        note('Each line runs from the first decision to the last, between the bounds that you set.'),
      ),
      card('Proposals', this.#updates.node, this.#updatesNote, termList()),
      card('Rules', this.#rules.node, this.#rulesNote),
      this.#signals,
    ),
  );

  show(data: PageData): void {
    const { learning, summary, signals, mistakes } = data.figures;
    this.#edge.show(data);
    this.#analysts.show(data);
    const { params, updates, update_count, rules, rule_count } = learning;
    patch(this.#params, ...params.map((param) => paramView(param, summary)));
    this.#updates.show(updates);
    this.#rules.show(rules);
    patch(this.#updatesNote, leftOutNote(updates.length, update_count));
    patch(this.#rulesNote, leftOutNote(rules.length, rule_count));
    patch(this.#signals, mistakesCard(mistakes), confidenceCard(signals), conflictCard(signals, summary.analyst));
  }
}

const leftOutNote = (listed: number, total: number) =>
  listed < total && `${total - listed} older ones are left out. See them with: looptrader playbook log --all`;

function paramView(param: LearningFigures['params'][number], { from, to }: Figures['summary']): HTMLElement {
  const { name, min, max, start, value, path, swung_at } = param;
  const [first, last] = [Date.parse(from ?? ''), Date.parse(to ?? '')];
  const across = (time: string) => clamp((100 * (Date.parse(time) - first)) / (last - first) || 0, 0, 100);
  const down = (level: number) => (max > min ? (100 * (max - level)) / (max - min) : 50);
  const began = path[0]?.value ?? start;
  const steps = path.map((step) => `H${across(step.time)} V${down(step.value)}`).join(' ');
  const drawing = svg(
    'svg',
    { viewBox: '0 0 100 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': `${name} over time` },
    svg('path', { class: 'start', d: `M0 ${down(began)} H100` }),
    svg('path', { d: `M0 ${down(began)} ${steps} H100` }),
  );
  return el(
    'div.param',
    Object.assign(el('div.label', PARAMETERS[name].label), { title: name }),
    el(
      'div',
      el('span.number', formatNumber(value)),
      swung_at ? pill('swinging', 'warn') : value !== began && el('span.small', `from ${formatNumber(began)}`),
    ),
    el('div.band', drawing, el('span', formatNumber(max)), el('span', formatNumber(min))),
  );
}
