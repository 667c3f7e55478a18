// Which events become notifications, and which are merged when they repeat.
import type { LoopEvent } from '../../domain/events.ts';
import type { Fold } from '../../journal/outbox.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import { isUrgent } from '../../messages/urgency.ts';

const QUIET_MS = 30 * MINUTE_MS;
const URGENT_QUIET_MS = 5 * MINUTE_MS;

/** Holds are not sent. If a hold replaces a failed answer, an alert or the daily summary reports the failure. */
export const isWorthSending = (event: LoopEvent): boolean =>
  event.type !== 'decision' || event.decision.signal.action !== 'hold';

/** Says how an event's repeats are merged: those of a flapping service, a restart loop or a signal blocked again. */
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
