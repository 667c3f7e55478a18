// The spellings of a calendar day and of a time zone. `Date.parse` is no use here: it guesses, and reads local time.
import { MINUTE_MS } from '../../lib/time.ts';

/** Under `unknown`, a date that needs an order is not read. */
export type DayOrder = 'day-first' | 'month-first' | 'unknown';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+/i;
const YEAR_LAST = /^(\d\d?)(?:[/.](\d\d?)[/.](\d\d|\d{4})|-(\d\d?)-(\d{4}))$/;
const SPELLINGS = [
  /^(?<year>\d{4})[-/.年](?<month>\d\d?|[a-z]{3,9})[-/.月](?<day>\d\d?)日?$/i,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d\d|\d{4})$/i,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d\d|\d{4})$/i,
];

/** Midnight UTC of the day, or NaN. */
export function dayOf(text: string, order: DayOrder): number {
  const date = text.replace(WEEKDAY, '');
  for (const spelling of SPELLINGS) {
    const { year, month, day } = spelling.exec(date)?.groups ?? {};
    if (year && month && day) return midnight(year, month, day);
  }
  const [first, second, year] = (YEAR_LAST.exec(date) ?? []).slice(1).filter(Boolean);
  if (!first || !second || !year) return Number.NaN;
  if (order === 'unknown' && Number(first) !== Number(second)) return Number.NaN;
  return order === 'day-first' ? midnight(year, second, first) : midnight(year, first, second);
}

function midnight(yearText: string, monthText: string, dayText: string): number {
  const century = yearText.length > 2 ? 0 : Number(yearText) < 69 ? 2000 : 1900;
  const year = century + Number(yearText);
  const month = /^\d/.test(monthText)
    ? Number(monthText) - 1
    : MONTHS.findIndex((name) => name.startsWith(monthText.toLowerCase()));
  const time = Date.UTC(year, month, Number(dayText));
  // Date.UTC rolls 30 February over into March.
  const real = year >= 1900 && year < 2200 && new Date(time).getUTCMonth() === month;
  return real ? time : Number.NaN;
}

/** Only names with one meaning: CST, IST and BST each have several. */
const ZONE_HOURS = new Map(Object.entries({ EST: -5, EDT: -4, PST: -8, PDT: -7, CET: 1, CEST: 2, JST: 9, HKT: 8 }));

/** How far a zone is ahead of UTC, or NaN. No zone at all is UTC. */
export function zoneOffsetMs(text: string): number {
  const hours = ZONE_HOURS.get(text.toUpperCase());
  if (hours !== undefined) return hours * 60 * MINUTE_MS;
  const match = /^(?:Z|UTC?|GMT)? ?(?:([-+])(1[0-4]|0?\d)(?::?([0-5]\d))?(?: UTC| \([\w ]+\))?)?$/i.exec(text);
  if (!match) return Number.NaN;
  const [, sign, hour = 0, minute = 0] = match;
  return (sign === '-' ? -1 : 1) * (Number(hour) * 60 + Number(minute)) * MINUTE_MS;
}
