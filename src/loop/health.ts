import type { Alert } from '../domain/events.ts';
import type { StateKey } from '../journal/state.ts';

/** What the daemon last knew of its own health, for readers in other processes. */
export interface DaemonHealth {
  guardAt: number;
  troubles: Partial<Record<Alert, string>>;
}

export const DAEMON_HEALTH: StateKey<DaemonHealth> = 'pulse';

/** When the last guard round and the last cycle finished; null before the first. */
export interface JobTimes {
  startedAt: number;
  guardAt: number | null;
  cycleAt: number | null;
}
