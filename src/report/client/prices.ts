import { CandlestickSeries, createSeriesMarkers, type IPriceLine, type Point } from 'lightweight-charts';
import { isHistory } from '../../domain/modes.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, durationText } from '../../lib/time.ts';
import { toRows } from '../page/columns.ts';
import type { PageData } from '../page/data.ts';
import type { Status } from '../views/status.ts';
import type { TradeDetails } from '../views/trade-details.ts';
import { button, el, patch } from './dom.ts';
import { candleIndexAt, type FillMark, marksOf, stopPathOf } from './marks.ts';
import { applyScheme, chartTime, colour, dateText, fitInto, legendKey, plotIn, UNLABELLED } from './plot.ts';
import { note, section } from './widgets.ts';

const PIXELS_A_CANDLE = 5;
const MARGIN_CANDLES = 24;
/** The empty room to the right of the newest candle, which keeps its marks clear of the axis. */
const END_ROOM_CANDLES = 3;
/** A click or tap this near to a mark counts as on it, which makes each mark as wide as a thumb. */
const REACH_PIXELS = 22;
const RANGES = { Week: 7 * DAY_MS, Month: 30 * DAY_MS, Quarter: 91 * DAY_MS, All: Number.POSITIVE_INFINITY };
/** How far each arrow key moves the view, as a share of its width. */
const ARROW_MOVES: Record<string, number> = { ArrowLeft: -0.25, ArrowRight: 0.25 };

/** The candle chart, with a mark for each fill and the path of each trade's stop. */
export class PriceChart {
  readonly node: HTMLElement;
  readonly #plot = Object.assign(el('div.plot'), { tabIndex: 0, role: 'img', ariaLabel: 'Price chart' });
  readonly #period = el('strong.period');
  readonly #caption = note();
  readonly #wayBack = el('div.way-back');
  readonly #chart = plotIn(this.#plot);
  readonly #candles = this.#chart.addSeries(CandlestickSeries, { borderVisible: false, priceLineVisible: false });
  // Stops are drawn as flat candles, because a line series cannot leave the time between trades empty.
  readonly #stops = this.#chart.addSeries(CandlestickSeries, {
    borderVisible: false,
    wickVisible: false,
    ...UNLABELLED,
  });
  readonly #markers = createSeriesMarkers(this.#candles);
  readonly #openTrade: (id: number) => void;
  #marks: FillMark[] = [];
  #levels: IPriceLine[] = [];
  #times: number[] = [];
  #stepMs = DAY_MS;
  /** The middle that was last asked for, and where the view then began. An end of the history may have shifted it. */
  #aim = { middle: 0, from: Number.NaN };

  constructor(openTrade: (id: number) => void) {
    this.#openTrade = openTrade;
    const legend = el(
      'div.legend',
      legendKey('▲▼', 'info', 'entry'),
      legendKey('●', 'info', 'add'),
      legendKey('■', 'good', 'exit at a gain'),
      legendKey('■', 'bad', 'exit at a loss'),
      legendKey('╍', 'stop', 'stop'),
    );
    const ranges = Object.entries(RANGES).map(([label, spanMs]) => button(label, () => this.#zoomTo(spanMs)));
    const toolbar = el('div.toolbar', this.#period, el('div.ranges', ...ranges));
    this.node = section('prices', 'Price', el('div.card', toolbar, this.#plot, this.#wayBack, legend, this.#caption));

    this.#chart.subscribeClick(({ point }) => {
      const mark = point && this.#markNear(point);
      if (mark) openTrade(mark.tradeId);
    });
    this.#chart.subscribeCrosshairMove(({ point }) => {
      this.#plot.style.cursor = point && this.#markNear(point) ? 'pointer' : '';
    });
    this.#chart.timeScale().subscribeVisibleTimeRangeChange((range) => {
      patch(this.#period, range && `${dateText(range.from)} to ${dateText(range.to)}`);
    });
    this.#plot.addEventListener('keydown', ({ key }) => {
      const { from, to } = this.#view();
      const move = ARROW_MOVES[key];
      if (move) this.#showAround((from + to) / 2 + move * (to - from), to - from);
    });
  }

  show({ candles: { stepMs, columns }, trades, figures }: PageData): void {
    const first = this.#times.length === 0;
    const candles = toRows(columns);
    this.#times = columns.time ?? [];
    this.#stepMs = stepMs;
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
    this.#stops.setData(stopPathOf(charted, this.#times));
    this.#marks = marksOf(charted, this.#times);
    this.#markers.setMarkers(this.#marks);
    patch(
      this.#caption,
      `${durationText(stepMs)} candles. Drag to move, pinch or drag an axis to zoom, and click or tap a mark for its trade.`,
    );
    if (!first) return;
    // A replay may end with weeks of no trading, so its chart opens on the last trade.
    const lastExit = isHistory(figures.summary.mode) ? trades.at(-1)?.closedAt : null;
    this.#showAround(this.#indexAt(lastExit), this.#plot.clientWidth / PIXELS_A_CANDLE);
  }

  /** Draws the open position's current entry and stop, which may be newer than the last closed candle. */
  showPosition(position: Status['position']): void {
    for (const line of this.#levels) this.#candles.removePriceLine(line);
    const level = (price: number, name: string) => this.#candles.createPriceLine({ price, color: colour(name) });
    this.#levels = position ? [level(position.entry_price, 'info'), level(position.stop_price, 'stop')] : [];
  }

  /** Shows a trade and takes the keyboard's focus. The next stop of the Tab key leads back to the trade. */
  focus({ id, openedAt, closedAt }: TradeDetails): void {
    const [first, last] = [this.#indexAt(openedAt), this.#indexAt(closedAt)];
    this.#showAround((first + last) / 2, last - first + 2 * MARGIN_CANDLES);
    patch(
      this.#wayBack,
      button('Back to the trade', () => this.#openTrade(id)),
    );
    this.#plot.focus({ preventScroll: true });
    this.node.scrollIntoView();
  }

  /** Keeps the middle of the view where it is, or the newest candle if that is in view. */
  #zoomTo(spanMs: number): void {
    const { from, to } = this.#view();
    const showsNewest = to >= this.#times.length - 1;
    const unmoved = Math.abs(from - this.#aim.from) < 1;
    const middle = unmoved ? this.#aim.middle : showsNewest ? this.#times.length : (from + to) / 2;
    this.#showAround(middle, spanMs / this.#stepMs);
  }

  /** Shows `width` candles around the one at index `middle`, or as near to it as the ends of the history allow. */
  #showAround(middle: number, width: number): void {
    const end = this.#times.length + END_ROOM_CANDLES;
    const shown = Math.min(width, end);
    const from = clamp(middle - shown / 2, 0, end - shown);
    this.#aim = { middle, from };
    this.#chart.timeScale().setVisibleLogicalRange({ from, to: from + shown });
  }

  #view(): { from: number; to: number } {
    return this.#chart.timeScale().getVisibleLogicalRange() ?? { from: 0, to: this.#times.length };
  }

  /** No time stands for the present. */
  #indexAt(time: number | null | undefined): number {
    return candleIndexAt(this.#times, time ?? Number.POSITIVE_INFINITY);
  }

  /** The library reports a mark only under a hovering mouse, and only for part of its area, so we look for it here. */
  #markNear({ x, y }: Point): FillMark | undefined {
    let nearest: FillMark | undefined;
    let least = REACH_PIXELS;
    for (const mark of this.#marks) {
      const across = (this.#chart.timeScale().timeToCoordinate(mark.time) ?? Number.NaN) - x;
      const distance = Math.hypot(across, (this.#candles.priceToCoordinate(mark.price) ?? Number.NaN) - y);
      if (distance < least) [nearest, least] = [mark, distance];
    }
    return nearest;
  }
}

/** Prices get five significant digits, so that the axis suits a coin at 0.00001 as well as one at 100,000. */
const decimalsFor = (price: number): number => Math.max(0, 4 - Math.floor(Math.log10(price)));
