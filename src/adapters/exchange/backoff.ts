import { DAY_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { Clock } from '../../loop/ports.ts';
import type { HttpReply } from './http.ts';

const FIRST_WAIT_MS = 2 * SECOND_MS;
const LONGEST_GUESS_MS = MINUTE_MS;
const SHORTEST_BAN_MS = 2 * MINUTE_MS;
const LONGEST_BAN_MS = 3 * DAY_MS;
export const BANNED_STATUS = 418;

/** When the venue may next be asked anything. */
export class BackOff {
  private until = Number.NEGATIVE_INFINITY;
  private strikes = 0;

  constructor(private readonly clock: Clock) {}

  remainingMs(): number {
    return Math.max(0, this.until - this.clock.now());
  }

  /** Waits as long as the venue says or, if it does not say, twice as long as the last time. */
  strike({ status, retryAfter }: HttpReply): void {
    const guessMs =
      status === BANNED_STATUS ? SHORTEST_BAN_MS : Math.min(LONGEST_GUESS_MS, FIRST_WAIT_MS * 2 ** this.strikes);
    const waitMs = Math.min(LONGEST_BAN_MS, this.toldMs(retryAfter ?? '') || guessMs);
    this.strikes += 1;
    this.until = Math.max(this.until, this.clock.now() + waitMs);
  }

  forgive(): void {
    this.strikes = 0;
  }

  /** `Retry-After` is in seconds, or a date. */
  private toldMs(header: string): number {
    return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * SECOND_MS : Date.parse(header) - this.clock.now());
  }
}
