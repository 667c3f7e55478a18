// Puts the bot's condition into words: one label for the header and the title, and the alerts under it.
import type { Alert } from '../../domain/events.ts';
import { sendsOrders } from '../../domain/modes.ts';
import { EXIT_REASONS } from '../../domain/trade.ts';
import { formatNumber } from '../../lib/format.ts';
import { iso } from '../../lib/time.ts';
import { ALERT_TEXTS } from '../views/alerts.ts';
import type { Stall } from '../views/health.ts';
import type { Status } from '../views/status.ts';
import { clockTime, type Tone } from './widgets.ts';

/** Why a served page has no current answer from its daemon. */
export type Contact = 'silent' | 'signed_out' | 'waking';

/** The last that the page heard of the bot. */
export interface Sighting {
  status: Status;
  /** When the status was taken, on the daemon's clock. */
  now: number;
  stall: Stall | null;
  contact: Contact | null;
}

export interface PageAlert {
  text: string;
  /** The underlying error, which is shown only on request. */
  detail?: string;
}

const CONTACT_LABELS: Record<Contact, string> = {
  silent: 'no answer',
  signed_out: 'sign in again',
  waking: 'updating',
};

/** True if the figures on the page may no longer be the account's. */
export const isOutdated = ({ status, stall, contact }: Sighting): boolean =>
  contact !== null || status.stale || stall === 'start' || stall === 'guard';

/** Names the worst thing that is true. Only a bot with nothing wrong is green. */
export function labelOf(sighting: Sighting): [label: string, tone: Tone] {
  const { status, stall, contact } = sighting;
  if (contact) return [CONTACT_LABELS[contact], contact === 'waking' ? 'plain' : 'bad'];
  if (stall) return [stall === 'start' ? 'waiting for the venue' : 'stalled', 'bad'];
  if (status.state === 'halted') return ['halted', 'bad'];
  if (status.stale) return ['out of date', 'bad'];
  if (lacksStop(status)) return ['no stop', 'bad'];
  if (status.closing) return ['closing', 'warn'];
  if (status.state === 'cannot_decide') return ['cannot decide', 'bad'];
  if (status.state === 'reducing') return [status.paused ? 'paused' : 'exits only', 'warn'];
  return Object.keys(status.troubles).length > 0 ? ['needs attention', 'warn'] : ['active', 'good'];
}

const lacksStop = ({ mode, position }: Status) => sendsOrders(mode) && position !== null && !position.stop_resting;

export function alertsOf(sighting: Sighting): PageAlert[] {
  const { status, now, stall } = sighting;
  const { troubles, closing, cannot_decide_since, next_decision_at } = status;
  const outage = outageOf(sighting);
  const alerts: PageAlert[] = [];
  // A lost venue raises several alerts in turn, and the one about the outage says all that they do.
  const covered: Alert[] = outage ? ['market_data', 'venue'] : [];

  if (outage) alerts.push({ text: `${outage} ${protectionOf(sighting)}` });
  else if (lacksStop(status)) alerts.push({ text: 'No stop is resting on the venue. Check the position there now.' });
  if (stall === 'cycle') alerts.push({ text: 'Cycles have stalled: candles are not being decided.' });
  if (closing) {
    const asked = closing === 'flatten' || closing === 'close';
    const what = asked ? `A ${closing} was asked for` : `An exit is due because of ${EXIT_REASONS[closing]}`;
    alerts.push({ text: `${what}, and it has not been confirmed yet. The position may still be open.` });
  }
  if (status.state === 'cannot_decide') {
    const cause = status.blocked_by.includes('budget') ? 'budget' : 'model';
    const since = cannot_decide_since ? ` since ${clockTime(cannot_decide_since, now)}` : '';
    const retry = next_decision_at ? ` It tries again at ${clockTime(next_decision_at, now)}.` : '';
    alerts.push({ text: `The bot cannot decide${since}. ${ALERT_TEXTS[cause]}${retry}`, detail: troubles[cause] });
    covered.push(cause);
  }
  for (const [alert, detail] of Object.entries(troubles) as [Alert, string][]) {
    if (!covered.includes(alert)) alerts.push({ text: ALERT_TEXTS[alert], detail });
  }
  return alerts;
}

function outageOf({ status, now, stall, contact }: Sighting): string | null {
  const { venue, as_of, stale, last_guard_at } = status;
  const answeredAt = clockTime(iso(now), now);
  if (contact === 'waking') return null;
  if (contact === 'signed_out')
    return `The page's token has changed, so sign in again. These figures are from ${answeredAt}.`;
  if (contact === 'silent') return `The daemon has not answered since ${answeredAt}, and these figures are from then.`;
  const figures = as_of ? `These figures are from ${clockTime(as_of, now)}.` : 'It has seen no price yet.';
  if (stall === 'start') return `The daemon is waiting for ${venue} to answer before it starts. ${figures}`;
  if (stall === 'guard') {
    const since = last_guard_at ? ` since ${clockTime(last_guard_at, now)}` : '';
    return `The guard has stalled, and has not moved or checked a stop${since}.`;
  }
  if (!stale) return null;
  if ('journal' in status.troubles) return `The journal cannot be written, so this page has stopped. ${figures}`;
  if (!as_of) return `No price has come from ${venue} yet.`;
  return `Nothing usable has come from ${venue} since ${clockTime(as_of, now)}, and these figures are from then.`;
}

function protectionOf({ status: { mode, position }, now }: Sighting): string {
  if (!position) return 'No position was open.';
  const stop = formatNumber(position.stop_price);
  if (!sendsOrders(mode)) return `The paper stop at ${stop} is checked against any prices that the daemon has missed.`;
  if (!position.stop_confirmed_at) return 'No stop is confirmed on the venue. Check the position there now.';
  const confirmed = clockTime(position.stop_confirmed_at, now);
  return `A stop at ${stop} was resting on the venue at ${confirmed}. It needs no daemon, and may have closed the position since.`;
}
