// Decides when a news source is polled again, and when it counts as down.
import { backoffMs } from '../../lib/retry.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import type { ConditionalHeaders, NewsSource, PollResult } from './source.ts';

const MAX_BACK_OFF_MS = 30 * MINUTE_MS;
/** A source with no recent answer in the cache counts as down after failing for only this long. */
const UNPROVEN_MS = 5 * MINUTE_MS;

/** The polling history of one source. It is stored in the journal, so its keys must not change. */
export interface PollState {
  askedAt: number;
  dueAt: number;
  answeredAt: number | null;
  conditions: ConditionalHeaders;
  failing: { since: number; count: number; fault: string } | null;
}

export function nextPollState(
  result: PollResult,
  { everyMs }: NewsSource,
  before: PollState | undefined,
  now: number,
): PollState {
  if (result.ok) {
    return { askedAt: now, dueAt: now + everyMs, answeredAt: now, conditions: result.conditions, failing: null };
  }
  const { since = now, count = 0 } = before?.failing ?? {};
  return {
    askedAt: now,
    dueAt: now + backoffMs(count, everyMs / 5, Math.max(everyMs, MAX_BACK_OFF_MS), result.retryAfterMs),
    answeredAt: before?.answeredAt ?? null,
    conditions: before?.conditions ?? {},
    failing: { since: Math.min(since, now), count: count + 1, fault: result.fault },
  };
}

/** A source is also due if the clock was set back, or it would go unpolled until the clock caught up. */
export const isDue = (state: PollState | undefined, now: number): boolean =>
  !state || now >= state.dueAt || now < state.askedAt;

export function isDown(
  state: PollState | undefined,
  { everyMs }: NewsSource,
  downAfterMs: number,
  now: number,
): boolean {
  if (!state?.failing) return false;
  const { answeredAt, failing } = state;
  const proven = answeredAt !== null && failing.since - answeredAt <= everyMs + downAfterMs;
  return now - failing.since >= (proven ? downAfterMs : Math.min(downAfterMs, UNPROVEN_MS));
}
