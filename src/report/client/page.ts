import { isHistory } from '../figures/modes.ts';
import type { PageData } from '../page/data.ts';
import type { LiveStatus } from '../serve/routes.ts';
import { checklistSection } from './checklist.ts';
import { DecisionList } from './decisions.ts';
import { el, fill, outsideLink } from './dom.ts';
import { EquityChart } from './equity.ts';
import { LearningSection } from './learning.ts';
import { identity, positionCard, roomCard, STALLS, troublesOf } from './now.ts';
import { caveatList, tiles, verdictBlock } from './overview.ts';
import { PriceChart } from './prices.ts';
import { tradeList } from './trades.ts';
import { empty, note, section, when } from './widgets.ts';

const SECTIONS = {
  prices: 'Price',
  equity: 'Equity',
  trades: 'Trades',
  decisions: 'Decisions',
  learning: 'Learning',
  checklist: 'Going live',
};

/** The whole page. A saved page gets its data once. A served page gets new data and the live status as they change. */
export class ReportPage {
  readonly #links = Object.entries(SECTIONS).map(([id, label]) => Object.assign(el('a', label), { href: `#${id}` }));
  readonly #identity = el('div.identity');
  readonly #alerts = el('div.alerts.stack');
  readonly #summary = el('div.stack', empty('Reading the journal…'));
  readonly #now = el('div.cards');
  readonly #tiles = el('div');
  readonly #history = el('div');
  readonly #trades = tradeList((trade) => this.#prices.focus(trade));
  readonly #tradesNote = note();
  readonly #prices: PriceChart = new PriceChart((id) => this.#trades.reveal(id));
  readonly #equity = new EquityChart();
  readonly #decisions = new DecisionList();
  readonly #learning = new LearningSection();
  readonly #checklist = el('div');
  readonly #faults = new Map<string, string | null>();
  #data: PageData | null = null;
  #live: (LiveStatus & { at: Date }) | null = null;

  constructor() {
    const trades = section('trades', 'Trades', el('div.card', this.#trades.node, this.#tradesNote));
    fill(
      this.#history,
      this.#prices.node,
      this.#equity.node,
      trades,
      this.#decisions.node,
      this.#learning.node,
      this.#checklist,
    );
    this.#history.hidden = true;
    this.#alerts.role = 'alert';
    const overview = el('div.overview.stack', this.#identity, this.#alerts, this.#summary, this.#now, this.#tiles);
    document.body.append(masthead(this.#links), el('main', overview, this.#history), footer());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#drawCharts());
  }

  showData(data: PageData): void {
    const { figures, trades, leftOut } = data;
    this.#data = data;
    this.#history.hidden = false;
    fill(this.#summary, verdictBlock(figures), caveatList(figures));
    fill(this.#tiles, tiles(figures));
    // A running bot's page shows the position first. A replay has no open position to show.
    if (isHistory(figures.summary.mode)) this.#tiles.after(this.#now);
    this.#trades.show(trades, 'No trade yet.');
    fill(this.#tradesNote, leftOut.trades);
    this.#decisions.show(data);
    this.#learning.show(figures);
    fill(this.#checklist, checklistSection(figures.checklist));
    this.#drawStatus();
    this.#drawCharts();
  }

  showLive(live: LiveStatus): void {
    this.#live = { ...live, at: new Date() };
    this.#drawStatus();
  }

  showFault(part: string, fault: string | null): void {
    if ((this.#faults.get(part) ?? null) === fault) return;
    this.#faults.set(part, fault);
    this.#drawStatus();
  }

  #drawCharts(): void {
    if (!this.#data) return;
    this.#prices.show(this.#data);
    this.#equity.show(this.#data);
    for (const link of this.#links) link.hidden = document.querySelector(`${link.hash}[hidden]`) !== null;
  }

  #drawStatus(): void {
    const figures = this.#data?.figures;
    const status = this.#live?.status ?? figures?.status;
    const stall = this.#live?.stall;
    const alerts = [...this.#faults.values(), stall && STALLS[stall], ...(status ? troublesOf(status) : [])];
    replaceIfChanged(
      this.#alerts,
      alerts.flatMap((text) => (text ? el('p.alert', text) : [])),
    );
    if (!status) return;

    fill(this.#identity, ...identity(status, this.#unwell(), this.#asOf()));
    if (figures) replaceIfChanged(this.#now, [positionCard(status), roomCard(status, figures.limits)]);
    this.#prices.showPosition(status.position);
    document.title = `${status.symbol} ${status.mode} · looptrader`;
  }

  #unwell(): string | null {
    if (!this.#live) return this.#data?.figures.running ? null : 'not running';
    if (this.#faults.get('status')) return 'no answer';
    return this.#live.stall && 'stalled';
  }

  #asOf(): string {
    if (this.#live) return `Updated ${this.#live.at.toISOString().slice(11, 19)} UTC`;
    if (!this.#data) return '';
    const { summary, generated_at } = this.#data.figures;
    const { mode, from, to } = summary;
    const history = isHistory(mode) && from && to;
    return history ? `${from.slice(0, 10)} to ${to.slice(0, 10)}` : `As it stood at ${when(generated_at)} UTC`;
  }
}

/** Leaves unchanged text alone, because redrawing it would drop the selection and make a screen reader repeat it. */
function replaceIfChanged(parent: HTMLElement, children: HTMLElement[]): void {
  if (parent.textContent !== children.map((child) => child.textContent).join('')) fill(parent, ...children);
}

function masthead(links: HTMLElement[]): HTMLElement {
  return el('header.masthead', el('div', el('strong', 'looptrader'), el('nav', ...links)));
}

function footer(): HTMLElement {
  return el(
    'footer',
    el('p', 'Times are UTC and money is USDT. Past results promise nothing.'),
    el(
      'p',
      'Charts: TradingView Lightweight Charts™. Copyright © 2026 ',
      outsideLink('TradingView, Inc.', 'https://www.tradingview.com/'),
    ),
  );
}
