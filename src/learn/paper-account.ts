import { type RecentPast, SHOWN_CANDLES, SHOWN_DECISIONS } from '../decide/recent.ts';
import type { Position } from '../domain/position.ts';
import type { Setup } from '../domain/setup.ts';
import type { BacktestTrade, SignalBacktest } from '../domain/signal-backtest.ts';
import { EvidenceStore } from '../journal/evidence.ts';
import type { Journal } from '../journal/journal.ts';
import { ScorecardStore } from '../journal/scorecards.ts';
import { DAY_MS, floorTo } from '../lib/time.ts';
import { scoringBacktest } from './edge/score-days.ts';

/** What a prompt shows of a challenger's own past, in place of the real account's. */
export type PaperPast = Pick<RecentPast, 'decisions' | 'lastExit'>;

/**
 * A challenger's paper position. It is the backtest behind its scorecard, played on from the last scored midnight to the
 * present candle, so it needs no record of its own and outlives a restart.
 */
export class PaperAccount {
  #backtest: SignalBacktest | null = null;
  #resumedAt = 0;
  #playedUntil = 0;
  #lastTrade: BacktestTrade | undefined;
  readonly #journal: Journal;
  readonly #setup: Setup;

  /** `setup.analyst` is the challenger. */
  constructor(journal: Journal, setup: Setup) {
    this.#journal = journal;
    this.#setup = setup;
  }

  /** Returns the position as the candle that ends at `time` closes. */
  positionAt(time: number): Position | null {
    const backtest = this.#resume(time);
    backtest.play({
      candles: this.#journal.candles.series(this.#setup.timeframeMs, this.#playedUntil, time),
      signals: this.#signals(this.#playedUntil, time),
      funding: this.#journal.candles.funding(this.#playedUntil, time),
    });
    this.#playedUntil = time;
    this.#lastTrade = backtest.trades.at(-1) ?? this.#lastTrade;

    const { position } = backtest.state;
    if (!position) return null;
    const [entry] = this.#signals(position.openedAt, position.openedAt + 1);
    return { ...position, tradeId: 0, thesis: entry?.reason ?? '' };
  }

  pastAt(time: number): PaperPast {
    const signals = this.#signals(time - SHOWN_CANDLES * this.#setup.timeframeMs, time).slice(-SHOWN_DECISIONS);
    return {
      decisions: signals.map((signal) => ({ time: signal.time, signal, block: null })),
      lastExit: this.#lastTrade && { ...this.#lastTrade.position, ...this.#lastTrade },
    };
  }

  /** Starts again from each new scorecard. Without a recent one, as in a frozen replay, the backtest just goes on. */
  #resume(time: number): SignalBacktest {
    const today = floorTo(time, DAY_MS);
    if (this.#backtest && this.#resumedAt === today) return this.#backtest;
    const stored = this.#journal.store(ScorecardStore).get(this.#setup);
    const scorecard = stored && stored.until >= today - DAY_MS ? stored : null;
    if (this.#backtest && (!scorecard || scorecard.until === this.#resumedAt)) return this.#backtest;

    this.#resumedAt = scorecard?.until ?? today - DAY_MS;
    this.#playedUntil = this.#resumedAt;
    this.#backtest = scoringBacktest(this.#journal, this.#setup, this.#resumedAt, scorecard?.backtest);
    return this.#backtest;
  }

  #signals(from: number, to: number) {
    return this.#journal.store(EvidenceStore).signals(this.#setup, from, to);
  }
}
