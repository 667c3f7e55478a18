import { firstAtOrAfter } from '../../domain/candles.ts';
import { sideOf } from '../../domain/entry-rules.ts';
import { gainPct, type Side } from '../../domain/position.ts';
import { horizonCandles } from '../../domain/signal.ts';
import type { EquityPoint } from '../../journal/equity.ts';
import type { Call } from '../../journal/report.ts';
import { deviation, mean } from '../../lib/statistics.ts';

/** The lower edges of the confidence bands. */
const BANDS = [0, 50, 60, 70, 80, 90];

/** What price did after a kind of signal, in the signal's direction and before costs. */
export interface SignalScore {
  signals: number;
  /** How many signals were scored. Signals whose horizons overlap are not independent, so only the first counts. */
  scored: number;
  hit_rate_pct: number | null;
  mean_move_pct: number | null;
  mean_move_error_pct: number | null;
}

export interface SignalFigures {
  horizon_candles: number;
  confidence: (SignalScore & { from: number; to: number; mean_confidence: number })[];
  blocked_by_conflict: SignalScore;
  executed: SignalScore;
}

/**
 * Scores signals by the later price move, grouped by confidence and by outcome. `closes` has each candle's closing
 * price.
 */
export function signalFigures(
  calls: Iterable<Call>,
  closes: readonly EquityPoint[],
  timeframeMs: number,
): SignalFigures {
  const horizonMs = horizonCandles(timeframeMs) * timeframeMs;
  const times = closes.map(({ time }) => time);
  // After downtime, the next recorded close may be weeks past the horizon, and must not be used.
  const priceAt = (time: number) => {
    const close = closes[firstAtOrAfter(times, time)];
    return close && close.time < time + timeframeMs ? close.price : undefined;
  };
  const newScorer = () => new SignalScorer(horizonMs, priceAt);
  const bands = BANDS.map((from, index) => ({ from, to: BANDS[index + 1] ?? 100, scorer: newScorer() }));
  const blocked = newScorer();
  const executed = newScorer();

  for (const call of calls) {
    if (call.direction !== 'none')
      bands.findLast(({ from }) => call.confidence >= from)?.scorer.add(call, call.direction);
    const side = sideOf(call.action);
    if (side && call.blockedBy === 'conflict') blocked.add(call, side);
    if (side && call.executed) executed.add(call, side);
  }

  return {
    horizon_candles: horizonCandles(timeframeMs),
    confidence: bands
      .map(({ from, to, scorer }) => ({ from, to, mean_confidence: mean(scorer.confidences), ...scorer.result() }))
      .filter(({ scored }) => scored > 0),
    blocked_by_conflict: blocked.result(),
    executed: executed.result(),
  };
}

/** Accumulates the price moves that followed one group of signals. */
class SignalScorer {
  readonly confidences: number[] = [];
  readonly #movesPct: number[] = [];
  #signals = 0;
  #freeAt = 0;
  readonly #horizonMs: number;
  readonly #priceAt: (time: number) => number | undefined;

  constructor(horizonMs: number, priceAt: (time: number) => number | undefined) {
    this.#horizonMs = horizonMs;
    this.#priceAt = priceAt;
  }

  add({ time, price, confidence }: Call, side: Side): void {
    this.#signals++;
    const later = time < this.#freeAt ? undefined : this.#priceAt(time + this.#horizonMs);
    if (later === undefined) return;
    this.#freeAt = time + this.#horizonMs;
    this.#movesPct.push(gainPct({ side, entryPrice: price }, later));
    this.confidences.push(confidence);
  }

  result(): SignalScore {
    const moves = this.#movesPct;
    const scored = moves.length;
    return {
      signals: this.#signals,
      scored,
      hit_rate_pct: scored > 0 ? (100 * moves.filter((move) => move > 0).length) / scored : null,
      mean_move_pct: scored > 0 ? mean(moves) : null,
      mean_move_error_pct: scored > 1 ? deviation(moves) / Math.sqrt(scored - 1) : null,
    };
  }
}
