// Which events become notifications, and which are merged when they repeat.
import type { MessageKind } from '../../config/notify.ts';
import { isInDoubt, type LoopEvent } from '../../domain/events.ts';
import type { Fold } from '../../journal/outbox.ts';
import { MINUTE_MS } from '../../lib/time.ts';
import { isUrgent } from '../../messages/urgency.ts';

const QUIET_MS = 30 * MINUTE_MS;
const URGENT_QUIET_MS = 5 * MINUTE_MS;

export function isSent(event: LoopEvent, muted: readonly MessageKind[]): boolean {
  const kind = kindOf(event);
  return kind !== null && (!muted.includes(kind) || needsAPerson(event));
}

/** Returns null for an event that is only logged, such as one that repeats what an action's own message says. */
function kindOf(event: LoopEvent): MessageKind | null {
  switch (event.type) {
    case 'decision': {
      const { decision } = event;
      // If a hold replaces a failed answer, an alert or the daily summary reports the failure.
      if (decision.signal.action === 'hold') return null;
      return decision.executed || isInDoubt(event) ? null : 'blocked';
    }
    case 'fill':
    case 'review':
    case 'challenger':
      return null;
    case 'size':
    case 'promotion':
      return 'playbook';
    case 'pending':
      return event.role;
    case 'unfilled':
      return 'entry';
    case 'reduce':
    case 'close':
      return 'exit';
    case 'control':
      return event.command === 'close' ? null : 'control';
    case 'started':
    case 'stopped':
      return 'daemon';
    case 'trouble':
      return 'outage';
    default:
      return event.type;
  }
}

/** True for what is urgent, for its end, and for a breaker that only a person can lift. None of these can be muted. */
function needsAPerson(event: LoopEvent): boolean {
  if (event.type === 'breaker') return event.breaker === 'drawdown';
  if (event.type === 'trouble') return isUrgent({ ...event, on: true });
  return isUrgent(event) || (event.type === 'close' && event.follow === 'pending');
}

/** Says how an event's repeats are merged: those of a flapping service, a restart loop or a signal blocked again. */
export function foldOf(event: LoopEvent): Fold | undefined {
  switch (event.type) {
    case 'trouble': {
      const quietMs = isUrgent({ ...event, on: true }) ? URGENT_QUIET_MS : QUIET_MS;
      return { topic: event.trouble, variant: event.on ? 'on' : 'off', quietMs };
    }
    case 'stop':
      // While a channel is down, only the newest level is worth sending. New exit rules must not be folded away.
      return event.change === 'moved' ? { topic: 'stop', variant: `${event.terms.tradeId}`, quietMs: 0 } : undefined;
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
