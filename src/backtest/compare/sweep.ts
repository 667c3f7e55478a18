// Runs the signal backtest over one history for many variants of the settings.
import type { FundingRate } from '../../domain/broker.ts';
import { firstAtOrAfter, type Series } from '../../domain/candles.ts';
import { isHole } from '../../domain/fills.ts';
import type { Params } from '../../domain/parameters.ts';
import type { RecordedSignal } from '../../domain/recorded-signal.ts';
import { type BacktestSettings, type Segment, SignalBacktest } from '../../domain/signal-backtest.ts';
import type { DailyCurve } from '../figures.ts';
import { sliceSeries } from '../period.ts';

export interface Variant {
  params: Params;
  settings: BacktestSettings;
}

export interface SweepInput {
  series: Series;
  funding: readonly FundingRate[];
  /** One signal for each candle that the loop would decide, holds included. */
  signals: readonly RecordedSignal[];
  /** The times at which a replay measures its equity: the start, the first close of each later day, and the end. */
  times: readonly number[];
}

export interface VariantOutcome extends DailyCurve {
  maxDrawdownPct: number;
  trippedAt: number | null;
}

interface SweepDay extends Segment {
  /** True before a hole and at the end of the history, where a replay closes its position. */
  endsFlat: boolean;
}

/** So many variants play each day in turn, while its candles and signals are in the processor's cache. */
const BATCH_SIZE = 25;

/** A history that is cut into days once, and can then be traded by any number of variants. */
export class Sweep {
  readonly input: SweepInput;
  readonly #days: SweepDay[];

  /** `like` is a sweep of the same market, whose days are used again with these signals. */
  constructor(input: SweepInput, like?: Sweep) {
    this.input = input;
    const signalsUpTo = takerOf(input.signals.filter(canTrade));
    this.#days = (like ? like.#days : daysOf(input)).map(({ candles, funding, endsFlat }) => ({
      candles,
      // A signal trades at the next open, so a day takes all signals up to its last one.
      signals: signalsUpTo(candles.time.at(-1) ?? 0),
      funding,
      endsFlat,
    }));
  }

  /** Yields each variant's outcome in turn. */
  *run(variants: readonly Variant[]): Generator<VariantOutcome> {
    for (let first = 0; first < variants.length; first += BATCH_SIZE)
      yield* this.#runTogether(variants.slice(first, first + BATCH_SIZE));
  }

  #runTogether(variants: readonly Variant[]): VariantOutcome[] {
    const runs = variants.map(({ params, settings }) => {
      // A literal gives every variant's settings one shape, which keeps the backtest's property reads fast.
      const { capital, limits, contract, slippagePct, timeframeMs, fitSignal } = settings;
      const backtest = new SignalBacktest(params, { capital, limits, contract, slippagePct, timeframeMs, fitSignal });
      return { backtest, capital, equities: this.input.times.map(() => capital), exits: [] as number[] };
    });
    for (const [index, day] of this.#days.entries()) {
      for (const { backtest, capital, equities, exits } of runs) {
        const { state, trades } = backtest;
        // Nobody resumes a backtest, so once the drawdown breaker has tripped and it is flat, its equity stays as it is.
        if (state.position || state.breakers.drawdownTrippedAt === null) backtest.play(day);
        if (day.endsFlat) backtest.finish();
        equities[index + 1] = capital + state.breakers.profit;
        // The backtest needs only its day in progress, and a second curve for every variant would fill the heap.
        while (state.dayEnds.length > 1) {
          state.dayEnds.shift();
          state.equities.shift();
        }
        for (let trade = trades.shift(); trade; trade = trades.shift()) exits.push(trade.closedAt);
      }
    }
    return runs.map(({ backtest, equities, exits }) => {
      const { maxDrawdownPct, drawdownTrippedAt: trippedAt } = backtest.state.breakers;
      return { times: this.input.times, equities, exits, maxDrawdownPct, trippedAt };
    });
  }
}

export const canTrade = ({ direction, closes }: RecordedSignal): boolean => direction !== 'none' || closes !== null;

function daysOf({ series, funding, times }: SweepInput): SweepDay[] {
  const fundingUpTo = takerOf(funding);
  return times.slice(1).map((to, day) => {
    const end = firstAtOrAfter(series.time, to);
    const nextOpen = series.time[end];
    return {
      candles: sliceSeries(series, firstAtOrAfter(series.time, times[day] as number), end),
      signals: [],
      // Funding is paid at the first price that follows it. After a close that is the next open, if there is one.
      funding: fundingUpTo(nextOpen === undefined ? to : Math.min(to, (series.time[end - 1] ?? 0) + series.stepMs) - 1),
      endsFlat: isHole(to, nextOpen ?? Infinity),
    };
  });
}

/** Returns a function that hands out each item once, up to a time. It must be called with times in rising order. */
function takerOf<Item extends { time: number }>(items: readonly Item[]): (time: number) => Item[] {
  let next = 0;
  return (time) => {
    const start = next;
    while ((items[next]?.time ?? Infinity) <= time) next++;
    return items.slice(start, next);
  };
}
