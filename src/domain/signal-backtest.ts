// The signal backtest trades recorded signals again under other parameters, with the risk functions of the real loop.

import { DAY_MS, floorTo } from '../lib/time.ts';
import { activeBreaker, type Breakers, countTrade, freshBreakers, markProfit } from './breakers.ts';
import type { FundingRate } from './broker.ts';
import type { Series } from './candles.ts';
import { checkSignal, isAdd } from './entry-rules.ts';
import { bankruptcyPrice, isHole, liquidationPrice, marketFillPrice, stopFillPrice } from './fills.ts';
import type { Params } from './parameters.ts';
import { averageEntry, type Exposure, entrySide, exitSide, profitAt, type Side, signOf } from './position.ts';
import type { Setup } from './setup.ts';
import type { Signal } from './signal.ts';
import { sizeOrder } from './sizing.ts';
import { crosses, follow, openExposure } from './stops.ts';
import type { ExitReason } from './trade.ts';

/** A recorded signal, without its reason. */
export interface RecordedSignal extends Signal {
  /** When the signal's candle closed, and at what price. */
  time: number;
  price: number;
  /** For a close signal, the side that was held at the time. */
  closes: Side | null;
}

/** The candles, recorded signals and funding rates of one span of time. */
export interface Segment {
  candles: Series;
  signals: readonly RecordedSignal[];
  funding: readonly FundingRate[];
}

export interface SegmentConsumer {
  play(segment: Segment): void;
}

export type BacktestSettings = Pick<Setup, 'capital' | 'limits' | 'contract' | 'slippagePct'>;

export interface BacktestTrade {
  position: Exposure;
  /** The time of the signal that opened it. */
  openedAt: number;
  closedAt: number;
  exitPrice: number;
  exitReason: ExitReason;
  netPnl: number;
}

/** The state of a backtest. It is plain data, so that it can be stored and resumed. */
export interface BacktestState {
  realised: number;
  position: Exposure | null;
  openedAt: number;
  realisedAtOpen: number;
  breakers: Breakers;
  /** The end of each day that had candles, and the equity then. The last entry is the day in progress. */
  dayEnds: number[];
  equities: number[];
  /** When the last candle of the last segment closed, and at what price. */
  lastClose: Close | null;
}

interface Close {
  time: number;
  price: number;
}

const freshState = (): BacktestState => ({
  realised: 0,
  position: null,
  openedAt: 0,
  realisedAtOpen: 0,
  breakers: freshBreakers(),
  dayEnds: [],
  equities: [],
  lastClose: null,
});

/** A segment's signals and funding rates, with the index of the next of each. */
type Upcoming = Omit<Segment, 'candles'> & { nextSignal: number; nextRate: number };

const NEVER = Number.POSITIVE_INFINITY;

/** Simulates one account that trades recorded signals under one set of parameters, with no model call. */
export class SignalBacktest implements SegmentConsumer {
  readonly trades: BacktestTrade[] = [];
  params: Params;
  readonly #settings: BacktestSettings;
  readonly state: BacktestState;

  constructor(params: Params, settings: BacktestSettings, state: BacktestState = freshState()) {
    this.params = params;
    this.#settings = settings;
    this.state = state;
  }

  play({ candles, signals, funding }: Segment): void {
    const { state } = this;
    const { time: times, open: opens, high: highs, low: lows, close: closes } = candles;
    const upcoming = { signals, funding, nextSignal: 0, nextRate: 0 };
    const closeOf = (index: number) =>
      index < 0 ? state.lastClose : { time: (times[index] as number) + candles.stepMs, price: closes[index] as number };
    // Until the next signal, funding time or midnight, a candle between `calmLow` and `calmHigh` can change nothing.
    let busyAt = -NEVER;
    let calmLow = 0;
    let calmHigh = 0;

    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      const high = highs[index] as number;
      const low = lows[index] as number;
      const busy = time >= busyAt;
      if (!busy && (!state.position || (low >= calmLow && high <= calmHigh))) continue;

      if (busy) {
        if (time >= (state.dayEnds.at(-1) ?? -NEVER)) this.#startDay(time, closeOf(index - 1));
        busyAt = this.#open(upcoming, time, opens[index] as number);
      } else this.#tick(time, opens[index] as number, false);
      const close = closes[index] as number;
      this.#sweep(time + candles.stepMs / 2, high, low, close);

      // A better price may move the stop and the peak. Then only the prices from there to the close are known to be calm.
      const long = state.position?.side === 'long';
      const afresh = busy || (long ? high > calmHigh : low < calmLow);
      calmLow = afresh ? (long ? close : low) : Math.min(calmLow, low);
      calmHigh = afresh ? (long ? high : close) : Math.max(calmHigh, high);
    }
    state.lastClose = closeOf(times.length - 1);
    if (state.lastClose) this.#endDay(state.lastClose.price);
  }

  /**
   * Handles a candle's open: funding, then a gap through the stop, then the signal. Returns when something is next due.
   */
  #open(upcoming: Upcoming, time: number, price: number): number {
    const { state } = this;
    const { signals, funding } = upcoming;
    for (let due = funding[upcoming.nextRate]; due && due.time <= time; due = funding[++upcoming.nextRate]) {
      const { position } = state;
      if (position) state.realised -= signOf(position.side) * position.quantity * price * due.rate;
    }
    this.#tick(time, price, false);

    let newest: RecordedSignal | undefined;
    while ((signals[upcoming.nextSignal]?.time ?? NEVER) <= time) newest = signals[upcoming.nextSignal++];
    if (newest && !isHole(newest.time, time)) this.#act(newest, time, price);
    const signalAt = signals[upcoming.nextSignal]?.time ?? NEVER;
    return Math.min(signalAt, funding[upcoming.nextRate]?.time ?? NEVER, state.dayEnds.at(-1) ?? NEVER);
  }

  #startDay(time: number, lastClose: Close | null): void {
    const { position } = this.state;
    if (lastClose) {
      if (position && isHole(lastClose.time, time))
        this.#exit(position, lastClose.time - 1, lastClose.price, 'end_of_data');
      this.#endDay(lastClose.price);
    }
    this.state.dayEnds.push(floorTo(time, DAY_MS) + DAY_MS);
    this.state.equities.push(0);
  }

  #endDay(close: number): void {
    const { dayEnds, equities, breakers } = this.state;
    const endsAt = dayEnds.at(-1);
    if (endsAt === undefined) return;
    this.#mark(endsAt - 1, close);
    equities[equities.length - 1] = this.#settings.capital + breakers.profit;
  }

  /** Visits the prices of `ticksWithin` in the same order, without the cost of making objects for them. */
  #sweep(time: number, high: number, low: number, close: number): void {
    const { position } = this.state;
    if (!position) return;
    const long = position.side === 'long';
    this.#tick(time, long ? low : high, true);
    this.#tick(time, long ? high : low, true);
    this.#tick(time, close, false);
  }

  #tick(time: number, price: number, swept: boolean): void {
    const { position } = this.state;
    if (!position) return;
    if (crosses(position.side, position.stopPrice, price)) this.#stopOut(position, time, price, swept);
    else follow(position, price, this.params);
    this.#mark(time, price);
  }

  #mark(time: number, price: number): void {
    const { position, realised, breakers } = this.state;
    const profit = position ? realised + profitAt(position, price, position.quantity) : realised;
    markProfit(breakers, time, profit, this.#settings.capital, this.#settings.limits);
  }

  #stopOut(position: Exposure, time: number, price: number, swept: boolean): void {
    const { side, entryPrice, stopPrice, trailing } = position;
    const { limits, slippagePct } = this.#settings;
    const fill = stopFillPrice(side, stopPrice, price, swept, slippagePct);
    if (crosses(side, liquidationPrice(side, entryPrice, limits.leverage), fill)) {
      this.#close(position, time, bankruptcyPrice(side, entryPrice, limits.leverage), 'liquidation');
    } else this.#close(position, time, fill, trailing ? 'trailing_stop' : 'hard_stop');
  }

  /** When flat it opens on the signal's direction. A recorded add or close applies only to the side it was meant for. */
  #act(recorded: RecordedSignal, time: number, price: number): void {
    const { position, breakers } = this.state;
    const { limits } = this.#settings;
    if (position && recorded.closes === position.side) {
      this.#exit(position, time, price, 'signal');
      return;
    }
    if (recorded.direction === 'none' || (position && !isAdd(recorded.action))) return;

    const signal = position ? recorded : asOpening(recorded, recorded.direction);
    if (checkSignal(signal, position, this.params.min_confidence, limits.max_total_add_count)) return;
    this.#mark(time, price);
    if (activeBreaker(breakers, time) || Math.abs(price / recorded.price - 1) * 100 > limits.max_entry_drift_pct)
      return;
    this.#enter(recorded.direction, recorded, time, price);
  }

  #enter(side: Side, { confidence }: RecordedSignal, time: number, price: number): void {
    const { state, params } = this;
    const { capital, limits, contract, slippagePct } = this.#settings;
    const { position } = state;
    const equity = capital + state.breakers.profit;
    const held = position?.quantity ?? 0;
    const freeMargin = capital + state.realised - (held * (position?.entryPrice ?? 0)) / limits.leverage;
    const request = { equity, freeMargin, price, confidence, basePosPct: params.base_pos_pct, held };
    const size = sizeOrder(request, limits, contract);
    if ('blocked' in size) return;

    const fill = marketFillPrice(entrySide(side), price, slippagePct);
    if (position) {
      position.entryPrice = averageEntry(position, size.quantity, fill);
      position.quantity += size.quantity;
      position.adds += 1;
      follow(position, price, params);
    } else {
      state.position = openExposure(side, size.quantity, fill, params);
      state.openedAt = time;
      state.realisedAtOpen = state.realised;
    }
    state.realised -= this.#fee(size.quantity, fill);
    this.#mark(time, price);
  }

  #exit(position: Exposure, time: number, price: number, reason: ExitReason): void {
    this.#close(position, time, marketFillPrice(exitSide(position.side), price, this.#settings.slippagePct), reason);
    this.#mark(time, price);
  }

  #close(position: Exposure, closedAt: number, exitPrice: number, exitReason: ExitReason): void {
    const { state } = this;
    const fee = exitReason === 'liquidation' ? 0 : this.#fee(position.quantity, exitPrice);
    state.realised += profitAt(position, exitPrice, position.quantity) - fee;
    state.position = null;
    const netPnl = state.realised - state.realisedAtOpen;
    countTrade(state.breakers, closedAt, netPnl, this.#settings.limits);
    this.trades.push({ position, openedAt: state.openedAt, closedAt, exitPrice, exitReason, netPnl });
  }

  #fee(quantity: number, price: number): number {
    return (quantity * price * this.#settings.contract.takerFeePct) / 100;
  }
}

function asOpening({ confidence, technical_view, news_view, reason }: RecordedSignal, direction: Side) {
  const action = direction === 'long' ? 'open_long' : 'open_short';
  return { action, direction, confidence, technical_view, news_view, reason } as const;
}
