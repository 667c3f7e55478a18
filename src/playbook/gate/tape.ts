// The recorded signals and the market they met, handed out a stretch at a time.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Decision } from '../../decide/decision.ts';
import type { Signal } from '../../decide/signal.ts';
import type { FundingRate } from '../../execute/broker.ts';
import type { Side } from '../../execute/position.ts';
import { EvidenceStore, type Source } from '../../journal/evidence.ts';
import type { Journal } from '../../journal/journal.ts';
import { DAY_MS, floorTo, YEAR_DAYS } from '../../lib/time.ts';
import { firstAtOrAfter, type Series } from '../../perceive/series.ts';

/** Evidence older than this is not used. */
export const WINDOW_MS = YEAR_DAYS * DAY_MS;

/** A finer candle is used for a day only if it covers nearly as much of it as any other. */
const MIN_COVERAGE = 0.95;

/** A recorded signal, without its reason. */
export interface Cue extends Signal {
  /** When its candle closed, and at what price. */
  time: number;
  price: number;
  /** The side that was held when it said close. */
  closes: Side | null;
}

export interface Stretch {
  candles: Series;
  cues: readonly Cue[];
  funding: readonly FundingRate[];
}

export interface Listener {
  play(stretch: Stretch): void;
}

export interface Tape {
  firstSignalTime(from: number): number | null;
  /** `from` and `to` are midnights. */
  play(from: number, to: number, listeners: readonly Listener[]): Promise<void>;
}

/** Reads a day at a time and yields after each, so a year of minutes costs no memory and never holds up the guard. */
export class JournalTape implements Tape {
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

  async play(from: number, to: number, listeners: readonly Listener[]): Promise<void> {
    for (let day = from; day < to; day += DAY_MS) {
      const stretch = this.day(day);
      // A day on which this analyst said nothing is no evidence about it.
      if (stretch && (stretch.cues.length > 0 || !this.#source))
        for (const listener of listeners) listener.play(stretch);
      await nextTurn();
    }
  }

  day(from: number): Stretch | null {
    const to = from + DAY_MS;
    const { candles } = this.#journal;
    const choices = candles
      .steps()
      .map((step) => ({ step, covers: step * this.#evidence.candleCount(step, from, to) }));
    const most = Math.max(...choices.map(({ covers }) => covers));
    const finest = choices.find(({ covers }) => covers > 0 && covers >= most * MIN_COVERAGE);
    if (!finest) return null;
    return {
      candles: candles.series(finest.step, from, to),
      cues: this.#evidence.cues(this.#source, from, to),
      funding: candles.funding(from, to),
    };
  }
}

export interface History {
  series: Series;
  funding: readonly FundingRate[];
}

/** A replay's own candles, with the signals as they are made. It is asked only for days that are over. */
export class MemoryTape implements Tape {
  #cues: Cue[] = [];
  #startedAt: number | null = null;
  readonly #history: History;

  constructor(history: History) {
    this.#history = history;
  }

  record({ time, answered, signal, input }: Decision): void {
    if (!answered || !input) return;
    this.#startedAt ??= time;
    const { action, direction, confidence, technical_view, news_view } = signal;
    if (direction === 'none' && action !== 'close') return;

    const closes = action === 'close' ? (input.position?.side ?? null) : null;
    const { price } = input.snapshot;
    this.#cues.push({ time, price, action, direction, confidence, technical_view, news_view, reason: '', closes });
    if (time - (this.#cues[0] as Cue).time > 1.5 * WINDOW_MS) {
      this.#cues = between(this.#cues, floorTo(time, DAY_MS) - WINDOW_MS, Number.POSITIVE_INFINITY);
    }
  }

  firstSignalTime(from: number): number | null {
    return this.#startedAt === null ? null : Math.max(from, this.#startedAt);
  }

  async play(from: number, to: number, listeners: readonly Listener[]): Promise<void> {
    const stretch = stretchOf(this.#history, this.#cues, from, to);
    for (const listener of listeners) listener.play(stretch);
  }
}

export const stretchOf = ({ series, funding }: History, cues: readonly Cue[], from: number, to: number): Stretch => ({
  candles: slice(series, firstAtOrAfter(series.time, from), firstAtOrAfter(series.time, to)),
  cues: between(cues, from, to),
  funding: between(funding, from, to),
});

function between<T extends { time: number }>(items: readonly T[], from: number, to: number): T[] {
  const start = items.findIndex(({ time }) => time >= from);
  return start < 0 ? [] : items.slice(start, items.findLastIndex(({ time }) => time < to) + 1);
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
