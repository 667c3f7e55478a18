import { createHash } from 'node:crypto';
import type { ReplyStore } from '../../journal/replies.ts';
import type { Request } from './request.ts';

/**
 * Lets a replay be run again for nothing. An unusable reply is kept too, since it was paid for; but asking the same
 * thing after one is a new request, or a refused review would be refused for ever.
 */
export class Reruns {
  readonly #unusable = new Map<string, number>();
  readonly #store: ReplyStore;
  readonly #host: string;

  /** The host is part of each key, so that a simulator's replies are never passed off as the model's. */
  constructor(store: ReplyStore, host: string) {
    this.#store = store;
    this.#host = host;
  }

  find(request: Request): string | null {
    return this.#store.get(this.#keyOf(request));
  }

  keep(request: Request, reply: string): void {
    this.#store.add(this.#keyOf(request), reply);
  }

  provedUnusable(request: Request): void {
    const digest = this.#digestOf(request);
    this.#unusable.set(digest, (this.#unusable.get(digest) ?? 0) + 1);
  }

  #keyOf(request: Request): string {
    const digest = this.#digestOf(request);
    return `${digest}/${this.#unusable.get(digest) ?? 0}`;
  }

  #digestOf(request: Request): string {
    return createHash('sha256')
      .update(JSON.stringify([this.#host, request]))
      .digest('hex');
  }
}
