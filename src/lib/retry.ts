// How long to wait before a failed request or job is tried again.
import { HOUR_MS, SECOND_MS } from './time.ts';

/** Reads `Retry-After`, which holds seconds or a date on the server's clock. Returns undefined if it is unreadable. */
export function retryAfterMs(value: unknown, serverNow = Number.NaN): number | undefined {
  const text = String(value ?? '');
  const waitMs = /\d\d:\d\d/.test(text) ? Math.max(0, Date.parse(text) - serverNow) : parseFloat(text) * SECOND_MS;
  return waitMs >= 0 ? waitMs : undefined;
}

/** Doubles `firstMs` for each earlier retry, up to `maxMs`. A server's longer `askedMs` is obeyed for up to an hour. */
export const backoffMs = (retries: number, firstMs: number, maxMs = Infinity, askedMs = 0): number =>
  Math.max(Math.min(firstMs * 2 ** retries, maxMs), Math.min(askedMs, HOUR_MS));
