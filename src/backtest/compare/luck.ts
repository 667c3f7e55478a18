// The luck test. Signals that are shifted in time keep their number, sides and rhythm, and lose whatever they knew about
// the price. The best variant on them therefore shows what trying this many variants yields by chance alone.
import type { RecordedSignal } from '../../domain/recorded-signal.ts';
import { seededRandom } from '../../lib/random.ts';
import { figuresOf } from '../figures.ts';
import { recordedSignal } from '../recorded-signals.ts';
import { canTrade, Sweep, type Variant } from './sweep.ts';

/** With the real signals these make 40 equally likely orders, so a result among the best two has a chance of 5%. */
export const SHIFTS = 39;
/** Each shift trades at most this many variants, which keeps the test to under 500 runs for any grid. */
const SAMPLE_SIZE = 12;

export const luckRuns = (variants: number): number => SHIFTS * Math.min(variants, SAMPLE_SIZE);

/**
 * Returns the Sharpe ratio of the best variant on each shift, lowest first. `sharpes` holds each variant's on the real
 * signals.
 *
 * A large grid is sampled, and each shift is credited with the lead that the whole grid had over that sample on the
 * real signals. To beat a shift, the sample must then beat itself on that shift, so sampling adds no false verdicts.
 */
export function bestOnShifts(
  sweep: Sweep,
  variants: readonly Variant[],
  sharpes: readonly number[],
  onRun: () => void,
) {
  const random = seededRandom(variants.length);
  const sample = variants
    .map((variant, index) => ({ variant, sharpe: sharpes[index] as number, order: random.next() }))
    .sort((a, b) => a.order - b.order)
    .slice(0, SAMPLE_SIZE);
  const lead = Math.max(...sharpes) - Math.max(...sample.map(({ sharpe }) => sharpe));

  const { signals } = sweep.input;
  const span = signals.slice(signals.findIndex(canTrade), signals.findLastIndex(canTrade) + 1);
  return Array.from({ length: SHIFTS }, (_, shift) => {
    const offset = Math.round(((shift + 1) * span.length) / (SHIFTS + 1));
    const shifted = new Sweep({ ...sweep.input, signals: rotate(span, offset) }, sweep);
    const results = shifted.run(sample.map(({ variant }) => variant)).map((outcome) => {
      onRun();
      return figuresOf(outcome).sharpe;
    });
    return Math.max(...results) + lead;
  }).sort((a, b) => a - b);
}

/** Moves each signal that can trade `offset` candles earlier. Those that fall off the start come in again at the end. */
function rotate(signals: readonly RecordedSignal[], offset: number): RecordedSignal[] {
  const rotated: RecordedSignal[] = [];
  signals.forEach(({ time, price }, index) => {
    const moved = signals[(index + offset) % signals.length] as RecordedSignal;
    if (canTrade(moved)) rotated.push(recordedSignal(moved, moved.closes, time, price));
  });
  return rotated;
}
