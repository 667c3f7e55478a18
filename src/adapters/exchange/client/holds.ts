// Carries rate-limit holds across a restart.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Clocks } from './clocks.ts';

/** Keeps one JSON value. Either method may throw, and the holds then last only as long as the process. */
export interface HoldStore {
  load(): unknown;
  save(value: unknown): void;
}

/** The milliseconds that each hold has left, by its key. */
type Waits = Record<string, number>;

const stored = z.object({
  waits: z.record(z.string(), z.number()),
  wallTime: z.number(),
  monotonicTime: z.number(),
  bootId: z.string(),
});

/** Linux gives each boot an id. Elsewhere a reboot shows only as a monotonic clock that has gone back. */
function bootId(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  } catch {
    return '';
  }
}

export function saveWaits(store: HoldStore | undefined, clock: Clocks, waits: Waits): void {
  try {
    store?.save({ waits, wallTime: clock.now(), monotonicTime: clock.monotonic(), bootId: bootId() });
  } catch {
    // A full disk must not hide the venue's refusal.
  }
}

/** Time served is measured on the monotonic clock. Only after a reboot is the wall clock used. */
export function loadWaits(store: HoldStore | undefined, clock: Clocks): Waits {
  try {
    const saved = stored.parse(store?.load());
    const uptimeMs = clock.monotonic() - saved.monotonicTime;
    const sameBoot = uptimeMs >= 0 && saved.bootId === bootId();
    const servedMs = sameBoot ? uptimeMs : Math.max(0, clock.now() - saved.wallTime);
    return Object.fromEntries(Object.entries(saved.waits).map(([key, waitMs]) => [key, waitMs - servedMs]));
  } catch {
    return {};
  }
}
