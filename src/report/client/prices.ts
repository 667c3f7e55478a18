import {
  CandlestickSeries,
  createSeriesMarkers,
  type IPriceLine,
  type SeriesMarker,
  type Time,
} from 'lightweight-charts';
import { firstAtOrAfter } from '../../domain/candles.ts';
import { DAY_MS, durationText } from '../../lib/time.ts';
import { isHistory } from '../figures/modes.ts';
import { toRows } from '../page/columns.ts';
import type { PageData } from '../page/data.ts';
import type { Status } from '../views/status.ts';
import type { TradeDetails } from '../views/trade-details.ts';
import { button, el, fill } from './dom.ts';
import { applyScheme, chartTime, colour, fitInto, legendKey, plotIn, UNLABELLED } from './plot.ts';
import { note, section } from './widgets.ts';

const PIXELS_A_CANDLE = 5;
const MARGIN_CANDLES = 24;
const RANGES = { Week: 7 * DAY_MS, Month: 30 * DAY_MS, Quarter: 91 * DAY_MS, All: Number.POSITIVE_INFINITY };

/** The candle chart, with a mark for each fill and the path of each trade's stop. */
export class PriceChart {
  readonly node: HTMLElement;
  readonly #plot = el('div.plot');
  readonly #caption = note();
  readonly #chart = plotIn(this.#plot);
  readonly #candles = this.#chart.addSeries(CandlestickSeries, { borderVisible: false, priceLineVisible: false });
  // Stops are drawn as flat candles, because a line series cannot leave the time between trades empty.
  readonly #stops = this.#chart.addSeries(CandlestickSeries, {
    borderVisible: false,
    wickVisible: false,
    ...UNLABELLED,
  });
  readonly #markers = createSeriesMarkers(this.#candles);
  #levels: IPriceLine[] = [];
  #times: number[] = [];

  constructor(onTradeClick: (id: number) => void) {
    const legend = el(
      'div.legend',
      legendKey('▲▼', 'info', 'entry'),
      legendKey('●', 'info', 'add'),
      legendKey('■', 'good', 'exit at a gain'),
      legendKey('■', 'bad', 'exit at a loss'),
      legendKey('╍', 'stop', 'stop'),
    );
    const ranges = Object.entries(RANGES).map(([label, spanMs]) => button(label, () => this.#showLast(spanMs)));
    this.node = section(
      'prices',
      'Price',
      el('div.card', el('div.toolbar', legend, ...ranges), this.#plot, this.#caption),
    );
    this.#chart.subscribeClick(({ hoveredObjectId }) => {
      if (hoveredObjectId) onTradeClick(Number(hoveredObjectId));
    });
  }

  show({ candles: { stepMs, columns }, trades, figures }: PageData): void {
    const first = this.#times.length === 0;
    const candles = toRows(columns);
    this.#times = columns.time ?? [];
    this.node.hidden = candles.length === 0;
    if (this.node.hidden) return;

    const [up, down, stop] = [colour('up'), colour('down'), colour('stop')];
    const precision = decimalsFor(candles.at(-1)?.close ?? 1);
    const priceFormat = { type: 'price', precision, minMove: 10 ** -precision } as const;
    fitInto(this.#chart, this.#plot);
    applyScheme(this.#chart);
    this.#candles.applyOptions({ upColor: up, wickUpColor: up, downColor: down, wickDownColor: down, priceFormat });
    this.#stops.applyOptions({ upColor: stop, downColor: stop, priceFormat });
    this.#candles.setData(candles.map((candle) => ({ ...candle, time: chartTime(candle.time) })));
    // After a change of timeframe, the candles begin later than the trades do.
    const charted = trades.filter(({ openedAt }) => openedAt >= (this.#times[0] ?? 0));
    this.#stops.setData(this.#stopPath(charted));
    this.#markers.setMarkers(charted.flatMap((trade) => this.#markersOf(trade)));
    fill(
      this.#caption,
      `${durationText(stepMs)} candles. Drag to move, drag an axis to zoom, click a mark for its trade.`,
    );
    if (!first) return;
    // A replay may end with weeks of no trading, so its chart opens on the last trade.
    const lastExit = isHistory(figures.summary.mode) ? trades.at(-1)?.closedAt : null;
    const end = Math.min(candles.length, this.#indexAt(lastExit ?? Number.POSITIVE_INFINITY) + MARGIN_CANDLES);
    this.#showCandles(end - this.#plot.clientWidth / PIXELS_A_CANDLE, end + 3);
  }

  /** Draws the open position's current entry and stop, which may be newer than the last closed candle. */
  showPosition(position: Status['position']): void {
    for (const line of this.#levels) this.#candles.removePriceLine(line);
    const level = (price: number, name: string) => this.#candles.createPriceLine({ price, color: colour(name) });
    this.#levels = position ? [level(position.entry_price, 'info'), level(position.stop_price, 'stop')] : [];
  }

  focus({ openedAt, closedAt }: TradeDetails): void {
    const last = this.#indexAt(closedAt ?? Number.POSITIVE_INFINITY);
    this.#showCandles(this.#indexAt(openedAt) - MARGIN_CANDLES, last + MARGIN_CANDLES);
    this.node.scrollIntoView();
  }

  #showLast(spanMs: number): void {
    this.#showCandles(this.#indexAt((this.#times.at(-1) ?? 0) - spanMs), this.#times.length + 3);
  }

  #showCandles(from: number, to: number): void {
    this.#chart.timeScale().setVisibleLogicalRange({ from: Math.max(0, from), to });
  }

  /** Finds the candle that contains `time`, or the last candle if that one has not closed yet. */
  #indexAt(time: number): number {
    return Math.max(0, firstAtOrAfter(this.#times, time + 1) - 1);
  }

  #markersOf({ id, side, fills, netPnl }: TradeDetails): SeriesMarker<Time>[] {
    const behind = side === 'long' ? 'belowBar' : 'aboveBar';
    const looks = {
      entry: { position: behind, shape: side === 'long' ? 'arrowUp' : 'arrowDown', color: colour('info') },
      add: { position: behind, shape: 'circle', color: colour('info'), size: 0.6 },
      exit: {
        position: 'atPriceMiddle',
        shape: 'square',
        color: netPnl > 0 ? colour('good') : colour('bad'),
        size: 0.6,
      },
    } as const;
    const marks = new Map<string, SeriesMarker<Time>>();
    for (const { role, time, price } of fills) {
      const candleTime = chartTime(this.#times[this.#indexAt(time)] ?? time);
      marks.set(`${role} ${candleTime}`, { ...looks[role], time: candleTime, price, id: String(id) });
    }
    return [...marks.values()];
  }

  /** The stop's last level in each candle of each trade. */
  #stopPath(trades: readonly TradeDetails[]) {
    const levels = new Map<number, number>();
    for (const { stops, closedAt } of trades) {
      for (const [move, [time, price]] of stops.entries()) {
        const until = this.#indexAt(stops[move + 1]?.[0] ?? closedAt ?? Number.POSITIVE_INFINITY);
        for (const candleTime of this.#times.slice(this.#indexAt(time), until + 1)) levels.set(candleTime, price);
      }
    }
    return [...levels]
      .sort(([a], [b]) => a - b)
      .map(([time, price]) => ({ time: chartTime(time), open: price, high: price, low: price, close: price }));
  }
}

/** Prices get five significant digits, so that the axis suits a coin at 0.00001 as well as one at 100,000. */
const decimalsFor = (price: number): number => Math.max(0, 4 - Math.floor(Math.log10(price)));
