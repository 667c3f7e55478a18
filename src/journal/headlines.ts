import { createHash } from 'node:crypto';
import { canonicalUrl, type Headline, MAX_HEADLINE_AGE_MS } from '../domain/news.ts';
import { Store } from './store.ts';

/** A headline as a source gave it. */
export interface FetchedHeadline extends Omit<Headline, 'time'> {
  publishedAt: number | null;
}

/** `time` is when it was published, or its first sight if it is undated or dated later than that. */
export interface SeenHeadline extends Headline {
  id: number;
  seenAt: number;
}

/** Old news in a feed that is read for the first time was never shown, so it is not replayed either. */
const FRESH_WHEN_SEEN = `coalesce(published_at, seen_at) > seen_at - ${MAX_HEADLINE_AGE_MS}`;

/** Stores each fetched headline with the time when it was first seen, so that a replay shows only what was known. */
export class HeadlineStore extends Store {
  /** An item that is already stored keeps its first sight. */
  add(items: readonly FetchedHeadline[], seenAt: number): void {
    const insert = this.sql(
      `INSERT INTO headlines (seen_at, published_at, title, source, url, identity) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO NOTHING`,
    );
    for (const { publishedAt, title, source, url } of items) {
      const identity = createHash('sha256')
        .update(`${canonicalUrl(url)} ${title}`)
        .digest()
        .subarray(0, 16);
      insert.run(seenAt, publishedAt, title, source, url, identity);
    }
  }

  /** The last `limit` that were first seen after `from` and no later than `to`, in the order of sight. */
  seenBetween(from: number, to: number, limit: number): SeenHeadline[] {
    const select = `SELECT id, seen_at AS seenAt, min(coalesce(published_at, seen_at), seen_at) AS time, title, source, url
      FROM headlines WHERE seen_at > ? AND seen_at <= ? AND ${FRESH_WHEN_SEEN} ORDER BY seen_at DESC, id DESC LIMIT ?`;
    return this.sql<SeenHeadline>(select).all(from, to, limit).reverse();
  }

  /** Timed by first sight, which a publisher cannot backdate. Oldest first. */
  asSeen(): Headline[] {
    const select = `SELECT seen_at AS time, title, source, url FROM headlines WHERE ${FRESH_WHEN_SEEN}
      ORDER BY seen_at, id`;
    return this.sql<Headline>(select).all();
  }
}
