import { AreaSeries, type AutoscaleInfoProvider, LineSeries, LineStyle, LineType } from 'lightweight-charts';
import { formatNumber } from '../../lib/format.ts';
import { toRows } from '../page/columns.ts';
import type { PageData } from '../page/data.ts';
import { el, patch } from './dom.ts';
import {
  applyScheme,
  chartTime,
  colour,
  fitInto,
  fixedPlotIn,
  legendKey,
  percentFormat,
  sharpeScale,
  UNLABELLED,
} from './plot.ts';
import { card, note } from './widgets.ts';

const CAPTION =
  "The estimate is the yearly Sharpe ratio of the analyst's signals after costs. While its interval includes zero, " +
  'the signals may be worth nothing. The lower chart is the largest size that this evidence allowed, as margin per order in ' +
  'percent of equity.';

/** Starts a scale at zero, so that a size twice as large is drawn twice as high. */
const fromZero: AutoscaleInfoProvider = (automatic) => ({
  priceRange: { minValue: 0, maxValue: automatic()?.priceRange?.maxValue ?? 1 },
});

/** The estimate of the analyst's edge over time, with the size that it allowed below it. */
export class EdgeChart {
  readonly #standing = el('p.lead');
  readonly #plot = el('div.plot');
  readonly #chart = fixedPlotIn(this.#plot);
  readonly #bounds = (['low', 'high'] as const).map((field) => ({
    field,
    series: this.#chart.addSeries(LineSeries, {
      ...UNLABELLED,
      ...sharpeScale,
      lineWidth: 1,
      lineStyle: LineStyle.Dashed,
    }),
  }));
  readonly #estimate = this.#chart.addSeries(LineSeries, { ...UNLABELLED, ...sharpeScale, lineWidth: 2 });
  readonly #zero = this.#estimate.createPriceLine({ price: 0, lineStyle: LineStyle.Solid, axisLabelVisible: false });
  readonly #size = this.#chart.addSeries(
    AreaSeries,
    {
      ...UNLABELLED,
      priceFormat: percentFormat,
      lineType: LineType.WithSteps,
      lineWidth: 2,
      autoscaleInfoProvider: fromZero,
    },
    1,
  );
  readonly #drawing = el(
    'div',
    el(
      'div.toolbar',
      el(
        'div.legend',
        legendKey('━', 'info', 'Estimate'),
        legendKey('╍', 'hold', '95% interval'),
        legendKey('━', 'stop', 'Size allowed'),
      ),
    ),
    this.#plot,
    note(CAPTION),
  );
  readonly node = card('Edge, and the size that it allowed', this.#standing, this.#drawing);

  show({ edge, figures }: PageData): void {
    const { sentence, size_ceiling_pct: ceilingPct } = figures.edge;
    const days = toRows(edge).map((day) => ({ ...day, time: chartTime(day.time) }));
    patch(this.#standing, sentence, ceilingPct !== null && ` Size is at most ${formatNumber(ceilingPct)}%.`);
    this.#drawing.hidden = days.length < 2;
    fitInto(this.#chart, this.#plot);
    applyScheme(this.#chart);

    for (const { field, series } of this.#bounds) {
      series.applyOptions({ color: colour('hold') });
      series.setData(days.map((day) => ({ time: day.time, value: day[field] })));
    }
    this.#estimate.applyOptions({ color: colour('info') });
    this.#estimate.setData(days.map(({ time, sharpe }) => ({ time, value: sharpe })));
    this.#zero.applyOptions({ color: colour('faint') });
    const amber = colour('stop');
    this.#size.applyOptions({ lineColor: amber, topColor: `${amber}40`, bottomColor: `${amber}10` });
    this.#size.setData(days.map(({ time, size_ceiling_pct }) => ({ time, value: size_ceiling_pct ?? undefined })));
    this.#chart.panes()[0]?.setStretchFactor(2.8);
    this.#chart.timeScale().fitContent();
  }
}
