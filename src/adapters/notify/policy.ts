import type { LoopEvent } from '../../domain/events.ts';
import type { Fold } from '../../journal/outbox.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import { isUrgent } from '../../messages/urgency.ts';

const QUIET_MS = 30 * MINUTE_MS;
const URGENT_QUIET_MS = 5 * MINUTE_MS;

/** A hold is no news. If it stands in for a failed answer, a trouble or the daily summary tells of that. */
export const isWorthSending = (event: LoopEvent): boolean =>
  event.type !== 'decision' || event.decision.signal.action !== 'hold';

/** What can recur without anything new having happened: a flapping service, a restart loop, a signal blocked again. */
export function foldOf(event: LoopEvent): Fold | undefined {
  switch (event.type) {
    case 'trouble': {
      const quietMs = isUrgent({ ...event, on: true }) ? URGENT_QUIET_MS : QUIET_MS;
      return { topic: event.trouble, variant: event.on ? 'on' : 'off', quietMs };
    }
    case 'started':
    case 'stopped':
      return { topic: 'daemon', variant: event.type, quietMs: MINUTE_MS };
    case 'decision': {
      const { block, signal } = event.decision;
      return block ? { topic: `blocked ${signal.action}`, variant: block.rule, quietMs: QUIET_MS } : undefined;
    }
    default:
      return undefined;
  }
}
