import type { AlertFigures } from '../domain/events.ts';
import { formatNumber } from '../lib/format.ts';
import { minuteText } from '../lib/time.ts';
import type { Leftover } from '../loop/flatten.ts';

/** Puts an alert's figures into words. Like the details that a venue gives, they are English in every language. */
export function alertDetail(figures: AlertFigures): string {
  switch (figures.kind) {
    case 'sizes':
      return `The venue shows ${formatNumber(figures.venueSize)}; ${formatNumber(figures.unexplained)} of that has no fill.`;
    case 'stray_stops':
      return `Cancel ${figures.stops.map(({ side, price, venueId }) => `the ${side} stop at ${formatNumber(price)} (${venueId})`).join(', ')}.`;
    case 'foreign':
      return `Size ${formatNumber(figures.size)}, open orders ${figures.orders}.`;
    case 'rival_order':
      return `It sent the order ${figures.clientId}.`;
    case 'clock_behind':
      return `The clock is behind the last decision, and nothing is decided until ${minuteText(figures.decidedAt)} UTC.`;
  }
}

/** Says what a `flatten` left on the venue, and what the person should do about it. */
export function leftoverText(left: Leftover, coin: string): string {
  const held = (size: number) => `${size > 0 ? 'long' : 'short'} of ${formatNumber(Math.abs(size))} ${coin}`;
  switch (left.kind) {
    case 'entry_in_doubt':
      return 'The outcome of an entry is still unknown, so the account may not stay flat. Check it on the venue.';
    case 'other_margin_mode':
      return "A position in another margin mode is still open. It is not this bot's, so it was left alone.";
    case 'own':
      return `The ${held(left.size)} is still open. ${left.obstacle ?? 'Check it on the venue.'}`;
    case 'foreign':
      return `A ${held(left.size)} is still open. It is not known to be this bot's, so it was left alone. Close it on the venue.`;
    case 'unconfirmed':
      return `The venue did not confirm that the position is closed. Check it there now. ${left.error}`;
  }
}
