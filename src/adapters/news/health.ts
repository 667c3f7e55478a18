// When to ask a source again, and when to count it as down.
import { HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import type { Conditions, Reading, Source } from './source.ts';

const MAX_BACK_OFF_MS = 30 * MINUTE_MS;
const MAX_RETRY_AFTER_MS = HOUR_MS;
/** All the patience there is for a source with no recent answer in the cache to go on. */
const UNPROVEN_MS = 5 * MINUTE_MS;

/** What is remembered of a source that has been asked. */
export interface Health {
  askedAt: number;
  dueAt: number;
  answeredAt: number | null;
  conditions: Conditions;
  failing: { since: number; count: number; fault: string } | null;
}

export function healthAfter(reading: Reading, { everyMs }: Source, before: Health | undefined, now: number): Health {
  if (reading.ok) {
    return { askedAt: now, dueAt: now + everyMs, answeredAt: now, conditions: reading.conditions, failing: null };
  }
  const { since = now, count = 0 } = before?.failing ?? {};
  const backOffMs = Math.min((everyMs / 5) * 2 ** count, Math.max(everyMs, MAX_BACK_OFF_MS));
  return {
    askedAt: now,
    dueAt: now + Math.max(backOffMs, Math.min(reading.waitMs, MAX_RETRY_AFTER_MS)),
    answeredAt: before?.answeredAt ?? null,
    conditions: before?.conditions ?? {},
    failing: { since: Math.min(since, now), count: count + 1, fault: reading.fault },
  };
}

/** A clock that was set back must not silence a source until it catches up. */
export const isDue = (health: Health | undefined, now: number): boolean =>
  !health || now >= health.dueAt || now < health.askedAt;

export function isDown(health: Health | undefined, { everyMs }: Source, downAfterMs: number, now: number): boolean {
  if (!health?.failing) return false;
  const { answeredAt, failing } = health;
  const proven = answeredAt !== null && failing.since - answeredAt <= everyMs + downAfterMs;
  return now - failing.since >= (proven ? downAfterMs : Math.min(downAfterMs, UNPROVEN_MS));
}
