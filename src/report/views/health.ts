import { floorTo, MINUTE_MS } from '../../lib/time.ts';
import type { JobTimes } from '../../loop/health.ts';

/** The job that has stalled, or `start` while the daemon waits for the venue before it starts any. */
export type Stall = 'start' | 'guard' | 'cycle';

/** Room for a round whose every request to the venue times out. */
export const GUARD_PATIENCE_MS = 2 * MINUTE_MS;
/** Room, after a candle's close, for a late candle and a model call with its retries. */
const CYCLE_PATIENCE_MS = 10 * MINUTE_MS;

export function stallOf(times: JobTimes | null, timeframeMs: number, now: number): Stall | null {
  if (!times) return 'start';
  const { startedAt, guardAt, cycleAt } = times;
  if (now - (guardAt ?? startedAt) > GUARD_PATIENCE_MS) return 'guard';
  // A cycle is owed at the start, and then at each candle's close.
  const owedSince = cycleAt === null ? startedAt : floorTo(cycleAt, timeframeMs) + timeframeMs;
  return now - owedSince > CYCLE_PATIENCE_MS ? 'cycle' : null;
}
