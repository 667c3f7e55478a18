import { isHistory } from '../../domain/modes.ts';
import { iso } from '../../lib/time.ts';
import { toRows } from '../page/columns.ts';
import type { ListedDecision, PageData } from '../page/data.ts';
import type { LiveStatus } from '../serve/routes.ts';
import { checklistSection } from './checklist.ts';
import { alertsOf, type Contact, isOutdated, labelOf, type PageAlert, type Sighting } from './condition.ts';
import { decisionList } from './decisions.ts';
import { button, el, outsideLink, patch } from './dom.ts';
import { EquityChart } from './equity.ts';
import { LearningSection } from './learning.ts';
import { Masthead } from './masthead.ts';
import { decisionCard, positionCard, roomCard } from './now.ts';
import { caveatList, identity, markedToPrice, tiles, verdictBlock } from './overview.ts';
import { PriceChart } from './prices.ts';
import { tradeList } from './trades.ts';
import { empty, note, section, type Tone, when } from './widgets.ts';

/** The whole page. A saved page gets its data once. A served page gets new data and the live status as they change. */
export class ReportPage {
  readonly #masthead = new Masthead();
  readonly #identity = el('div.identity');
  readonly #alerts = el('div.alerts.stack');
  readonly #now = el('div.cards.now');
  readonly #summary = el('div.stack', empty('Reading the journal…'));
  readonly #overview = el('div.overview.stack', this.#identity, this.#alerts, this.#now, this.#summary);
  readonly #history: HTMLElement;
  readonly #trades = tradeList((trade) => this.#prices.focus(trade));
  readonly #tradesNote = note();
  readonly #prices: PriceChart = new PriceChart((id) => this.#trades.reveal(id));
  readonly #equity = new EquityChart();
  readonly #decisions = decisionList();
  readonly #decisionsNote = note();
  readonly #learning = new LearningSection();
  readonly #checklist = el('div');
  #data: PageData | null = null;
  #lastDecision: ListedDecision | undefined;
  #live: LiveStatus | null = null;
  #contact: Contact | null = null;
  #historyFault: string | null = null;

  constructor() {
    this.#history = el(
      'div',
      this.#prices.node,
      this.#equity.node,
      section('trades', 'Trades', el('div.card', this.#trades.node, this.#tradesNote)),
      section('decisions', 'Decisions', el('div.card', this.#decisions.node, this.#decisionsNote)),
      this.#learning.node,
      this.#checklist,
    );
    this.#history.hidden = true;
    this.#alerts.role = 'alert';
    document.body.append(this.#masthead.node, el('main', this.#overview, this.#history), footer());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#drawHistory());
  }

  showData(data: PageData): void {
    const { figures, trades, leftOut } = data;
    const decisions = toRows(data.decisions);
    this.#data = data;
    this.#lastDecision = decisions.at(-1);
    this.#historyFault = null;
    this.#history.hidden = false;
    this.#history.classList.toggle('demo', figures.summary.mode === 'demo');
    // A running bot's page begins with its position, and a replay's with its result.
    if (isHistory(figures.summary.mode)) this.#summary.after(this.#now);
    this.#trades.show(trades);
    this.#decisions.show(decisions);
    patch(this.#tradesNote, leftOut.trades);
    patch(this.#decisionsNote, leftOut.decisions);
    patch(this.#checklist, checklistSection(figures.checklist));
    this.#drawHistory();
  }

  showLive(live: LiveStatus): void {
    this.#live = live;
    this.#contact = null;
    this.#drawStatus();
  }

  showContact(contact: Contact): void {
    this.#contact = contact;
    this.#drawStatus();
  }

  showHistoryFault(fault: string): void {
    this.#historyFault = fault;
    this.#drawStatus();
  }

  /** Draws the sections that hold charts, which have to be drawn again when the colour scheme changes. */
  #drawHistory(): void {
    if (!this.#data) return;
    this.#prices.show(this.#data);
    this.#equity.show(this.#data);
    this.#learning.show(this.#data);
    this.#drawStatus();
  }

  #sighting(): Sighting | null {
    if (this.#live) return { ...this.#live, contact: this.#contact };
    const figures = this.#data?.figures;
    return figures
      ? { status: figures.status, now: Date.parse(figures.generated_at), stall: null, contact: null }
      : null;
  }

  #drawStatus(): void {
    const sighting = this.#sighting();
    const fault = this.#contact ? null : this.#historyFault;
    const alerts = sighting ? alertsOf(sighting) : this.#contact ? [{ text: 'The daemon does not answer.' }] : [];
    patch(
      this.#alerts,
      ...[...alerts, ...(fault ? [{ text: fault }] : [])].map(alertBox),
      this.#contact === 'signed_out' && button('Sign in again', () => location.reload()),
    );
    this.#masthead.show(sighting?.status, sighting && this.#state(sighting));
    if (!this.#data && (fault || this.#live?.revision === null)) patch(this.#summary);
    if (!sighting) return;

    const { status } = sighting;
    this.#overview.classList.toggle('outdated', isOutdated(sighting));
    patch(this.#identity, ...identity(status, this.#period(sighting)));
    const next = this.#live && decisionCard(sighting, this.#lastDecision);
    patch(this.#now, positionCard(sighting), next, roomCard(sighting));
    this.#prices.showPosition(status.position);
    if (!this.#data) return;
    const figures = this.#live ? markedToPrice(this.#data, status) : this.#data.figures;
    patch(this.#summary, verdictBlock(figures), caveatList(figures), tiles(figures));
    this.#equity.showLatest(figures.summary);
  }

  /** A saved page may be opened at any later time, so it never shows the green of a bot that is well. */
  #state(sighting: Sighting): [string, Tone] | null {
    if (isHistory(sighting.status.mode)) return null;
    const [label, tone] = labelOf(sighting);
    if (this.#live) return [label, tone];
    if (!this.#data?.figures.running) return ['not running when saved', 'bad'];
    return [`${label} when saved`, tone === 'good' ? 'plain' : tone];
  }

  #period({ status, now }: Sighting): string {
    if (this.#live) return '';
    const { from, to } = this.#data?.figures.summary ?? {};
    const history = isHistory(status.mode) && from && to;
    return history ? `${from.slice(0, 10)} to ${to.slice(0, 10)}` : `Saved at ${when(iso(now))} UTC`;
  }
}

function alertBox({ text, detail }: PageAlert): HTMLElement {
  const [, headline, rest] = /^(.+?\.)( .*)?$/s.exec(text) ?? [];
  return el(
    'div.alert',
    el('p', el('strong', headline), rest),
    detail && el('details.aside', el('summary', 'Details'), el('p', detail)),
  );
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
