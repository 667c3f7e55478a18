// The set-up that the price chart and the equity chart share.
import { createChart, type IChartApi, TickMarkType, type Time, type UTCTimestamp } from 'lightweight-charts';
import { fixed } from '../../lib/format.ts';
import { minuteText, SECOND_MS } from '../../lib/time.ts';
import { el } from './dom.ts';

/** Reads a colour from the style sheet, in the current colour scheme. */
export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const chartTime = (time: number): UTCTimestamp => (time / SECOND_MS) as UTCTimestamp;

/** Formats a chart's time as a date, such as "4 Jun 2025". */
export const dateText = (time: Time): string =>
  new Date(Number(time) * SECOND_MS).toUTCString().slice(5, 16).replace(/^0/, '');

/** The library's own labels give a day as a bare number, which leaves the month and the year to be guessed. */
function tickLabel(time: Time, type: TickMarkType): string {
  const [day, month, year] = dateText(time).split(' ');
  if (type === TickMarkType.Year || type === TickMarkType.Month) return `${month} ${year}`;
  return type === TickMarkType.DayOfMonth ? `${day} ${month}` : minuteText(Number(time) * SECOND_MS).slice(-5);
}

export function legendKey(mark: string, colourName: string, label: string): HTMLElement {
  const swatch = el('b', mark);
  swatch.style.color = `var(--${colourName})`;
  return el('span', swatch, label);
}

/** Creates a chart that ignores the wheel and vertical swipes, so that they still scroll the page. */
export function plotIn(container: HTMLElement): IChartApi {
  const chart = createChart(container, {
    // The library's logo needs inline style and markup, which our security policy forbids. The footer credits it
    // instead.
    layout: { attributionLogo: false, fontSize: 11, panes: { enableResize: false } },
    localization: { locale: 'en', timeFormatter: (time: number) => minuteText(time * SECOND_MS) },
    rightPriceScale: { borderVisible: false, entireTextOnly: true, scaleMargins: { top: 0.08, bottom: 0.08 } },
    timeScale: {
      borderVisible: false,
      timeVisible: true,
      minBarSpacing: 0.001,
      lockVisibleTimeRangeOnResize: true,
      tickMarkFormatter: tickLabel,
    },
    grid: { vertLines: { visible: false } },
    handleScroll: { mouseWheel: false, vertTouchDrag: false },
    handleScale: { mouseWheel: false },
  });
  new ResizeObserver(() => fitInto(chart, container)).observe(container);
  return chart;
}

/** Creates a chart that always shows the whole of its data. */
export function fixedPlotIn(container: HTMLElement): IChartApi {
  const chart = plotIn(container);
  chart.applyOptions({ handleScroll: false, handleScale: false });
  return chart;
}

export const percentFormat = {
  type: 'custom',
  minMove: 0.01,
  formatter: (pct: number) => `${Number(pct.toFixed(2))}%`,
} as const;

export const sharpeScale = {
  priceFormat: { type: 'custom', minMove: 0.1, formatter: (sharpe: number) => fixed(sharpe, 1) },
} as const;

/** A chart loses a range that is set while it has no width, so call this before setting one. */
export function fitInto(chart: IChartApi, { clientWidth, clientHeight }: HTMLElement): void {
  if (clientWidth > 0) chart.resize(clientWidth, clientHeight, true);
}

/** A canvas does not follow the style sheet, so it has to be repainted when the colour scheme changes. */
export function applyScheme(chart: IChartApi): void {
  chart.applyOptions({
    layout: {
      background: { color: colour('card') },
      textColor: colour('faint'),
      panes: { separatorColor: colour('line') },
    },
    grid: { horzLines: { color: colour('grid') } },
  });
}

export const UNLABELLED = { priceLineVisible: false, lastValueVisible: false } as const;
