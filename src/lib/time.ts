// Units and formats of time. Times are Unix milliseconds, and durations are milliseconds.
export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const YEAR_DAYS = 365;

const UNITS_MS = { w: 7 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS };

/** Parses "15m", "12h" or "7d", and returns NaN for anything else. A capital M is refused, as it may mean months. */
export function durationMs(text: string): number {
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) ?([wdhmsWDHS])$/.exec(text.trim()) ?? [];
  return Number(count) * UNITS_MS[unit.toLowerCase() as keyof typeof UNITS_MS];
}

/** The inverse of `durationMs`, in the largest unit up to days that divides it. */
export function durationText(ms: number): string {
  const unit = (['d', 'h', 'm'] as const).find((name) => ms % UNITS_MS[name] === 0) ?? 's';
  return `${ms / UNITS_MS[unit]}${unit}`;
}

export const floorTo = (time: number, stepMs: number): number => Math.floor(time / stepMs) * stepMs;

export const iso = (time: number): string => new Date(time).toISOString().replace('.000Z', 'Z');

/** Formats a time for people, in UTC: "2024-03-01 14:00". */
export const minuteText = (time: number): string => new Date(time).toISOString().slice(0, 16).replace('T', ' ');
