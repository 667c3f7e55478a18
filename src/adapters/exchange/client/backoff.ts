import { backoffMs, retryAfterMs } from '../../../lib/retry.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import type { Clocks } from './clocks.ts';
import { type HoldStore, loadWaits, saveWaits } from './holds.ts';
import type { HttpReply } from './http.ts';

const FIRST_WAIT_MS = 2 * SECOND_MS;
const LONGEST_GUESS_MS = MINUTE_MS;
const SHORTEST_BAN_MS = 2 * MINUTE_MS;
const LONGEST_BAN_MS = 3 * DAY_MS;
export const BANNED_STATUS = 418;
export const LIMITED_STATUS = 429;
export const FIREWALL_STATUS = 403;

export interface Endpoint {
  method: string;
  path: string;
}

/**
 * The requests that a rate limit holds back. It must match the venue's own limit, or a refused read could block an
 * exit.
 */
export type HoldScope = 'endpoint' | 'writes' | 'all';

const keyOf = (scope: HoldScope, { method, path }: Endpoint) => (scope === 'endpoint' ? `${method} ${path}` : scope);
const scopesOver = ({ method }: Endpoint): HoldScope[] =>
  method === 'GET' ? ['endpoint', 'all'] : ['endpoint', 'writes', 'all'];

/** Tracks the venue's rate limits: when each endpoint may next be called, on the monotonic clock. */
export class RateLimitHolds {
  private readonly holds = new Map<string, { until: number; failures: number }>();
  readonly #clock: Clocks;
  readonly #store: HoldStore | undefined;

  constructor(clock: Clocks, store?: HoldStore) {
    this.#clock = clock;
    this.#store = store;
    for (const [key, waitMs] of Object.entries(store ? loadWaits(store, clock) : {})) {
      this.holds.set(key, { until: clock.monotonic() + Math.min(LONGEST_BAN_MS, waitMs), failures: 0 });
    }
  }

  /** Returns the wait left for one endpoint or, if none is given, the longest wait of any. */
  remainingMs(endpoint?: Endpoint): number {
    const holds = endpoint ? this.holdsOver(endpoint) : [...this.holds.values()];
    return Math.max(0, ...holds.map(({ until }) => until - this.#clock.monotonic()));
  }

  /** Whether a hold covers any request that places an order or a stop. */
  holdsWrites(): boolean {
    return this.holds.entries().some(([key, { until }]) => !key.startsWith('GET') && until > this.#clock.monotonic());
  }

  /** Holds requests back for as long as `Retry-After` says. Without that header, each wait is double the last. */
  hold(scope: HoldScope, endpoint: Endpoint, { status, headers }: HttpReply, venueTime: number): void {
    const key = keyOf(scope, endpoint);
    const { until, failures } = this.holds.get(key) ?? { until: Number.NEGATIVE_INFINITY, failures: 0 };
    const guessMs = status === BANNED_STATUS ? SHORTEST_BAN_MS : backoffMs(failures, FIRST_WAIT_MS, LONGEST_GUESS_MS);
    const waitMs = Math.min(LONGEST_BAN_MS, retryAfterMs(headers.get('retry-after'), venueTime) || guessMs);
    const now = this.#clock.monotonic();
    this.holds.set(key, { until: Math.max(until, now + waitMs), failures: failures + 1 });
    const waits = [...this.holds].filter(([, hold]) => hold.until > now).map(([key, hold]) => [key, hold.until - now]);
    saveWaits(this.#store, this.#clock, Object.fromEntries(waits));
  }

  resetFailures(endpoint: Endpoint): void {
    for (const hold of this.holdsOver(endpoint)) hold.failures = 0;
  }

  private holdsOver(endpoint: Endpoint) {
    return scopesOver(endpoint).flatMap((scope) => this.holds.get(keyOf(scope, endpoint)) ?? []);
  }
}
