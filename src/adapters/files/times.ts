// Parses dates and times. `Date.parse` cannot do this job, because it guesses at ambiguous dates and assumes local
// time.
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import { numberOf } from './numbers.ts';
import { isDigitAt } from './text.ts';
import { offsetOf, type ToUtc } from './zones.ts';

export type DayOrder = 'day-first' | 'month-first';

interface TimeOfDay {
  text: string;
  clockMs: number;
  offsetMs?: number;
  next?: TimeOfDay;
}

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const AROUND_DATE = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+|(?:T|_|,?\s+(?:at )?)$/gi;
const DATES = [
  /^(?<year>\d{4})[-/.年](?<month>\d\d?|[a-z]{3,9})[-/.月](?<day>\d\d?)日?$/i,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?<month>[a-z]{3,9})\.?,?[-/ ]?(?<year>\d\d|\d{4})$/i,
  /^(?<month>[a-z]{3,9})\.?[-/ ](?<day>\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?<year>\d\d|\d{4})$/i,
  // "13-03-24" is left out, because it could also begin with the year.
  /^(?<first>\d\d?)[-/.](?<second>\d\d?)(?:[/.]|-(?=\d{4}))(?<year>\d\d|\d{4})$/,
];
const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,3})\d*)?)?\s*(?:([ap])\.?m\b\.?)?\s*(.*)$/i;
const COMPACT = /^((?:19|20)\d{6})[T ]?(\d\d)(\d\d)(\d\d)?(Z?)$/;
/** Spreadsheets give 1970-01-01 this day number. */
const SERIAL_EPOCH_DAYS = 25569;
const MAX_CHARS = 80;
const MAX_CACHED_CLOCKS = 100_000;

/** Returns what stands before the cell's clock, or the whole cell if it has none. */
export function datePart(cell: string, colon = cell.indexOf(':')): string {
  return colon < 0 ? cell : cell.slice(0, colon - (isDigitAt(cell, colon - 2) ? 2 : 1));
}

const withColons = (_: string, date: string, hour: string, minute: string, second = '00', zone = '') =>
  `${date}T${hour}:${minute}:${second}${zone}`;

/** Returns midnight UTC of a written date, or NaN. */
export function dayOf(text: string, order: DayOrder): number {
  const date = text.slice(0, MAX_CHARS).replace(AROUND_DATE, '');
  const { first = '', second = '', ...named } = DATES.find((form) => form.test(date))?.exec(date)?.groups ?? {};
  const [day, month] = order === 'day-first' ? [first, second] : [second, first];
  const century = named.year?.length === 4 ? 0 : Number(named.year) < 69 ? 2000 : 1900;
  const year = century + Number(named.year);
  if (!(year >= 1900 && year < 2200)) return Number.NaN;
  const monthText = (named.month ?? month).toLowerCase();
  const monthNumber = Number(monthText) || MONTHS.findIndex((name) => name.startsWith(monthText)) + 1;
  try {
    return new Temporal.PlainDate(year, monthNumber, Number(named.day ?? day)).toZonedDateTime('UTC').epochMilliseconds;
  } catch {
    return Number.NaN;
  }
}

export const isWrittenTime = (cell: string): boolean =>
  (['day-first', 'month-first'] as const).some((order) => !Number.isNaN(dayOf(datePart(cell), order)));

/** A spreadsheet's "1.67253E+12" has lost the digits that told the hour. */
export const isRoundedOff = (cell: string): boolean =>
  (cell.includes('E') || cell.includes('e')) && /^\d[.,]?\d{0,8}e\+?\d+$/i.test(cell);

/** Reads one column's times. A large file repeats its dates and its clocks, so each spelling is parsed only once. */
export class TimeReader {
  /** The time of day that the last cell gave, or NaN if it gave only a date. */
  clockMs = Number.NaN;
  #lastClock = clockOf('');
  #lastDate = '';
  #lastDayMs = Number.NaN;
  readonly #days = new Map<string, number>();
  readonly #clocks = new Map<string, TimeOfDay>();
  readonly #readDay: (date: string) => number;
  readonly #toUtc: ToUtc;

  /** `toUtc` is for times that name no zone of their own. */
  constructor(readDay: (date: string) => number, toUtc: ToUtc) {
    this.#readDay = readDay;
    this.#toUtc = toUtc;
  }

  /** Returns Unix milliseconds, or NaN for a cell that is not a time. */
  read(cell: string): number {
    const colon = cell.indexOf(':');
    if (colon < 0) {
      const counted = this.#counted(cell);
      if (!Number.isNaN(counted)) return counted;
      if (COMPACT.test(cell)) return this.read(cell.replace(COMPACT, withColons));
    }
    const date = datePart(cell, colon);
    if (date !== this.#lastDate) this.#lastDayMs = this.#days.getOrInsertComputed(date, this.#readDay);
    this.#lastDate = date;
    const clock = cell.slice(date.length);
    const { clockMs, offsetMs } = this.#clockOf(clock);
    this.clockMs = clock === '' ? Number.NaN : clockMs;
    const localMs = this.#lastDayMs + clockMs;
    return offsetMs === undefined && !Number.isNaN(localMs) ? this.#toUtc(localMs) : localMs - (offsetMs ?? 0);
  }

  /** Times of day repeat in the same order each day, so trying yesterday's successor first is faster than a lookup. */
  #clockOf(text: string): TimeOfDay {
    const last = this.#lastClock;
    if (this.#clocks.size > MAX_CACHED_CLOCKS) this.#clocks.clear();
    if (last.next?.text !== text) last.next = this.#clocks.getOrInsertComputed(text, clockOf);
    this.#lastClock = last.next;
    return last.next;
  }

  /**
   * Reads Unix time or a spreadsheet's day number. From 1980 to 2100 the size tells the unit. It is judged for each
   * cell, because Binance's dumps change from milliseconds to microseconds in 2025.
   */
  #counted(cell: string): number {
    const count = numberOf(cell, '.') || numberOf(cell, ',');
    if (count >= 29221 && count < 73051) {
      // Five decimals of a day, as spreadsheets save them, are right to within half a second.
      const localMs = Math.round(((count - SERIAL_EPOCH_DAYS) * DAY_MS) / SECOND_MS) * SECOND_MS;
      this.clockMs = localMs % DAY_MS;
      return this.#toUtc(localMs);
    }
    const unitsPerSecond = count < 1e10 ? 1 : count < 1e13 ? 1e3 : count < 1e16 ? 1e6 : 1e9;
    const time = Math.round(count / (unitsPerSecond / SECOND_MS));
    this.clockMs = time % DAY_MS;
    return time >= 3.2e11 && time < 4.1e12 && !isRoundedOff(cell) ? time : Number.NaN;
  }
}

function clockOf(text: string): TimeOfDay {
  const [, hour, minute, second = 0, fraction = '', half, zone] = CLOCK.exec(text || '0:00') ?? [];
  if (half && Number(hour) > 12) return { text, clockMs: Number.NaN };
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  const withinHourMs = Number(minute) * MINUTE_MS + Number(second) * SECOND_MS + Number(fraction.padEnd(3, '0'));
  return { text, clockMs: hours * HOUR_MS + withinHourMs, offsetMs: zone ? offsetOf(zone) : undefined };
}
