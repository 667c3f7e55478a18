// Converts a file's local times to UTC.
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import { RowError } from './text.ts';

/** Only abbreviations with one meaning are listed: CST, IST and BST each have several. */
const ZONE_HOURS = new Map(Object.entries({ EST: -5, EDT: -4, PST: -8, PDT: -7, CET: 1, CEST: 2, JST: 9, HKT: 8 }));

/** Returns how far "Z", "UTC+8", "-05:00" or "EST" is ahead of UTC, or NaN for any other text. */
export function offsetOf(text: string): number {
  const match = /^(?=.)(?:Z|UTC?|GMT)? ?(?:([-+])(1[0-4]|0?\d)(?::?([0-5]\d))?(?: UTC| \([\w ]+\))?)?$/i.exec(text);
  if (!match) return (ZONE_HOURS.get(text.toUpperCase()) ?? Number.NaN) * HOUR_MS;
  const [, sign, hours = 0, minutes = 0] = match;
  return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
}

/** Converts a local time, counted in milliseconds as if it were UTC, to Unix milliseconds. */
export type ToUtc = (localMs: number) => number;

/** Returns the converter for a header that names a zone, such as "Time (UTC+8)" or "Gmt time". */
export function zoneInHeader(name: string, timezone: string | undefined): ToUtc | undefined {
  const words = /(?:UTC|GMT)(?: ?[-+][\d:]+)?/i.exec(name) ?? /(?<=[([])[^)\]]+|(?<=[ _])[^ _([]+$/.exec(name);
  const zone = words?.[0].trim() ?? '';
  const offsetMs = offsetOf(zone);
  if (!Number.isNaN(offsetMs)) return (localMs) => localMs - offsetMs;
  if (timezone || !/^(?!AT$)[A-Z]{1,3}T$|^[A-Z][a-z]+\/[A-Z]|^[Ll]ocal/.test(zone)) return undefined;
  return () => {
    throw new RowError(`the zone in "${name}" has no fixed offset. Name it with --timezone, such as America/New_York.`);
  };
}

/**
 * Temporal is slow, so it is asked once for each day, and for each row only on a day when the clocks change.
 * The hour that occurs twice in autumn is told apart by the order of the rows, unless `preferLater` settles it.
 */
export function zoneNamed(timezone: string, preferLater = false): ToUtc {
  const resolve = (localMs: number, disambiguation: 'earlier' | 'later') =>
    new Date(localMs)
      .toTemporalInstant()
      .toZonedDateTimeISO('UTC')
      .toPlainDateTime()
      .toZonedDateTime(timezone, { disambiguation });
  const steadyOffsetOn = (day: number) => {
    const offsetNs = resolve(day * DAY_MS, 'earlier').offsetNanoseconds;
    return offsetNs === resolve((day + 1) * DAY_MS, 'later').offsetNanoseconds ? offsetNs / 1e6 : null;
  };
  const offsets = new Map<number, number | null>();
  let previous = Number.NaN;
  let falling = false;
  let turns = 0;

  const aroundClockChange = (localMs: number) => {
    const [first, second] = [resolve(localMs, 'earlier'), resolve(localMs, 'later')];
    const [earlier, later] = [first.epochMilliseconds, second.epochMilliseconds];
    const skipped = first.offsetNanoseconds < second.offsetNanoseconds;
    if (earlier === later || preferLater || (skipped && localMs % DAY_MS === 0)) return later;
    if (skipped) throw new RowError(`the clocks in ${timezone} skipped this time. Check --timezone.`);
    if (turns > 4)
      throw new RowError(`this time occurred twice in ${timezone}, and the rows' order does not say which.`);
    return (falling ? later < previous : earlier <= previous) ? later : earlier;
  };
  return (localMs) => {
    const offsetMs = offsets.getOrInsertComputed(Math.floor(localMs / DAY_MS), steadyOffsetOn);
    const time = offsetMs === null ? aroundClockChange(localMs) : localMs - offsetMs;
    if (falling ? time > previous : time < previous) [falling, turns] = [!falling, turns + 1];
    previous = time;
    return time;
  };
}
