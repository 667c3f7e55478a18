import { expect, it, onTestFinished, vi } from 'vitest';
import { schedule } from '../../src/app/schedule.ts';
import { HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';

function scheduled(job) {
  vi.useFakeTimers({ now: Date.UTC(2025, 0, 1) });
  const onStall = vi.fn();
  const stop = schedule([{ name: 'guard', everyMs: 5000, ...job }], { clock: Date, log: { error() {} }, onStall });
  onTestFinished(() => {
    stop();
    vi.useRealTimers();
  });
  return onStall;
}

it.each([-10 * MINUTE_MS, 72 * HOUR_MS])('keeps its pace when the clock steps by %i ms', async (stepMs) => {
  const run = vi.fn(async () => {});
  const onStall = scheduled({ run, stallMs: MINUTE_MS });
  vi.setSystemTime(Date.now() + stepMs);
  await vi.advanceTimersByTimeAsync(MINUTE_MS);
  expect(run).toHaveBeenCalledTimes(1 + 12);
  expect(onStall).not.toHaveBeenCalled();
});

it('runs a job at its offset on the clock', async () => {
  const seconds = [];
  scheduled({ everyMs: 10_000, offsetMs: 2000, run: async () => void seconds.push(new Date().getUTCSeconds()) });
  await vi.advanceTimersByTimeAsync(25_000);
  expect(seconds).toEqual([0, 2, 12, 22]);
});

it.each([
  ['hangs', () => new Promise(() => {})],
  ['always fails', () => Promise.reject(new Error('Broken.'))],
])('reports a stall when a job %s', async (_, run) => {
  const onStall = scheduled({ run, stallMs: MINUTE_MS });
  await vi.advanceTimersByTimeAsync(55_000);
  expect(onStall).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5000);
  expect(onStall).toHaveBeenCalledWith('guard');
});
