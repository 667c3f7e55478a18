import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { Clock } from '../../loop/ports.ts';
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

/** When each of the venue's endpoints may next be asked. */
export class BackOff {
  private readonly holds = new Map<string, { until: number; strikes: number }>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Without an endpoint, how long until every one is free. */
  remainingMs(endpoint?: Endpoint): number {
    const holds = endpoint ? this.holdsOver(endpoint) : [...this.holds.values()];
    return Math.max(0, ...holds.map(({ until }) => until - this.#clock.now()));
  }

  /** Waits as long as the venue says or, if it does not say, twice as long as the last time. */
  strike(scope: Scope, endpoint: Endpoint, { status, retryAfter }: HttpReply): void {
    const key = keyOf(scope, endpoint);
    const { until, strikes } = this.holds.get(key) ?? { until: Number.NEGATIVE_INFINITY, strikes: 0 };
    const guessMs =
      status === BANNED_STATUS ? SHORTEST_BAN_MS : Math.min(LONGEST_GUESS_MS, FIRST_WAIT_MS * 2 ** strikes);
    const waitMs = Math.min(LONGEST_BAN_MS, this.toldMs(retryAfter ?? '') || guessMs);
    this.holds.set(key, { until: Math.max(until, this.#clock.now() + waitMs), strikes: strikes + 1 });
  }

  forgive(endpoint: Endpoint): void {
    for (const hold of this.holdsOver(endpoint)) hold.strikes = 0;
  }

  private holdsOver(endpoint: Endpoint) {
    return scopesOver(endpoint).flatMap((scope) => this.holds.get(keyOf(scope, endpoint)) ?? []);
  }

  /** `Retry-After` is in seconds, or a date. */
  private toldMs(header: string): number {
    return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * SECOND_MS : Date.parse(header) - this.#clock.now());
  }
}
