import { createChart, type IChartApi, type UTCTimestamp } from 'lightweight-charts';
import { minuteText, SECOND_MS } from '../../lib/time.ts';
import { el } from './dom.ts';

/** A colour from the style sheet, as it is in the present colour scheme. */
export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const chartTime = (time: number): UTCTimestamp => (time / SECOND_MS) as UTCTimestamp;

export function legendKey(mark: string, colourName: string, label: string): HTMLElement {
  const swatch = el('b', mark);
  swatch.style.color = `var(--${colourName})`;
  return el('span', swatch, label);
}

/** A chart that leaves the wheel and vertical swipes to the page, so that scrolling past it never gets caught. */
export function plotIn(container: HTMLElement): IChartApi {
  const chart = createChart(container, {
    // The logo brings an inline style and markup, which our policy forbids. The footer has the credit and link instead.
    layout: { attributionLogo: false, fontSize: 11, panes: { enableResize: false } },
    localization: { locale: 'en', timeFormatter: (time: number) => minuteText(time * SECOND_MS) },
    rightPriceScale: { borderVisible: false, entireTextOnly: true, scaleMargins: { top: 0.08, bottom: 0.08 } },
    timeScale: { borderVisible: false, timeVisible: true, minBarSpacing: 0.001, lockVisibleTimeRangeOnResize: true },
    grid: { vertLines: { visible: false } },
    handleScroll: { mouseWheel: false, vertTouchDrag: false },
    handleScale: { mouseWheel: false },
  });
  new ResizeObserver(() => fitInto(chart, container)).observe(container);
  return chart;
}

/** A range that is set while the chart has no width is lost, so this comes first. */
export function fitInto(chart: IChartApi, { clientWidth, clientHeight }: HTMLElement): void {
  if (clientWidth > 0) chart.resize(clientWidth, clientHeight, true);
}

/** A canvas cannot follow the style sheet by itself. */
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
