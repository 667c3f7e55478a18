import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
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

/** Which requests a refusal holds back. Any wider than the venue's own limit, and a refused read could block an exit. */
export type Scope = 'endpoint' | 'writes' | 'all';

const keyOf = (scope: Scope, { method, path }: Endpoint) => (scope === 'endpoint' ? `${method} ${path}` : scope);
const scopesOver = ({ method }: Endpoint): Scope[] =>
  method === 'GET' ? ['endpoint', 'all'] : ['endpoint', 'writes', 'all'];

/** When each of the venue's endpoints may next be asked, on the monotonic clock. */
export class BackOff {
  private readonly holds = new Map<string, { until: number; strikes: number }>();
  readonly #clock: Clocks;
  readonly #store: HoldStore | undefined;

  constructor(clock: Clocks, store?: HoldStore) {
    this.#clock = clock;
    this.#store = store;
    for (const [key, waitMs] of Object.entries(store ? loadWaits(store, clock) : {})) {
      this.holds.set(key, { until: clock.monotonic() + Math.min(LONGEST_BAN_MS, waitMs), strikes: 0 });
    }
  }

  /** Without an endpoint, how long until every one is free. */
  remainingMs(endpoint?: Endpoint): number {
    const holds = endpoint ? this.holdsOver(endpoint) : [...this.holds.values()];
    return Math.max(0, ...holds.map(({ until }) => until - this.#clock.monotonic()));
  }

  /** Waits as long as the venue says or, if it does not say, twice as long as the last time. */
  strike(scope: Scope, endpoint: Endpoint, { status, retryAfter }: HttpReply, venueTime: number): void {
    const key = keyOf(scope, endpoint);
    const { until, strikes } = this.holds.get(key) ?? { until: Number.NEGATIVE_INFINITY, strikes: 0 };
    const guessMs =
      status === BANNED_STATUS ? SHORTEST_BAN_MS : Math.min(LONGEST_GUESS_MS, FIRST_WAIT_MS * 2 ** strikes);
    const waitMs = Math.min(LONGEST_BAN_MS, toldMs(retryAfter ?? '', venueTime) || guessMs);
    const now = this.#clock.monotonic();
    this.holds.set(key, { until: Math.max(until, now + waitMs), strikes: strikes + 1 });
    const waits = [...this.holds].filter(([, hold]) => hold.until > now).map(([key, hold]) => [key, hold.until - now]);
    saveWaits(this.#store, this.#clock, Object.fromEntries(waits));
  }

  forgive(endpoint: Endpoint): void {
    for (const hold of this.holdsOver(endpoint)) hold.strikes = 0;
  }

  private holdsOver(endpoint: Endpoint) {
    return scopesOver(endpoint).flatMap((scope) => this.holds.get(keyOf(scope, endpoint)) ?? []);
  }
}

/** `Retry-After` is in seconds, or is a date on the venue's clock. */
function toldMs(header: string, venueTime: number): number {
  return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * SECOND_MS : Date.parse(header) - venueTime);
}
