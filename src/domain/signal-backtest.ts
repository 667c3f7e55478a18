// The signal backtest trades recorded signals again under other settings. It holds no trading rule of its own: it puts
// the prices and signals through the loop's rules in the loop's order, without orders, promises or a journal.
import { DAY_MS, floorTo } from '../lib/time.ts';
import { type Breakers, countTrade, freshBreakers, harmlessProfit, markProfit } from './breakers.ts';
import type { FundingRate } from './broker.ts';
import { type CandlePrices, type PriceVisitor, walkCandle } from './candle-path.ts';
import { candleEnd, type Series } from './candles.ts';
import { driftPct, entryBlocker, isAdd, sideOf } from './entry-rules.ts';
import { exitDeadline, plannedExit, targetPrice } from './exits.ts';
import {
  freeMargin,
  fundingCost,
  isHole,
  liquidationFill,
  marginPerCoin,
  marketFillPrice,
  stopFillPrice,
  takerFee,
} from './fills.ts';
import type { Limits, TradingRules } from './limits.ts';
import type { Params } from './parameters.ts';
import { addTo, type Exposure, entrySide, exitSide, profitAt, type Side, signOf } from './position.ts';
import { type RecordedSignal, signalFor } from './recorded-signal.ts';
import type { Setup } from './setup.ts';
import type { Signal } from './signal.ts';
import { sizeOrder } from './sizing.ts';
import { crosses, follow, onStep, openExposure, stopReason } from './stops.ts';
import type { ExitReason } from './trade.ts';

export { type RecordedSignal, signalFor };

/** The candles, recorded signals and funding rates of one span of time. A shut market's span has no candles. */
export interface Segment {
  candles: Series;
  signals: readonly RecordedSignal[];
  funding: readonly FundingRate[];
}

export interface SegmentConsumer {
  play(segment: Segment): void;
}

export interface BacktestSettings
  extends Pick<Setup, 'capital' | 'limits' | 'contract' | 'slippagePct' | 'timeframeMs'> {
  /** Replaces the usual way of fitting a recorded signal to the position that is held. */
  fitSignal?: SignalFitter;
}

export type SignalFitter = (recorded: RecordedSignal, position: Exposure | null, params: Params) => Signal;

export interface BacktestTrade {
  position: Exposure;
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
  /** The exit reason of the resting stop, which is fixed when the stop is placed. */
  stopReason: ExitReason;
  realisedAtOpen: number;
  breakers: Breakers;
  /** The end of each day that had candles, and the equity then. The last entry is the day in progress. */
  dayEnds: number[];
  equities: number[];
  /** When the last candle of the last segment closed, and at what price. */
  lastClose: Close | null;
  /** What came after that candle, while the market was shut. It takes effect at the next candle's open. */
  carried: Omit<Segment, 'candles'> | null;
}

interface Close {
  time: number;
  price: number;
}

const freshState = (): BacktestState => ({
  realised: 0,
  position: null,
  stopReason: 'hard_stop',
  realisedAtOpen: 0,
  breakers: freshBreakers(),
  dayEnds: [],
  equities: [],
  lastClose: null,
  carried: null,
});

/** Simulates one account that trades recorded signals under one set of parameters, with no model call. */
export class SignalBacktest implements SegmentConsumer, PriceVisitor, TradingRules {
  readonly trades: BacktestTrade[] = [];
  readonly state: BacktestState;
  params: Params;
  readonly limits: Limits;
  readonly timeframeMs: number;
  priceIntervalMs = 0;
  readonly #settings: BacktestSettings;
  /** The funding rates of the segment being played, and the index of the next one due. */
  #funding: readonly FundingRate[] = [];
  #nextRate = 0;
  /** When the position next pays funding or meets a timed exit. */
  #dueAt = -Infinity;
  /** Until `#dueAt`, a price in this range can change nothing. Skipping those is most of the backtest's speed. */
  #calmLow = Infinity;
  #calmHigh = -Infinity;
  /** One object stands for each candle in turn, because a new one each time was most of a sweep's garbage. */
  readonly #candle: CandlePrices = { open: NaN, high: NaN, low: NaN, close: NaN, time: NaN };

  constructor(params: Params, settings: BacktestSettings, state: BacktestState = freshState()) {
    this.params = params;
    this.limits = settings.limits;
    this.timeframeMs = settings.timeframeMs;
    this.#settings = settings;
    this.state = state;
  }

  play(segment: Segment): void {
    const { state } = this;
    const { candles } = segment;
    const signals = state.carried?.signals.concat(segment.signals) ?? segment.signals;
    const funding = state.carried?.funding.concat(segment.funding) ?? segment.funding;
    const { stepMs, time: times, open: opens, high: highs, low: lows, close: closes } = candles;
    const closeOf = (index: number) =>
      index < 0 ? state.lastClose : { time: (times[index] as number) + stepMs, price: closes[index] as number };
    this.priceIntervalMs = stepMs;
    this.#funding = funding;
    this.#nextRate = 0;
    this.#dueAt = -Infinity;
    let nextSignal = 0;
    let signalAt = signalTime(signals, 0);
    let dayEndsAt = state.dayEnds.at(-1) ?? -Infinity;

    for (let index = 0; index < times.length; index++) {
      const time = times[index] as number;
      if (time >= dayEndsAt) dayEndsAt = this.#startDay(time, closeOf(index - 1));
      if (time >= signalAt) {
        do signalAt = signalTime(signals, ++nextSignal);
        while (time >= signalAt);
        this.#act(signals[nextSignal - 1] as RecordedSignal, time, opens[index] as number);
      }
      if (!state.position) continue;
      const calm = (lows[index] as number) >= this.#calmLow && (highs[index] as number) <= this.#calmHigh;
      if (calm && time + stepMs <= this.#dueAt) continue;
      const candle = this.#candle;
      candle.time = time;
      candle.open = opens[index] as number;
      candle.high = highs[index] as number;
      candle.low = lows[index] as number;
      candle.close = closes[index] as number;
      this.visit(time, candle.open, false);
      walkCandle(candle, candleEnd(candles, index) - time, state.position, this.params, this);
    }
    state.lastClose = closeOf(times.length - 1);
    if (state.lastClose) this.#endDay(state.lastClose.price);

    const shutAt = state.lastClose?.time ?? -Infinity;
    const unpaid = (rate?: FundingRate) => rate !== undefined && rate.time >= shutAt;
    const carries = nextSignal < signals.length || unpaid(funding.at(-1));
    state.carried = carries ? { signals: signals.slice(nextSignal), funding: funding.filter(unpaid) } : null;
  }

  /** Closes the open position at the last price, as a replay does at the end of its data. */
  finish(): void {
    const { position, lastClose } = this.state;
    if (!position || !lastClose) return;
    this.visit(lastClose.time, lastClose.price, false);
    if (this.state.position) this.#exit(position, lastClose.time, lastClose.price, 'end_of_data');
    this.#endDay(lastClose.price);
  }

  visit(time: number, price: number, swept: boolean): void {
    const { position } = this.state;
    if (position && (price < this.#calmLow || price > this.#calmHigh || time >= this.#dueAt))
      this.#see(position, time, price, swept);
  }

  /** Takes in one price: funding is paid, then the resting stop fills, and then the other exit rules apply. */
  #see(position: Exposure, time: number, price: number, swept: boolean): void {
    const { state } = this;
    if (time >= this.#dueAt) this.#payFunding(position, time, price);
    const { side, stopPrice } = position;
    if (crosses(side, stopPrice, price)) {
      const fill = stopFillPrice(side, stopPrice, price, swept, this.#settings.slippagePct);
      const forced = liquidationFill(position, fill, this.limits.leverage);
      this.#close(position, time, forced ?? fill, forced === null ? state.stopReason : 'liquidation');
      return;
    }
    follow(position, price, this.params);
    const reason = plannedExit(position, time, price, swept, this);
    if (reason) this.#exit(position, time, price, reason);
    else if (position.stopPrice !== stopPrice) this.#placeStop(position, time, price);
    else this.#mark(time, price);
    if (state.position) this.#findCalmRange(position, price);
  }

  /** From the price just seen, the range reaches to the nearest exit, extreme of the position or level of a breaker. */
  #findCalmRange(position: Exposure, price: number): void {
    const { breakers } = this.state;
    const { quantity, stopPrice, worstPrice, bestPrice } = position;
    const sign = signOf(position.side);
    const toLoss = (breakers.profit - harmlessProfit(breakers, this.#settings.capital, this.limits)) / quantity;
    const toPeak = (breakers.peakProfit - breakers.profit) / quantity;
    const toTarget = sign * (targetPrice(position, this.params) - price);
    // The range stops just short of each level, so that rounding cannot hide a price that lies on one.
    const margin = price * 1e-9;
    const against = Math.max(0, Math.min(toLoss, sign * (price - stopPrice), sign * (price - worstPrice)) - margin);
    const inFavour = Math.max(0, Math.min(toPeak, toTarget, sign * (bestPrice - price)) - margin);
    this.#calmLow = price - (sign > 0 ? against : inFavour);
    this.#calmHigh = price + (sign > 0 ? inFavour : against);
  }

  /** Pays the funding that has fallen due since the position opened, and notes when something is next due. */
  #payFunding(position: Exposure, time: number, price: number): void {
    let fundingAt = Infinity;
    for (; this.#nextRate < this.#funding.length; this.#nextRate++) {
      const due = this.#funding[this.#nextRate] as FundingRate;
      if (due.time > time) {
        fundingAt = due.time;
        break;
      }
      if (due.time > position.openedAt) this.state.realised -= fundingCost(position, price, due.rate);
    }
    this.#dueAt = Math.min(fundingAt, exitDeadline(position, time, this));
  }

  /** The analyst answers for the position at the last close. Its signal is executed after the open has been seen. */
  #act(recorded: RecordedSignal, time: number, price: number): void {
    if (isHole(recorded.time, time)) return;
    const { state } = this;
    const held = state.position;
    const signal = this.#settings.fitSignal?.(recorded, held, this.params) ?? signalFor(recorded, held?.side ?? null);
    this.visit(time, price, false);
    if (signal.action === 'close' && state.position) this.#exit(state.position, time, price, 'signal');
    const side = sideOf(signal.action);
    // Most signals are holds, or openings beside a position, and need no further check.
    if (!side || (state.position && !isAdd(signal.action))) return;

    // While flat the loop also checks a signal when it is given, which is earlier if the market then closed.
    if (!held && recorded.time < time && this.#blocks(signal, recorded, recorded.time, recorded.price)) return;
    if (!this.#blocks(signal, recorded, time, price)) this.#enter(side, signal.confidence, time, price);
  }

  #blocks(signal: Signal, recorded: RecordedSignal, time: number, price: number): boolean {
    const { position, breakers } = this.state;
    const { newsDown, avoided } = recorded;
    const entry = { time, breakers, position, newsDown, avoided, driftPct: driftPct(recorded.price, price) };
    return entryBlocker(signal, entry, this) !== null;
  }

  #enter(side: Side, confidence: number, time: number, price: number): void {
    const { state, params, limits } = this;
    const { capital, contract, slippagePct } = this.#settings;
    this.#mark(time, price);
    const equity = capital + state.breakers.profit;
    const free = freeMargin(capital + state.realised, state.position, limits.leverage);
    const held = state.position?.quantity ?? 0;
    const request = { equity, freeMargin: free, price, confidence, basePosPct: params.base_pos_pct, held };
    const size = sizeOrder(request, limits, contract);
    if ('blocked' in size) return;
    const fill = marketFillPrice(entrySide(side), price, slippagePct);
    if (size.quantity * marginPerCoin(fill, limits.leverage, contract.takerFeePct) > free) return;

    if (state.position) {
      addTo(state.position, size.quantity, fill);
      state.position.adds += 1;
      follow(state.position, state.position.bestPrice, params);
    } else {
      state.position = openExposure(side, size.quantity, fill, time, params);
      state.realisedAtOpen = state.realised;
    }
    state.realised -= takerFee(size.quantity, fill, contract.takerFeePct);
    this.#placeStop(state.position, time, price);
    this.#dueAt = time;
    // A fill that slipped may leave the open beyond one of the position's levels, so the open is seen again.
    this.visit(time, price, false);
  }

  /** Rests the stop on the venue's price step. No venue takes a stop that price has passed, so that one exits at market. */
  #placeStop(position: Exposure, time: number, price: number): void {
    position.stopPrice = onStep(position.side, position.stopPrice, this.#settings.contract.priceStep);
    this.state.stopReason = stopReason(position);
    if (crosses(position.side, position.stopPrice, price)) this.#exit(position, time, price, this.state.stopReason);
    else this.#mark(time, price);
  }

  #exit(position: Exposure, time: number, price: number, reason: ExitReason): void {
    this.#close(position, time, marketFillPrice(exitSide(position.side), price, this.#settings.slippagePct), reason);
  }

  #close(position: Exposure, closedAt: number, exitPrice: number, exitReason: ExitReason): void {
    const { state } = this;
    const feePct = exitReason === 'liquidation' ? 0 : this.#settings.contract.takerFeePct;
    state.realised += profitAt(position, exitPrice, position.quantity) - takerFee(position.quantity, exitPrice, feePct);
    state.position = null;
    const netPnl = state.realised - state.realisedAtOpen;
    countTrade(state.breakers, closedAt, netPnl, this.limits);
    this.trades.push({ position, openedAt: position.openedAt, closedAt, exitPrice, exitReason, netPnl });
    this.#mark(closedAt, exitPrice);
  }

  #mark(time: number, price: number): void {
    const { position, realised, breakers } = this.state;
    const profit = position ? realised + profitAt(position, price, position.quantity) : realised;
    markProfit(breakers, time, profit, this.#settings.capital, this.limits);
  }

  /** Ends the day before, and returns when the new one ends. */
  #startDay(time: number, lastClose: Close | null): number {
    const { position } = this.state;
    if (lastClose) {
      if (position && isHole(lastClose.time, time))
        this.#exit(position, lastClose.time - 1, lastClose.price, 'end_of_data');
      this.#endDay(lastClose.price);
    }
    const endsAt = floorTo(time, DAY_MS) + DAY_MS;
    this.state.dayEnds.push(endsAt);
    this.state.equities.push(0);
    this.#dueAt = time;
    return endsAt;
  }

  #endDay(close: number): void {
    const { dayEnds, equities, breakers } = this.state;
    const endsAt = dayEnds.at(-1);
    if (endsAt === undefined) return;
    this.#mark(endsAt - 1, close);
    equities[equities.length - 1] = this.#settings.capital + breakers.profit;
  }
}

const signalTime = (signals: readonly RecordedSignal[], index: number): number =>
  index < signals.length ? (signals[index] as RecordedSignal).time : Infinity;
