import type { Review } from '../domain/review.ts';
import { ALL, Store } from './store.ts';

export interface StoredReview extends Review {
  tradeId: number;
  createdAt: number;
  analyst: string;
  costUsd: number;
}

export interface QueuedReview {
  tradeId: number;
  dueAt: number;
  tries: number;
}

type ReviewRow = Omit<StoredReview, 'tags'> & { tags: string };

const SELECT = `SELECT trade_id AS tradeId, created_at AS createdAt, analyst, outcome, mistake_type, lesson, tags,
  cost_usd AS costUsd FROM reviews`;

const reviewOf = (row: ReviewRow): StoredReview => ({ ...row, tags: JSON.parse(row.tags) });

/** Reviews, and the queue of trades that wait for one. */
export class ReviewStore extends Store {
  enqueue({ tradeId, dueAt, tries }: QueuedReview): void {
    this.sql('INSERT OR REPLACE INTO review_queue VALUES (?, ?, ?)').run(tradeId, dueAt, tries);
  }

  /** The queued review that is due first. */
  next(): QueuedReview | null {
    const select =
      'SELECT trade_id AS tradeId, due_at AS dueAt, tries FROM review_queue ORDER BY due_at, trade_id LIMIT 1';
    return this.sql<QueuedReview>(select).get() ?? null;
  }

  waiting(): number {
    return this.sql<number>('SELECT count(*) FROM review_queue').pluck().get() ?? 0;
  }

  /** Also takes the trade off the queue, so call it inside a transaction. */
  add(review: StoredReview): void {
    this.sql(
      'INSERT INTO reviews VALUES (@tradeId, @createdAt, @analyst, @outcome, @mistake_type, @lesson, @tags, @costUsd)',
    ).run({ ...review, tags: JSON.stringify(review.tags) });
    this.sql('DELETE FROM review_queue WHERE trade_id = ?').run(review.tradeId);
  }

  of(tradeId: number): StoredReview | null {
    const row = this.sql<ReviewRow>(`${SELECT} WHERE trade_id = ?`).get(tradeId);
    return row ? reviewOf(row) : null;
  }

  /** Those of the newest `limit` reviewed trades, oldest first. */
  list(limit = ALL): StoredReview[] {
    return this.sql<ReviewRow>(`${SELECT} ORDER BY trade_id DESC LIMIT ?`).all(limit).reverse().map(reviewOf);
  }

  count(): number {
    return this.sql<number>('SELECT count(*) FROM reviews').pluck().get() ?? 0;
  }
}
