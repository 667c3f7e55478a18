import type { AlertFigures } from '../domain/events.ts';
import { formatNumber } from '../lib/format.ts';
import { minuteText } from '../lib/time.ts';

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
