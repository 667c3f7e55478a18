import { gainPct } from '../execute/position.ts';
import type { ClosedTrade } from '../execute/trade.ts';
import type { QueuedReview } from '../journal/reviews.ts';
import { DAY_MS, MINUTE_MS } from '../lib/time.ts';
import type { Parts } from '../loop/parts.ts';
import { outcomeOf, type ReviewInput } from './review.ts';

/** An unusable answer is paid for, so it is retried ever more slowly. An outage costs nothing to retry. */
const LONGEST_WAIT_MS = { invalid: DAY_MS, unavailable: 30 * MINUTE_MS, budget: 30 * MINUTE_MS };

/** Works through the journal's queue of closed trades. A review can be delayed, but not lost. */
export class Reviewer {
  /** When the queue next needs a look. */
  dueAt = 0;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `eager` tries a review that is waiting out a failure, too. It stops at the first failure. */
  async run(eager = false): Promise<void> {
    const { journal, clock } = this.#parts;
    for (let left = journal.reviews.waiting(); left > 0; left--) {
      const queued = journal.reviews.next();
      if (!queued || (queued.dueAt > clock.now() && !eager) || !(await this.#review(queued))) break;
    }
    this.dueAt = journal.reviews.next()?.dueAt ?? Number.POSITIVE_INFINITY;
  }

  async #review({ tradeId, tries }: QueuedReview): Promise<boolean> {
    const { journal, clock, analyst, learner, emit } = this.#parts;
    const input = this.#inputFor(journal.trades.get(tradeId) as ClosedTrade);
    const answer = await analyst.review(input);
    if (!answer.ok) {
      const waitMs = Math.min(MINUTE_MS * 2 ** tries, LONGEST_WAIT_MS[answer.failure]);
      journal.reviews.enqueue({ tradeId, dueAt: clock.now() + waitMs, tries: tries + 1 });
      return false;
    }

    const review = { ...answer.value, outcome: outcomeOf(input.trade.netPnl) };
    journal.transaction(() => {
      journal.reviews.add({
        ...review,
        tradeId,
        createdAt: clock.now(),
        analyst: analyst.name,
        costUsd: answer.costUsd,
      });
      learner.reviewed();
      emit({ type: 'review', trade: input.trade, review, analyst: analyst.name });
    });
    return true;
  }

  #inputFor(trade: ClosedTrade): ReviewInput {
    const { orders, decisions } = this.#parts.journal;
    const entries = orders
      .ofTrade(trade.id)
      .flatMap(
        ({ role, decisionTime }) => (role === 'entry' && decisionTime !== null && decisions.at(decisionTime)) || [],
      );
    return { trade, entries, bestPct: gainPct(trade, trade.bestPrice), worstPct: gainPct(trade, trade.worstPrice) };
  }
}
