import type { Segment, SegmentConsumer } from '../../domain/signal-backtest.ts';

/** Counts the usable signals in a span of history. */
export class HistorySummary implements SegmentConsumer {
  /** Signals that the lowest allowed confidence floor would let through. */
  signals = 0;
  readonly #lowestFloor: number;

  constructor(lowestFloor: number) {
    this.#lowestFloor = lowestFloor;
  }

  play({ signals }: Segment): void {
    for (const recorded of signals)
      if (recorded.direction !== 'none' && recorded.confidence >= this.#lowestFloor) this.signals++;
  }
}
