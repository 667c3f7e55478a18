import type { Series } from '../domain/candles.ts';
import type { Blocker } from '../domain/decision.ts';
import { isHole } from '../domain/fills.ts';
import type { StateKey } from '../journal/state.ts';
import { iso } from '../lib/time.ts';

/** What a replay counted on its way. A lean journal keeps too few decisions to count these afterwards. */
export interface Tally {
  candles: number;
  decisions: number;
  /** Short stretches without candles, which are taken for a closed market. */
  gaps: number;
  /** Stretches without candles that are too long for that. */
  holes: { from: string; to: string }[];
  blocked: Partial<Record<Blocker, number>>;
  /** Candles on which the analyst was asked with no headline to show. */
  without_news: number;
  /** If the model's budget ended the run, how many candles it left undecided; otherwise null. */
  left_by_budget: number | null;
}

/** A replay's journal keeps its tally, and what the readers said about its files, for the list of caveats. */
export const REPLAY_RECORD: StateKey<Tally & { fileNotes: readonly string[] }> = 'replay';

/** The gaps and holes among the first `length` candles. Shorter pauses than `timeframeMs` hide no decision. */
export function gapsIn({ time, stepMs }: Series, length: number, timeframeMs: number): Pick<Tally, 'gaps' | 'holes'> {
  const found: Pick<Tally, 'gaps' | 'holes'> = { gaps: 0, holes: [] };
  for (let index = 1; index < length; index++) {
    const before = time[index - 1] as number;
    const after = time[index] as number;
    if (isHole(before + stepMs, after)) found.holes.push({ from: iso(before + stepMs), to: iso(after) });
    else if (after - before > timeframeMs + stepMs / 2) found.gaps++;
  }
  return found;
}
