import { BaselineSeries, LineSeries, LineStyle } from 'lightweight-charts';
import { signed } from '../../lib/format.ts';
import type { CurvePoint } from '../figures/curve.ts';
import { toRows } from '../page/columns.ts';
import type { PageData } from '../page/data.ts';
import { el, fill } from './dom.ts';
import { applyScheme, chartTime, colour, fitInto, fixedPlotIn, legendKey, percentFormat, UNLABELLED } from './plot.ts';
import { note, section } from './widgets.ts';

/** The chart's lines in drawing order, so that the bot's line lies on top. */
const LINES = [
  { field: 'holdPct', colourName: 'hold', label: 'Buy and hold', lineWidth: 1, lineStyle: LineStyle.Solid },
  { field: 'frozenPct', colourName: 'frozen', label: 'Frozen parameters', lineWidth: 2, lineStyle: LineStyle.Dotted },
  { field: 'botPct', colourName: 'info', label: 'This bot', lineWidth: 2, lineStyle: LineStyle.Solid },
] as const;

/** The bot's line would look flat on the same scale as a line whose range is this many times as large. */
const DWARFING_RATIO = 5;

const CAPTION =
  'Net of fees, funding and model cost. "Frozen parameters" replays the same signals under the first playbook, so the ' +
  'gap to it is roughly what learning has changed. Buy and hold puts all the equity in, and pays no costs.';

/** The chart of returns since the start, with the bot's drawdown below it. */
export class EquityChart {
  readonly node: HTMLElement;
  readonly #plot = el('div.plot.tall');
  readonly #caption = note();
  readonly #chart = fixedPlotIn(this.#plot);
  readonly #lines = LINES.map((line) => ({
    ...line,
    series: this.#chart.addSeries(LineSeries, { ...line, ...UNLABELLED, priceFormat: percentFormat }),
    reading: el('span'),
  }));
  readonly #drawdown = this.#chart.addSeries(
    BaselineSeries,
    { ...UNLABELLED, priceFormat: percentFormat, lineWidth: 1 },
    1,
  );
  #points: CurvePoint[] = [];
  #pointed: CurvePoint | undefined;
  #latest: Partial<CurvePoint> = {};

  constructor() {
    const keys = this.#lines.toReversed().map(({ series, colourName, label, reading }) => {
      const box = Object.assign(el('input'), { type: 'checkbox', checked: true });
      box.style.accentColor = `var(--${colourName})`;
      box.addEventListener('change', () => series.applyOptions({ visible: box.checked }));
      return el('label', box, `${label} `, reading);
    });
    const legend = el('div.legend', ...keys, legendKey('━', 'bad', 'Drawdown'));
    const card = el('div.card', el('div.toolbar', legend), this.#plot, this.#caption);
    this.node = section('equity', 'Equity', card);
    this.#chart.subscribeCrosshairMove(({ time }) => {
      this.#pointed = this.#points.find((point) => chartTime(point.time) === time);
      this.#read(this.#pointed);
    });
  }

  /** Gives the legend the returns at the present price, which may be newer than the curve's last point. */
  showLatest(summary: PageData['figures']['summary']): void {
    this.#latest = {
      botPct: summary.return_after_model_cost_pct,
      holdPct: summary.buy_and_hold_pct,
      frozenPct: summary.frozen_return_pct,
    };
    this.#read(this.#pointed);
  }

  show({ curve }: PageData): void {
    this.#points = toRows(curve);
    this.node.hidden = this.#points.length < 2;
    fitInto(this.#chart, this.#plot);
    applyScheme(this.#chart);
    this.#arrangePanes();
    for (const { series, field, colourName } of this.#lines) {
      series.applyOptions({ color: colour(colourName) });
      series.setData(this.#points.map((point) => ({ time: chartTime(point.time), value: point[field] ?? undefined })));
    }
    const red = colour('bad');
    this.#drawdown.applyOptions({
      topLineColor: red,
      bottomLineColor: red,
      bottomFillColor1: `${red}20`,
      bottomFillColor2: `${red}40`,
    });
    this.#drawdown.setData(
      this.#points.map(({ time, drawdownPct }) => ({ time: chartTime(time), value: -drawdownPct })),
    );
    this.#chart.timeScale().fitContent();
  }

  #arrangePanes(): void {
    const reach = (field: (typeof LINES)[number]['field']) =>
      this.#points.reduce((furthest, point) => Math.max(furthest, Math.abs(point[field] ?? 0)), 1);
    const apart = reach('holdPct') > DWARFING_RATIO * Math.max(reach('botPct'), reach('frozenPct'));
    this.#lines.find(({ field }) => field === 'holdPct')?.series.moveToPane(apart ? 2 : 0);
    for (const [index, pane] of this.#chart.panes().entries()) pane.setStretchFactor(index === 0 ? 2.8 : 1);
    fill(
      this.#caption,
      CAPTION,
      apart && ' It moved so much further that it is drawn at the bottom, on its own scale.',
    );
  }

  /** The legend gives the values under the pointer, or else the latest. */
  #read(point = this.#latest): void {
    for (const { field, reading } of this.#lines) {
      const value = point[field];
      fill(reading, value == null ? '–' : `${signed(value)}%`);
    }
  }
}
