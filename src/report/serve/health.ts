import { MINUTE_MS } from '../../lib/time.ts';

/** When the last guard round and the last cycle finished; null before the first. */
export interface Pulse {
  startedAt: number;
  guardAt: number | null;
  cycleAt: number | null;
}

export type Stall = 'guard' | 'cycle';

/** Room for a round whose every request to the venue times out. */
const GUARD_PATIENCE_MS = 2 * MINUTE_MS;
/** Room, after a candle's close, for a late candle and a model call with its retries. */
const CYCLE_PATIENCE_MS = 10 * MINUTE_MS;

export function stallOf({ startedAt, guardAt, cycleAt }: Pulse, timeframeMs: number, now: number): Stall | null {
  if (now - (guardAt ?? startedAt) > GUARD_PATIENCE_MS) return 'guard';
  return now - (cycleAt ?? startedAt) > timeframeMs + CYCLE_PATIENCE_MS ? 'cycle' : null;
}
