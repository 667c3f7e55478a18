// Tests whether an analyst's stated confidence means anything: whether its more confident signals are right more often.
import { firstAtOrAfter, type Series } from '../../domain/candles.ts';
import { signOf } from '../../domain/position.ts';
import type { RecordedSignal } from '../../domain/recorded-signal.ts';
import { horizonCandles } from '../../domain/signal.ts';
import { mean } from '../../lib/statistics.ts';

/** The test needs signals in this many separate horizons. */
const MIN_PERIODS = 30;
const CLEAR_Z = 2;

export interface Calibration {
  /** How many signals had a direction, and a known price one horizon later. */
  signals: number;
  hit_rate_pct: number | null;
  mean_confidence: number | null;
  /** The rise of the hit rate for each point of confidence, with its 95% interval. 1 is perfect, and 0 is useless. */
  slope: { value: number; low: number; high: number } | null;
  /** `informative` if confident signals are clearly right more often, and `inverted` if clearly less often. */
  verdict: 'too_early' | 'informative' | 'no_sign' | 'inverted';
}

/**
 * Regresses hits on confidence. Signals within one horizon bet on the same move, so counting them as independent would
 * find meaning in noise. The error therefore treats each horizon's signals as one, and allows for its neighbour's.
 */
export function calibrationOf(signals: readonly RecordedSignal[], candles: Series): Calibration {
  const horizonMs = horizonCandles(candles.stepMs) * candles.stepMs;
  const calls = signals.flatMap(({ time, price, direction, confidence }) => {
    const opensAt = time + horizonMs - candles.stepMs;
    const index = firstAtOrAfter(candles.time, opensAt);
    if (direction === 'none' || candles.time[index] !== opensAt) return [];
    const hit = signOf(direction) * ((candles.close[index] as number) - price) > 0 ? 100 : 0;
    return { period: Math.floor(time / horizonMs), confidence, hit };
  });
  const hitRate = mean(calls.map(({ hit }) => hit));
  const usual = mean(calls.map(({ confidence }) => confidence));
  const known = (value: number) => (calls.length > 0 ? value : null);
  const figures = { signals: calls.length, hit_rate_pct: known(hitRate), mean_confidence: known(usual) };

  const periods = new Map<number, number>();
  let spread = 0;
  for (const { period, confidence, hit } of calls) {
    periods.set(period, (periods.get(period) ?? 0) + (confidence - usual) * (hit - hitRate));
    spread += (confidence - usual) ** 2;
  }
  if (periods.size < MIN_PERIODS) return { ...figures, slope: null, verdict: 'too_early' };

  let [total, squares, neighbours] = [0, 0, 0];
  for (const [period, sum] of periods) {
    total += sum;
    squares += sum ** 2;
    neighbours += sum * (periods.get(period + 1) ?? 0);
  }
  // A confidence that never varies says nothing, and neither does a hit rate that never does.
  if (squares < 1e-9) return { ...figures, slope: null, verdict: 'no_sign' };
  const value = total / spread;
  const margin = (CLEAR_Z * Math.sqrt(squares + 2 * Math.max(0, neighbours))) / spread;
  const verdict = value > margin ? 'informative' : value < -margin ? 'inverted' : 'no_sign';
  return { ...figures, slope: { value, low: value - margin, high: value + margin }, verdict };
}
