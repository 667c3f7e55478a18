// The page's checklist for going live.
import type { Checklist } from '../figures/checklist.ts';
import { el } from './dom.ts';
import { pill, section } from './widgets.ts';

export function checklistSection({ summary, lines }: Checklist): HTMLElement {
  const items = lines.map(({ passed, title, detail }) =>
    el('li', passed ? pill('passed', 'good') : pill('not yet', 'warn'), el('span', title), el('span.faint', detail)),
  );
  return section('checklist', 'Before going live', el('div.card', el('p.lead', summary), el('ul.checks', ...items)));
}
