import type { Alert, LoopEvent } from '../domain/events.ts';

/** The alerts that a person must act on. The others usually end by themselves. */
const NEEDS_A_PERSON: readonly Alert[] = [
  'venue_config',
  'foreign_activity',
  'books_disagree',
  'stop_failed',
  'stray_stop',
  'exit_blocked',
  'second_daemon',
  'unsafe_shutdown',
  'stalled',
  'journal',
];

export function isUrgent(event: LoopEvent): boolean {
  if (event.type === 'close')
    return event.trade.exitReason === 'liquidation' || event.trade.exitReason === 'unprotected';
  if (event.type === 'pending') return event.role === 'exit';
  return event.type === 'trouble' && event.on && NEEDS_A_PERSON.includes(event.trouble);
}
