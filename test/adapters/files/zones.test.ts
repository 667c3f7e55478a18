import { expect, it } from 'vitest';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { readNews } from '../../../src/adapters/files/news.ts';
import { readHistory } from '../../../src/app/history.ts';
import { HOUR_MS, iso, MINUTE_MS } from '../../../src/lib/time.ts';
import { cli } from '../../support/cli.ts';
import { atTimes, HEADER, lines, refusal, saved, withNotes } from './support.ts';

const localText = (time, zone) =>
  Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone).toPlainDateTime().toString();

it.each(['America/New_York', 'Europe/Athens', 'Australia/Sydney', 'America/Havana', '+05:30'])(
  'reads a year of local times in %s, oldest or newest first',
  (timezone) => {
    const times = Array.from({ length: 366 * 24 }, (_, row) => Date.UTC(2024, 0) + row * HOUR_MS + 15 * MINUTE_MS);
    const cells = times.map((time) => localText(time, timezone));
    expect([...readCandles(atTimes(...cells), { timezone }).time]).toEqual(times);
    expect([...readCandles(atTimes(...cells.reverse()), { timezone }).time]).toEqual(times);
  },
);

it.each([
  ['time', '2024-03-13 14:00', '12:00', true],
  ['time', '45364.58333', '12:00', true],
  ['Time ET', '2024-03-13 14:00', '12:00', false],
  ['time', '2024-03-13 14:00Z', '14:00', false],
  ['time', '1710338400', '14:00', false],
  ['Gmt time', '2024-03-13 14:00', '14:00', false],
  ['timestamp_utc', '2024-03-13 14:00', '14:00', false],
  ['Time (UTC+8)', '2024-03-13 14:00', '06:00', false],
])('applies the zone to "%s" at %s only if the file names none', (name, cell, clock, noted) => {
  const path = saved(lines(HEADER.replace('time', name), `${cell},2,3,1,2,5`));
  const [{ time }, notes] = withNotes(readCandles, path, { stepMs: HOUR_MS, timezone: '+02:00' });
  expect([iso(time[0]), notes]).toEqual([`2024-03-13T${clock}:00Z`, []]);
  if (name !== 'Time ET') expect(withNotes(readCandles, path, { stepMs: HOUR_MS })[1]).toHaveLength(Number(noted));
});

it('refuses a time that the clocks skipped, but not a day whose midnight they skipped', () => {
  const read = (path) => readCandles(path, { timezone: 'America/Havana' });
  expect(refusal(read, atTimes('2024-03-09 23:30', '2024-03-10 00:30'))).toMatch(/line 3: the clocks .* skipped/);
  expect(iso(read(atTimes('2024-03-09', '2024-03-10')).time[1])).toBe('2024-03-10T05:00:00Z');
});

it('never shows a headline early on the day when the clocks go back', () => {
  const path = saved(lines('time,title', '2024-11-03 01:30,One', '2024-11-03,Two'));
  const times = readNews(path, { timezone: 'America/New_York' }).map(({ time }) => iso(time));
  expect(times).toEqual(['2024-11-03T06:30:00Z', '2024-11-04T04:59:59Z']);
});

it("applies the zone to each of a replay's files, or notes each that named none", () => {
  const files = {
    candles: atTimes('2024-03-13 14:00'),
    news: saved('time,title\n2024-03-13 14:00,One'),
    funding: saved('time,rate\n2024-03-13 14:00,0.0001'),
  };
  const { series, headlines, funding, notes } = readHistory({ ...files, timezone: 'Asia/Tokyo' });
  expect([series.time[0], headlines[0].time, funding[0].time].map(iso)).toEqual(Array(3).fill('2024-03-13T05:00:00Z'));
  expect(notes).toEqual([]);
  expect(readHistory(files).notes.map((note) => note.split(' names no time zone')[0])).toEqual(Object.values(files));
});

it('takes --timezone on the command line, and adds a note when it is missing', async () => {
  const path = atTimes(...Array.from({ length: 120 }, (_, row) => localText(Date.UTC(2024, 0) + row * HOUR_MS, 'UTC')));
  const snapshot = (...flags) => cli(['snapshot', '--candles', path, '--json', ...flags]);
  const [plain, zoned, wrong, gate] = await Promise.all([
    snapshot(),
    snapshot('--timezone', 'UTC+2'),
    snapshot('--timezone', 'Mars/Olympus'),
    cli(['gate', '--prices', path, '--short', '2', '--long', '5', '--timezone', 'Europe/Athens']),
  ]);
  expect(plain.stderr).toMatch(/names no time zone/);
  expect(Date.parse(JSON.parse(plain.stdout).time) - Date.parse(JSON.parse(zoned.stdout).time)).toBe(2 * HOUR_MS);
  expect([zoned.stderr, gate.stderr]).toEqual(['', '']);
  expect([wrong.status, wrong.stderr]).toEqual([2, expect.stringMatching(/such as Europe\/Athens/)]);
});
