// The schema of `limits.blackouts`, whose times are dated ("2027-01-27T18:00Z") or weekly ("Fri 21:00").
import * as z from 'zod';
import { type Blackout, WEEK_MS } from '../domain/blackouts.ts';
import { DAY_MS, floorTo, HOUR_MS, MINUTE_MS } from '../lib/time.ts';
import { flag, section } from './values.ts';

/** Unix time began on a Thursday. */
const WEEKDAYS = ['thursday', 'friday', 'saturday', 'sunday', 'monday', 'tuesday', 'wednesday'];
const WEEKLY = /^([a-z]{3,9}) +(\d\d?):([0-5]\d)(?: ?(?:z|utc))?$/;
const DATED = /^(\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:z|utc|([+-]\d\d:?\d\d))?$/;

const TIME = 'a time in UTC, either dated like 2027-01-27T18:00Z or weekly like Fri 21:00';
const LIST = 'a list of up to 200 blackouts, each with from and to';

function parseTime(text: string): { time: number; weekly: boolean } | null {
  const [, name, hours, minutes] = WEEKLY.exec(text) ?? [];
  const day = name ? WEEKDAYS.findIndex((weekday) => weekday.startsWith(name)) : -1;
  const timeOfDay = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS;
  if (day >= 0 && timeOfDay <= DAY_MS) return { time: day * DAY_MS + timeOfDay, weekly: true };

  const [, local, offset = 'Z'] = DATED.exec(text) ?? [];
  try {
    return local ? { time: Temporal.Instant.from(local + offset).epochMilliseconds, weekly: false } : null;
  } catch {
    return null;
  }
}

const time = z
  .string({ error: TIME })
  .transform((text) => parseTime(text.trim().toLowerCase()))
  .pipe(z.object({ time: z.number(), weekly: z.boolean() }, { error: TIME }));

const blackout = section({ from: time, to: time, flat: flag().default(false) }).transform(
  ({ from, to, flat }, context): Blackout => {
    const { weekly } = from;
    // A weekly blackout that ends on another weekday runs forward to that day, into the next week if need be.
    const wraps = weekly && floorTo(to.time, DAY_MS) < floorTo(from.time, DAY_MS);
    const end = wraps ? to.time + WEEK_MS : to.time;
    const refuse = (message: string) => context.addIssue({ code: 'custom', path: ['to'], message });
    if (to.weekly !== weekly) refuse(`a ${weekly ? 'weekly' : 'dated'} time, as its from is`);
    else if (end <= from.time) refuse('a time after its from, since a blackout cannot end before it starts');
    return { from: from.time, to: end, weekly, flat };
  },
);

export const blackoutList = z.array(blackout, { error: LIST }).max(200, { error: LIST });
