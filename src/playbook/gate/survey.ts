import type { Listener, Stretch } from './tape.ts';

/** What a span of the tape holds, whatever the parameters. */
export class Survey implements Listener {
  /** Signals that the lowest allowed confidence floor would let through. */
  signals = 0;
  lastPrice = 0;
  readonly #lowestFloor: number;

  constructor(lowestFloor: number) {
    this.#lowestFloor = lowestFloor;
  }

  play({ candles, cues }: Stretch): void {
    for (const cue of cues) if (cue.direction !== 'none' && cue.confidence >= this.#lowestFloor) this.signals++;
    this.lastPrice = candles.close.at(-1) ?? this.lastPrice;
  }
}
