import { createHash } from 'node:crypto';
import type { ReplyStore } from '../../journal/replies.ts';
import type { ModelRequest } from './provider.ts';

/**
 * Keeps the replies that a replay paid for, so that running it again is free. An unusable reply is kept too, but
 * repeating its request in the same run uses a new key. Otherwise a refused review would be refused for ever.
 */
export class ReplyCache {
  readonly #unusableCounts = new Map<string, number>();
  readonly #store: ReplyStore;
  readonly #host: string;

  /** The host is part of each key, so that a simulator's replies are never mistaken for the model's. */
  constructor(store: ReplyStore, host: string) {
    this.#store = store;
    this.#host = host;
  }

  get(request: ModelRequest): string | null {
    return this.#store.get(this.#keyOf(request));
  }

  add(request: ModelRequest, body: string): void {
    this.#store.add(this.#keyOf(request), body);
  }

  markUnusable(request: ModelRequest): void {
    const digest = this.#digestOf(request);
    this.#unusableCounts.set(digest, (this.#unusableCounts.get(digest) ?? 0) + 1);
  }

  #keyOf(request: ModelRequest): string {
    const digest = this.#digestOf(request);
    return `${digest}/${this.#unusableCounts.get(digest) ?? 0}`;
  }

  #digestOf(request: ModelRequest): string {
    return createHash('sha256')
      .update(JSON.stringify([this.#host, request]))
      .digest('hex');
  }
}
