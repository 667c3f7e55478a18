import type { Emit } from '../domain/events.ts';
import type { Analyst, Clock, Learner } from '../domain/ports.ts';
import { gainPct } from '../domain/position.ts';
import { outcomeOf, type ReviewInput } from '../domain/review.ts';
import type { ClosedTrade } from '../domain/trade.ts';
import type { Journal } from '../journal/journal.ts';
import type { QueuedReview } from '../journal/reviews.ts';
import { backoffMs } from '../lib/retry.ts';
import { DAY_MS, MINUTE_MS } from '../lib/time.ts';

/** The back-off cap for each failure. An invalid answer costs money, while retrying an outage is free. */
const LONGEST_WAIT_MS = { invalid: DAY_MS, unavailable: 30 * MINUTE_MS, budget: 30 * MINUTE_MS };

interface ReviewerParts {
  journal: Journal;
  clock: Clock;
  analyst: Analyst;
  learner: Learner;
  emit: Emit;
}

/** Has the analyst review each closed trade in the journal's queue. A failed review is retried, never lost. */
export class Reviewer {
  /** The time at which the next queued review is due. */
  dueAt = 0;
  readonly #parts: ReviewerParts;

  constructor(parts: ReviewerParts) {
    this.#parts = parts;
  }

  /** Runs the due reviews until one fails. With `eager`, it also runs those that are backing off after a failure. */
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
      const waitMs = backoffMs(tries, MINUTE_MS, LONGEST_WAIT_MS[answer.failure]);
      journal.reviews.enqueue({ tradeId, dueAt: clock.now() + waitMs, tries: tries + 1 });
      return false;
    }

    const review = { ...answer.value, outcome: outcomeOf(input.trade.netPnl) };
    journal.transaction(() => {
      const { costUsd } = answer;
      journal.reviews.add({ ...review, tradeId, createdAt: clock.now(), analyst: analyst.name, costUsd });
      learner.reviewed();
      emit({ type: 'review', trade: input.trade, review, analyst: analyst.name });
    });
    return true;
  }

  #inputFor(trade: ClosedTrade): ReviewInput {
    const { orders, decisions } = this.#parts.journal;
    const entryOrders = orders.ofTrade(trade.id).filter(({ role }) => role === 'entry');
    const entries = entryOrders.flatMap(({ decisionTime: time }) => (time !== null && decisions.at(time)) || []);
    return { trade, entries, bestPct: gainPct(trade, trade.bestPrice), worstPct: gainPct(trade, trade.worstPrice) };
  }
}
