import { DAY_MS } from '../lib/time.ts';
import { Store } from './store.ts';

/** Marks a message that may repeat. A trade's messages have none, and are never folded. */
export interface Fold {
  /** Messages on one topic arrive in order, so that the last one tells the present state. */
  topic: string;
  variant: string;
  /** After a message is sent, its repeats gather for this long and then go as one. */
  quietMs: number;
}

export interface Notice {
  event: string;
  happenedAt: number;
  text: string;
  fold?: Fold;
}

export interface Waiting extends Omit<Notice, 'fold'> {
  id: number;
  /** How many repeats it stands for, itself included. */
  times: number;
  refusals: number;
}

export const MAX_WAITING = 2000;
const KEEP_WAITING_MS = 30 * DAY_MS;
const KEEP_DONE_MS = DAY_MS;

/** Notifications that wait for their channel. */
export class Outbox extends Store {
  add(channels: { name: string }[], notice: Notice): void {
    const addToAll = this.db.transaction(() => {
      for (const { name } of channels) {
        this.#insert(name, notice);
        this.#bound(name);
      }
    });
    addToAll.immediate();
  }

  /** The oldest message that is not being held back. */
  next(channel: string, now: number): Waiting | undefined {
    return this.sql<Waiting>(
      `SELECT id, event, happened_at AS happenedAt, text, times, refusals FROM outbox
       WHERE channel = ? AND done_at IS NULL AND due_at <= ? ORDER BY id LIMIT 1`,
    ).get(channel, now);
  }

  finish(id: number, now: number): void {
    this.sql('UPDATE outbox SET done_at = ? WHERE id = ?').run(now, id);
  }

  /** Lets later messages pass one that was refused. One with a topic is given up, as it would come back out of date. */
  setAside(id: number, now: number, until: number): void {
    this.sql(
      'UPDATE outbox SET refusals = refusals + 1, due_at = ?, done_at = iif(topic IS NULL, NULL, ?) WHERE id = ?',
    ).run(until, now, id);
  }

  prune(now: number): void {
    this.sql('DELETE FROM outbox WHERE done_at < ? OR happened_at < ?').run(now - KEEP_DONE_MS, now - KEEP_WAITING_MS);
  }

  #insert(channel: string, { event, happenedAt, text, fold }: Notice): void {
    const { times, dueAt } = fold ? this.#fold(channel, fold, happenedAt) : { times: 1, dueAt: 0 };
    this.sql(
      `INSERT INTO outbox (channel, event, happened_at, text, topic, variant, times, due_at, refusals)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)`,
    ).run(channel, event, happenedAt, text, fold?.topic ?? null, fold?.variant ?? null, times, dueAt);
  }

  /** Takes out the waiting copy that the new message replaces, and says when the new one may go. */
  #fold(channel: string, { topic, variant, quietMs }: Fold, now: number): { times: number; dueAt: number } {
    const key = { channel, topic, variant };
    const onTopic = 'FROM outbox WHERE channel = @channel AND topic = @topic';
    const value = (source: string) => this.sql<number | null>(source).pluck().get(key) ?? 0;

    const lastSentAt = value(`SELECT max(done_at) ${onTopic} AND variant = @variant`);
    const topicDueAt = value(`SELECT max(due_at) ${onTopic} AND done_at IS NULL`);
    const replaced = value(`DELETE ${onTopic} AND variant = @variant AND done_at IS NULL RETURNING times`);
    // A send that lies in the future shows that the clock was set back, and must not hold an alert for that long.
    const quietUntil = lastSentAt > 0 && now < lastSentAt + quietMs ? Math.min(lastSentAt, now) + quietMs : 0;
    return { times: replaced + 1, dueAt: Math.max(quietUntil, topicDueAt) };
  }

  /** Deletes the oldest messages beyond the limit, and deletes a trade's messages last. */
  #bound(channel: string): void {
    const waiting = 'FROM outbox WHERE channel = ? AND done_at IS NULL';
    const excess = (this.sql<number>(`SELECT count(*) ${waiting}`).pluck().get(channel) ?? 0) - MAX_WAITING;
    if (excess <= 0) return;
    this.sql(`DELETE FROM outbox WHERE id IN (SELECT id ${waiting} ORDER BY topic IS NULL, id LIMIT ?)`).run(
      channel,
      excess,
    );
  }
}
