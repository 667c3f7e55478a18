import { DAY_MS } from '../../lib/time.ts';
import type { Listener, Stretch } from './tape.ts';

/** Enough candles from each stretch for a median, and no more. */
const SAMPLES_PER_DAY = 8;

/** What a span of the tape holds, whatever the parameters. */
export class Survey implements Listener {
  /** Signals that the lowest allowed confidence floor would let through. */
  signals = 0;
  lastPrice = 0;
  readonly #rangesPct: number[] = [];
  readonly #lowestFloor: number;

  constructor(lowestFloor: number) {
    this.#lowestFloor = lowestFloor;
  }

  play({ candles, cues }: Stretch): void {
    for (const cue of cues) if (cue.direction !== 'none' && cue.confidence >= this.#lowestFloor) this.signals++;
    this.lastPrice = candles.close.at(-1) ?? this.lastPrice;

    // Odd, so that the samples do not always fall on the same hours of the day.
    const stride = Math.floor(DAY_MS / candles.stepMs / SAMPLES_PER_DAY) | 1;
    for (let index = 0; index < candles.time.length; index += stride) {
      this.#rangesPct.push(((candles.high[index] as number) / (candles.low[index] as number) - 1) * 100);
    }
  }

  /** The median distance from a candle's low to its high. */
  typicalRangePct(): number {
    return Float64Array.from(this.#rangesPct).sort()[this.#rangesPct.length >> 1] ?? 0;
  }
}
