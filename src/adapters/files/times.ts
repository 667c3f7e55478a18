import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import { type DayOrder, dayOf, zoneOffsetMs } from './dates.ts';
import { numberOf } from './numbers.ts';

const MAX_CHARS = 80;
const WITH_CLOCK = /^(.+?)(T|,? +(?:at )?|_)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\b\.?)?\s*(.*)$/i;
const COMPACT = /^((?:19|20)\d{6})[T ]?(\d\d)(\d\d)(\d\d)?(Z?)$/;
/** 1970-01-01 as spreadsheets count days. */
const SERIAL_EPOCH_DAYS = 25569;

/** Reads one column's times, in Unix milliseconds; NaN for a cell that is none. */
export class TimeReader {
  readonly #order: DayOrder;
  readonly #zoneMs: number;
  /** Nearly every row differs from the one before only in its clock, so the text around the clock is remembered. */
  #last = { before: '', after: '', length: -1, hasSeconds: false, restMs: 0 };

  /** `zoneMs` is for times that name no zone of their own. */
  constructor(order: DayOrder, zoneMs = 0) {
    this.#order = order;
    this.#zoneMs = zoneMs;
  }

  read(text: string): number {
    const { before, after, length, hasSeconds, restMs } = this.#last;
    if (text.length === length && text.slice(0, before.length) === before && text.endsWith(after)) {
      const time = restMs + clockAt(text, before.length, hasSeconds);
      if (!Number.isNaN(time)) return time;
    }
    if (text.length > MAX_CHARS) return Number.NaN;
    const counted = text[4] === '-' ? Number.NaN : countedTime(text);
    return Number.isNaN(counted) ? this.#written(text) : counted;
  }

  #written(cell: string): number {
    const text = cell.replace(COMPACT, (_, day, hour, minute, second = '00', zone) => {
      return `${day}T${hour}:${minute}:${second}${zone}`;
    });
    const match = WITH_CLOCK.exec(text);
    if (!match) return dayOf(text, this.#order) - this.#zoneMs;

    const [, day = '', gap, hour = '', minute, second, fraction = '0', half, zone] = match;
    const zoneMs = zone ? zoneOffsetMs(zone) : this.#zoneMs;
    const restMs = dayOf(day, this.#order) - zoneMs + Number(fraction.padEnd(3, '0').slice(0, 3));
    if (!half && hour.length === 2 && text === cell) {
      const before = day + gap;
      const after = text.slice(before.length + (second ? 8 : 5));
      this.#last = { before, after, length: text.length, hasSeconds: second !== undefined, restMs };
    }
    return restMs + clockMs(hourOf(Number(hour), half), Number(minute), Number(second ?? 0));
  }
}

function hourOf(hour: number, half: string | undefined): number {
  if (!half) return hour;
  return hour > 12 ? Number.NaN : (hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
}

function clockMs(hour: number, minute: number, second: number): number {
  const real = hour < 24 && minute < 60 && second < 60;
  return real ? hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS : Number.NaN;
}

function clockAt(text: string, start: number, hasSeconds: boolean): number {
  if (text[start + 2] !== ':' || (hasSeconds && text[start + 5] !== ':')) return Number.NaN;
  return clockMs(twoDigitsAt(text, start), twoDigitsAt(text, start + 3), hasSeconds ? twoDigitsAt(text, start + 6) : 0);
}

function twoDigitsAt(text: string, start: number): number {
  const tens = text.charCodeAt(start) - 48;
  const ones = text.charCodeAt(start + 1) - 48;
  return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : Number.NaN;
}

/** A spreadsheet's "1.67253E+12" has lost the digits that told the hour. */
export const isRoundedOff = (text: string): boolean => /^\d[.,]?\d{0,8}e\+?\d+$/i.test(text);

/**
 * Unix time or a spreadsheet's day count. Size tells the unit, since no two units share a size between 1980 and 2100;
 * it is judged for each cell because Binance's dumps change from milliseconds to microseconds in 2025.
 */
function countedTime(text: string): number {
  const count = numberOf(text, '.') || numberOf(text, ',');
  if (isRoundedOff(text)) return Number.NaN;
  if (count >= 3.2e8 && count < 4.1e9) return Math.round(count * SECOND_MS);
  if (count >= 3.2e11 && count < 4.1e12) return Math.round(count);
  if (count >= 3.2e14 && count < 4.1e15) return Math.floor(count / 1e3);
  if (count >= 3.2e17 && count < 4.1e18) return Math.round(count / 1e6);
  if (!(count >= 29221 && count < 73051)) return Number.NaN;
  // Five decimals of a day, as spreadsheets save them, are right to within half a second.
  return Math.round(((count - SERIAL_EPOCH_DAYS) * DAY_MS) / SECOND_MS) * SECOND_MS;
}

/** The order that a cell proves: `either` for 01/02/2024, `neither` for a spelling that needs none, null for no clue. */
export function orderShownBy(text: string): DayOrder | 'either' | 'neither' | null {
  const dayFirst = new TimeReader('day-first').read(text);
  const monthFirst = new TimeReader('month-first').read(text);
  if (Number.isNaN(dayFirst)) return Number.isNaN(monthFirst) ? null : 'month-first';
  if (Number.isNaN(monthFirst)) return 'day-first';
  if (dayFirst !== monthFirst) return 'either';
  return /^\D*\d\d?[-/.]\d\d?[-/.]/.test(text) ? null : 'neither';
}

export const isTime = (text: string): boolean =>
  !Number.isNaN(new TimeReader('day-first').read(text)) || !Number.isNaN(new TimeReader('month-first').read(text));

/** A written date with no clock. */
export const isBareDay = (text: string): boolean =>
  !text.includes(':') && [dayOf(text, 'day-first'), dayOf(text, 'month-first')].some(Number.isFinite);
