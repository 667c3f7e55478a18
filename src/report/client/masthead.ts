import type { Status } from '../views/status.ts';
import { el, patch } from './dom.ts';
import { pill, type Tone } from './widgets.ts';

const SECTIONS = {
  prices: 'Price',
  equity: 'Equity',
  trades: 'Trades',
  decisions: 'Decisions',
  learning: 'Learning',
  checklist: 'Going live',
};

const MODES: Partial<Record<Status['mode'], string>> = { live: 'REAL MONEY', demo: 'synthetic demo' };

/** The header that stays in view, and the tab's title. Both say whose money is traded and how the bot is. */
export class Masthead {
  readonly #links = Object.entries(SECTIONS).map(([id, label]) => Object.assign(el('a', label), { href: `#${id}` }));
  readonly #state = el('div.state');
  readonly node = el('header.masthead', el('div', el('strong', 'looptrader'), this.#state, el('nav', ...this.#links)));

  /** `state` is null for a replay, which has no present state. */
  show(status: Status | undefined, state: [label: string, tone: Tone] | null): void {
    const mode = status && (MODES[status.mode] ?? status.mode);
    this.node.classList.toggle('real', status?.mode === 'live');
    patch(this.#state, mode && el('span.pill.mode', mode), state && pill(...state));
    const flagged = state && `${state[1] === 'bad' ? '⚠ ' : ''}${state[0]}`;
    document.title = [flagged, status && `${status.symbol} ${mode}`, 'looptrader'].filter(Boolean).join(' · ');
    for (const link of this.#links) link.hidden = !document.querySelector(link.hash)?.getClientRects().length;
  }
}
