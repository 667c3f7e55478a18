import { expect, it } from 'vitest';
import { backoffMs, retryAfterMs } from '../../src/lib/retry.ts';
import { HOUR_MS } from '../../src/lib/time.ts';

const SERVER_NOW = Date.parse('2026-03-02T12:00:00Z');

it.each([
  ['120', 120_000],
  ['0.5', 500],
  ['0', 0],
  [7, 7000],
  ['30, 30', 30_000],
  ['Mon, 02 Mar 2026 12:01:30 GMT', 90_000],
  ['Mon, 02 Mar 2026 11:00:00 GMT', 0],
  ['-5', undefined],
  ['soon', undefined],
  ['99:99', undefined],
  ['', undefined],
  [null, undefined],
])('reads a Retry-After of %j as %j ms', (value, waitMs) => {
  expect(retryAfterMs(value, SERVER_NOW)).toBe(waitMs);
});

it("ignores a Retry-After date when the server's time is unknown", () => {
  expect(retryAfterMs('Mon, 02 Mar 2026 12:01:30 GMT')).toBeUndefined();
});

it('doubles the back-off up to its cap', () => {
  expect([0, 1, 2, 3, 5000].map((retries) => backoffMs(retries, 1000, 5000))).toEqual([1000, 2000, 4000, 5000, 5000]);
  expect(backoffMs(10, 1000)).toBe(1_024_000);
});

it('lets a server lengthen the back-off to an hour, but not shorten it', () => {
  const waits = [10, 9000, Infinity].map((askedMs) => backoffMs(1, 1000, 5000, askedMs));
  expect(waits).toEqual([2000, 9000, HOUR_MS]);
});
