import type { StateKey } from '../journal/state.ts';
import type { Trouble } from './events.ts';

/** What the daemon last knew of its own health, for readers in other processes. */
export interface Pulse {
  guardAt: number;
  troubles: Partial<Record<Trouble, string>>;
}

export const PULSE: StateKey<Pulse> = 'pulse';

/** When the last guard round and the last cycle finished; null before the first. */
export interface JobTimes {
  startedAt: number;
  guardAt: number | null;
  cycleAt: number | null;
}
