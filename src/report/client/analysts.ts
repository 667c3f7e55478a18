import { createSeriesMarkers, type ISeriesApi, LineSeries, LineStyle } from 'lightweight-charts';
import { money, signed } from '../../lib/format.ts';
import type { PageData } from '../page/data.ts';
import { el, patch } from './dom.ts';
import { applyScheme, chartTime, colour, fitInto, fixedPlotIn, legendKey, sharpeScale, UNLABELLED } from './plot.ts';
import { card, change, grouped, note, pill, table } from './widgets.ts';

type Analysts = NonNullable<PageData['analysts']>;

const COLOURS = ['info', 'frozen', 'stop', 'good', 'bad', 'hold'];
const colourNameAt = (index: number): string => COLOURS[index % COLOURS.length] ?? 'info';

const CAPTION =
  "Each line is an analyst's estimated yearly Sharpe ratio, and an arrow marks where one took charge. All are " +
  'measured alike, by a backtest of their signals at the starting size, and only the one in charge trades.';
const PLANTED = ' The challenger "planted" is shown part of the next day\'s move, which no real analyst can know.';

/** The analysts' curves and records side by side. It is hidden while nobody challenges the one in charge. */
export class AnalystsChart {
  readonly #legend = el('div.legend');
  readonly #plot = el('div.plot');
  readonly #records = el('div');
  readonly #chart = fixedPlotIn(this.#plot);
  readonly node = card('Analysts side by side', el('div.toolbar', this.#legend), this.#plot, this.#records);
  #lines: ISeriesApi<'Line'>[] = [];

  show({ analysts: roster, figures }: PageData): void {
    this.node.hidden = roster === null;
    if (!roster) return;
    const { analysts, promotions, records } = roster;
    this.#plot.hidden = analysts.every(({ days }) => days.length < 2);
    fitInto(this.#chart, this.#plot);
    applyScheme(this.#chart);

    for (const line of this.#lines) this.#chart.removeSeries(line);
    this.#lines = analysts.map(({ name, days }, index) => {
      const color = colour(colourNameAt(index));
      const line = this.#chart.addSeries(LineSeries, { ...UNLABELLED, ...sharpeScale, color, lineWidth: 2 });
      line.setData(days.map(({ time, sharpe }) => ({ time: chartTime(time), value: sharpe })));
      const own = promotions.filter((promotion) => promotion.name === name);
      createSeriesMarkers(
        line,
        own.map(({ time }) => ({ time: chartTime(time), position: 'belowBar', shape: 'arrowUp', color })),
      );
      return line;
    });
    this.#lines[0]?.createPriceLine({
      price: 0,
      color: colour('faint'),
      lineStyle: LineStyle.Solid,
      axisLabelVisible: false,
    });
    this.#chart.timeScale().fitContent();

    patch(this.#legend, ...analysts.map(({ name }, index) => legendKey('━', colourNameAt(index), name)));
    const planted = figures.summary.mode === 'demo' && analysts.some(({ name }) => name === 'planted');
    patch(this.#records, recordTable(records), note(CAPTION, planted && PLANTED));
  }
}

function recordTable(records: Analysts['records']): HTMLElement {
  const rows = records.map(({ name, in_charge, promotion, edge, days, trades, ...record }) => [
    el(
      'span',
      `${name} `,
      in_charge && pill('in charge', 'info'),
      record.remembered && pill('may remember these days', 'warn'),
      promotion && pill(promotion === 'when_flat' ? 'takes over when flat' : 'awaits approval', 'warn'),
    ),
    days > 0 ? `${signed(edge.sharpe, 1)} (${signed(edge.low, 1)} to ${signed(edge.high, 1)})` : '–',
    change(record.return_after_model_cost_pct, '%'),
    grouped(days),
    grouped(trades),
    money(record.model_cost_usd),
  ]);
  return table(['Analyst', 'Sharpe (95% interval)', 'Return', 'Days', 'Trades', 'Model, USD'], rows);
}
