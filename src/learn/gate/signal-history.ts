// Supplies recorded signals with their candles and funding rates to backtests, one segment at a time.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FundingRate } from '../../domain/broker.ts';
import { firstAtOrAfter, type Series } from '../../domain/candles.ts';
import type { Decision } from '../../domain/decision.ts';
import { type RecordedSignal, recordedSignalOf } from '../../domain/recorded-signal.ts';
import type { Segment, SegmentConsumer } from '../../domain/signal-backtest.ts';
import { type AnalystKey, EvidenceStore, type Source } from '../../journal/evidence.ts';
import type { Journal } from '../../journal/journal.ts';
import { DAY_MS, floorTo, YEAR_DAYS } from '../../lib/time.ts';

/** Evidence older than this is not used. */
export const WINDOW_MS = YEAR_DAYS * DAY_MS;

/** A weekend with a holiday on each side leaves a shorter time than this without signals. */
const LONG_SILENCE_MS = 5 * DAY_MS;

/** A finer candle is used for a day only if it covers nearly as much of it as any other. */
const MIN_COVERAGE = 0.95;

/** One day of an analyst's signals, on the candles that it decided on. */
export interface RecordedDay extends Segment {
  /** True if the analyst gave any signal, even one with no direction. */
  answered: boolean;
  modelCostUsd: number;
}

/** A source of past signals and market data: the journal for a daemon, or memory for a replay. */
export interface SignalHistory {
  /** Takes in a new decision, unless the history can read it from the journal. */
  record?(decision: Decision): void;
  firstSignalTime(from: number): number | null;
  recordedDay(from: number): RecordedDay;
  /** `from` and `to` are midnights. */
  play(from: number, to: number, consumers: readonly SegmentConsumer[]): Promise<void>;
}

/**
 * Reads the history from the journal a day at a time. It yields after each day, so that stop checks are not delayed.
 */
export class JournalSignalHistory implements SignalHistory {
  readonly #evidence: EvidenceStore;
  readonly #journal: Journal;
  readonly #source: Source;

  constructor(journal: Journal, source: Source) {
    this.#journal = journal;
    this.#source = source;
    this.#evidence = journal.store(EvidenceStore);
  }

  firstSignalTime(from: number): number | null {
    return this.#evidence.firstSignalTime(this.#source, from);
  }

  async play(from: number, to: number, consumers: readonly SegmentConsumer[]): Promise<void> {
    for (let day = from; day < to; day += DAY_MS) {
      const segment = this.#isEvidence(day, to) && this.day(day);
      if (segment) for (const consumer of consumers) consumer.play(segment);
      await nextTurn();
    }
  }

  recordedDay(from: number): RecordedDay {
    const to = from + DAY_MS;
    const source = this.#source as AnalystKey;
    const { candles } = this.#journal;
    const signals = this.#evidence.signals(source, from, to);
    return {
      candles: candles.series(source.timeframeMs, from, to),
      signals,
      funding: candles.funding(from, to),
      answered: signals.length > 0,
      modelCostUsd: this.#evidence.costs(source, from, to).reduce((sum, { costUsd }) => sum + costUsd, 0),
    };
  }

  /** Returns a day on the finest candles that cover it. */
  /**
   * A long time without this analyst's signals is no evidence about it. A short one, such as a weekend's blackout, is
   * played, because a position that is held through it still meets its stop and pays funding.
   */
  #isEvidence(day: number, to: number): boolean {
    if (!this.#source) return true;
    const next = Math.min(this.firstSignalTime(day) ?? to, to);
    return next < Math.min(day + DAY_MS, to) || (this.firstSignalTime(next - LONG_SILENCE_MS) ?? day) < day;
  }

  day(from: number): Segment | null {
    const to = from + DAY_MS;
    const { candles } = this.#journal;
    const choices = candles
      .steps()
      .map((step) => ({ step, covers: step * this.#evidence.candleCount(step, from, to) }));
    const most = Math.max(...choices.map(({ covers }) => covers));
    const finest = choices.find(({ covers }) => covers > 0 && covers >= most * MIN_COVERAGE);
    const signals = this.#evidence.signals(this.#source, from, to);
    const funding = candles.funding(from, to);
    if (!finest && signals.length + funding.length === 0) return null;
    return { candles: candles.series(finest?.step ?? DAY_MS, from, to), signals, funding };
  }
}

export interface MarketHistory {
  series: Series;
  funding: readonly FundingRate[];
}

/** Holds a replay's candles, and collects its signals as they are made. It is asked only for days that are over. */
export class MemorySignalHistory implements SignalHistory {
  #signals: RecordedSignal[] = [];
  #startedAt: number | null = null;
  readonly #days = new Map<number, Pick<RecordedDay, 'answered' | 'modelCostUsd'>>();
  readonly #history: MarketHistory;
  readonly #decidedOn: MarketHistory;

  /** `decidedOn` holds the history's candles, merged to the timeframe. */
  constructor(history: MarketHistory, decidedOn = history.series) {
    this.#history = history;
    this.#decidedOn = { series: decidedOn, funding: history.funding };
  }

  record(decision: Decision): void {
    const day = this.#days.getOrInsertComputed(floorTo(decision.time, DAY_MS), silentDay);
    day.modelCostUsd += decision.costUsd;
    const recorded = recordedSignalOf(decision);
    if (!recorded) return;
    day.answered = true;
    const { time } = recorded;
    this.#startedAt ??= time;
    if (recorded.direction === 'none' && !recorded.closes) return;

    this.#signals.push(recorded);
    if (time - (this.#signals[0] as RecordedSignal).time > 1.5 * WINDOW_MS) {
      this.#signals = between(this.#signals, floorTo(time, DAY_MS) - WINDOW_MS, Number.POSITIVE_INFINITY);
    }
  }

  firstSignalTime(from: number): number | null {
    return this.#startedAt === null ? null : Math.max(from, this.#startedAt);
  }

  recordedDay(from: number): RecordedDay {
    const segment = segmentOf(this.#decidedOn, this.#signals, from, from + DAY_MS);
    return { ...segment, ...(this.#days.get(from) ?? silentDay()) };
  }

  async play(from: number, to: number, consumers: readonly SegmentConsumer[]): Promise<void> {
    const segment = segmentOf(this.#history, this.#signals, from, to);
    for (const consumer of consumers) consumer.play(segment);
  }
}

const silentDay = () => ({ answered: false, modelCostUsd: 0 });

export const segmentOf = (
  { series, funding }: MarketHistory,
  signals: readonly RecordedSignal[],
  from: number,
  to: number,
): Segment => ({
  candles: slice(series, firstAtOrAfter(series.time, from), firstAtOrAfter(series.time, to)),
  signals: between(signals, from, to),
  funding: between(funding, from, to),
});

/** It searches from the end, where the days that are asked for most lie. */
function between<T extends { time: number }>(items: readonly T[], from: number, to: number): T[] {
  const after = (moment: number) => items.findLastIndex(({ time }) => time < moment) + 1;
  return items.slice(after(from), after(to));
}

const slice = ({ stepMs, time, open, high, low, close, volume }: Series, start: number, end: number): Series => ({
  stepMs,
  time: time.subarray(start, end),
  open: open.subarray(start, end),
  high: high.subarray(start, end),
  low: low.subarray(start, end),
  close: close.subarray(start, end),
  volume: volume.subarray(start, end),
});
