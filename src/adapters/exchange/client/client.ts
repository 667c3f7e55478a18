import type { Exchange as Ccxt } from 'ccxt';
import type * as z from 'zod';
import { VenueError } from '../../../domain/broker.ts';
import { oneLine, truncate } from '../../../lib/text.ts';
import { MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import { type Endpoint, FIREWALL_STATUS, RateLimitHolds } from './backoff.ts';
import { type CcxtCall, type CcxtClass, createCcxt } from './ccxt.ts';
import type { Clocks } from './clocks.ts';
import { positive } from './fields.ts';
import type { HoldStore } from './holds.ts';
import { type HttpReply, roundTrip } from './http.ts';
import { isThrottled, meaningOfReply, Refusal } from './refusal.ts';
import type { Venue } from './venue.ts';

export const CLOCK_REFRESH_MS = 10 * MINUTE_MS;
/** A request refused for its timestamp is sent again only within this time, which the broker's `doubtMs` allows for. */
export const SIGN_AGAIN_WITHIN_MS = 5 * SECOND_MS;
const SIGNATURE = /signature=\S+|[\w+/]{43,}=*/gi;

export interface ClientOptions {
  clock: Clocks;
  holdStore: HoldStore | undefined;
  fetch: typeof fetch;
  baseUrl: URL | undefined;
  timeoutMs: number;
}

/**
 * The connection to one exchange. ccxt builds and signs the requests. This class sends them, obeys rate limits, checks
 * the replies and tracks the venue's clock.
 */
export class ExchangeClient<VenueCcxt extends Ccxt = Ccxt> {
  readonly clock: Clocks;
  readonly holds: RateLimitHolds;
  readonly venue: Venue;
  readonly ccxt: VenueCcxt;
  /** The fraction of the venue's shared rate limit that was used, as of the last reply that said. */
  limitUsed = 0;
  readonly #options: ClientOptions;
  /** The venue's time less the monotonic clock's, so that a step of the wall clock does not move it. */
  #epoch: number;
  /** What both clocks showed when the venue's time was last asked for. */
  #synced: { wall: number; monotonic: number } | null = null;

  constructor(venue: Venue, Base: CcxtClass<VenueCcxt>, keys: object, options: ClientOptions) {
    this.venue = venue;
    this.#options = options;
    this.clock = options.clock;
    this.#epoch = this.clock.now() - this.clock.monotonic();
    this.holds = new RateLimitHolds(options.clock, options.holdStore);
    this.ccxt = createCcxt(Base, keys, {
      venueTime: () => this.venueTime(),
      request: (call) => this.request(call),
      isUnconfirmedCandle: (row) => venue.history.isUnconfirmed?.(row) ?? false,
    }) as VenueCcxt;
  }

  venueTime(): number {
    return Math.floor(this.clock.monotonic() + this.#epoch);
  }

  /** How far the venue's clock runs ahead of the wall clock. */
  get offsetMs(): number {
    return this.venueTime() - this.clock.now();
  }

  /**
   * Asks for the venue's time if the last answer is older than `maxAgeMs`. It throws only if there has never been an
   * answer.
   */
  async syncClock(maxAgeMs = CLOCK_REFRESH_MS): Promise<void> {
    if (this.#synced === null) return this.measureOffset();
    const ageMs = this.clock.monotonic() - this.#synced.monotonic;
    // The monotonic clock stands still during a suspend, which shows only as a jump of the wall clock.
    const jumped = Math.abs(this.clock.now() - this.#synced.wall - ageMs) > SECOND_MS;
    if (Math.abs(ageMs) < maxAgeMs && !jumped) return;
    this.#markSynced();
    await this.measureOffset().catch(() => {});
  }

  #markSynced(): void {
    this.#synced = { wall: this.clock.now(), monotonic: this.clock.monotonic() };
  }

  /** Awaits and validates a reply. A reply of the wrong shape is an error, never an empty answer. */
  read<T>(schema: z.ZodType<T>, reply: unknown): Promise<T> {
    return this.checked(schema, reply, false);
  }

  /** Like `read`, but a bad reply leaves the outcome unknown, because the request may have taken effect. */
  write<T>(schema: z.ZodType<T>, reply: unknown): Promise<T> {
    return this.checked(schema, reply, true);
  }

  private async checked<T>(schema: z.ZodType<T>, reply: unknown, writing: boolean): Promise<T> {
    try {
      return schema.parse(await reply);
    } catch (error) {
      if (error instanceof VenueError) throw error;
      const field = (error as Partial<z.ZodError>).issues?.[0]?.path.join('.');
      const message = `${this.venue.name} sent a reply of an unexpected shape${field ? ` (at ${field})` : ''}`;
      throw new Refusal('uncertain', message, writing);
    }
  }

  /**
   * The venue read its clock at some moment in the round trip, which gives a range of offsets. The current offset is
   * kept if it lies in that range. Otherwise the lowest is taken, because venues refuse timestamps from the future.
   */
  private async measureOffset({ force = false } = {}): Promise<void> {
    const askedAt = this.clock.monotonic();
    const told = await this.read(positive, this.ccxt.fetchTime());
    this.#markSynced();
    const [lowest, highest] = [told - this.clock.monotonic(), told - askedAt];
    if (force || this.#epoch < lowest || this.#epoch > highest) this.#epoch = lowest;
  }

  private async request(call: CcxtCall): Promise<unknown> {
    const startedAt = this.clock.monotonic();
    try {
      return await this.attempt(call);
    } catch (error) {
      const asksTheTime = /(^|\/)time$/.test(call[0]);
      if (!(error instanceof Refusal) || error.meaning !== 'clock' || asksTheTime) throw error;
      await this.measureOffset({ force: true });
      if (this.clock.monotonic() - startedAt > SIGN_AGAIN_WITHIN_MS) throw error;
      return this.attempt(call);
    }
  }

  private async attempt(call: CcxtCall): Promise<unknown> {
    const signed = this.ccxt.sign(...call);
    const own = new URL(signed.url);
    const url = this.#options.baseUrl ? new URL(own.pathname + own.search, this.#options.baseUrl.origin) : own;
    const init = { method: signed.method, headers: { ...this.ccxt.headers, ...signed.headers }, body: signed.body };
    const endpoint = { method: signed.method, path: url.pathname };
    const label = `${this.venue.name} ${signed.method} ${url.pathname}`;

    const waitSeconds = Math.ceil(this.holds.remainingMs(endpoint) / SECOND_MS);
    if (waitSeconds > 0) {
      throw new Refusal('rate_limit', `${label}: the venue limits our requests, for ${waitSeconds} s more`, false);
    }
    const reply = await roundTrip(this.#options.fetch, url, init, this.#options.timeoutMs).catch(
      (error: VenueError) => {
        throw new Refusal('uncertain', `${label}: ${error.message}`, endpoint.method !== 'GET');
      },
    );
    return this.bodyOf(reply, endpoint, label);
  }

  private bodyOf(reply: HttpReply, endpoint: Endpoint, label: string): unknown {
    const { status } = reply;
    this.limitUsed = this.venue.limitUsed?.(reply.headers) || this.limitUsed;
    const body: unknown = this.ccxt.parseJson(reply.text.trim());
    const apiError = this.venue.errorIn(body);
    if (status === 200 && !apiError && this.venue.isAnswer(body)) {
      this.holds.resetFailures(endpoint);
      return body;
    }

    const writing = endpoint.method !== 'GET';
    const meaning = meaningOfReply(status, apiError ? this.venue.meaningOf(apiError) : 'uncertain', writing);
    const firewalled = status === FIREWALL_STATUS && !apiError;
    if (meaning === 'rate_limit' || isThrottled(status) || firewalled || reply.headers.has('retry-after')) {
      this.holds.hold(this.venue.scopeOfLimit(status, apiError?.code), endpoint, reply, this.venueTime());
    }
    const said = apiError
      ? `error ${apiError.code}, ${this.redact(apiError.message)}`
      : `HTTP ${reply.status} with an unreadable body`;
    throw new Refusal(meaning, `${label}: ${said}`, writing);
  }

  /** Removes keys and signatures from an error message, since a venue or a proxy may quote the request. */
  private redact(text: string): string {
    const secrets = [this.ccxt.apiKey, this.ccxt.secret, this.ccxt.password].filter(Boolean);
    const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), text);
    return truncate(oneLine(hidden.replace(SIGNATURE, '…')), 240);
  }
}
