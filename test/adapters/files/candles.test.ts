import { describe, expect, it } from 'vitest';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { seriesOf } from '../../../src/domain/candles.ts';
import { DAY_MS, HOUR_MS, iso } from '../../../src/lib/time.ts';
import { atTimes, HEADER, lines, refusal, saved } from './support.ts';

const START = Date.UTC(2024, 2, 13);
const FIRST = '2024-03-13T00:00:00Z,1000.5,1200,900,1100.25,7';
const SECOND = '2024-03-13T01:00:00Z,1100.25,1300,1000,1250,8.5';
const CANDLES = [
  { time: START, open: 1000.5, high: 1200, low: 900, close: 1100.25, volume: 7 },
  { time: START + HOUR_MS, open: 1100.25, high: 1300, low: 1000, close: 1250, volume: 8.5 },
];
const PLAIN = lines(HEADER, FIRST, SECOND);
const ROWS = CANDLES.map(Object.values);
const okx = ([time, open, high, low, close, coins], confirm = 1) =>
  [time, open, high, low, close, coins * 100, coins, 1, confirm].map(String);

describe('the same candles, saved another way', () => {
  it.each(
    Object.entries({
      plain: PLAIN,
      'Windows line ends and a byte-order mark': `\ufeff${PLAIN.replaceAll('\n', '\r\n')}`,
      'old Mac line ends': PLAIN.replaceAll('\n', '\r'),
      'no final newline': PLAIN.trimEnd(),
      'semicolons and decimal commas': PLAIN.replaceAll(',', ';').replaceAll('.', ','),
      tabs: PLAIN.replaceAll(',', '\t'),
      'every cell quoted, with spaces around': PLAIN.replace(/[^,\n]+/g, ' "$&" '),
      'a separator after each row': lines(HEADER, `${FIRST},`, `${SECOND},`),
      'titles, empty rows and a footer': lines(
        'Price history',
        '',
        HEADER,
        ',,,,,',
        FIRST,
        '',
        SECOND,
        'Total,,,,,15.5',
      ),
      'newest first, with a repeated row': lines(HEADER, SECOND, FIRST, SECOND),
      'two files joined': lines(HEADER, FIRST, `\ufeff${HEADER}`, '# March', SECOND),
      'other names in another order': lines(
        'Vol.,Price,LOW,High,Open,Date,Time',
        '0.007K,"$1,100.25",900,"1,200","1,000.5",13/03/2024,0:00',
        '8.5,"$1,250.00","1,000","1,300","1,100.25",13/03/2024,1:00',
      ),
      "yfinance's three header rows": lines(
        'Price,Open,High,Low,Close,Volume',
        'Ticker,BTC-USD,BTC-USD,BTC-USD,BTC-USD,BTC-USD',
        'Date,,,,,',
        FIRST,
        SECOND,
      ),
      "pandas' unnamed index": PLAIN.replace('time', ''),
      'a row for a time when the market was closed': `${PLAIN}2024-03-13T02:00:00Z,null,null,null,null,null`,
      'a zone in the header': PLAIN.replace('time', 'Time (UTC+8)').replace(
        /T0(\d):00:00Z/g,
        (_, h) => ` ${8 + +h}:00`,
      ),
      "Binance's dump, changing to microseconds": lines(
        ...ROWS.map(([time, ...rest], row) => [time * 1000 ** row, ...rest, time + HOUR_MS - 1, 1, 1, 1, 1, 0]),
      ),
      "ccxt's JSON": JSON.stringify(ROWS),
      "pandas' JSON records": JSON.stringify(CANDLES),
      "OKX's JSON, with the forming candle": JSON.stringify({
        data: [okx([START + 2 * HOUR_MS, 1, 1, 1, 1, 1], 0), okx(ROWS[1]), okx(ROWS[0])],
      }),
    }),
  )('%s', (_, content) => {
    expect(readCandles(saved(content))).toEqual(seriesOf(CANDLES, HOUR_MS));
  });

  it('gives volume 0 where the file has none', () => {
    expect([...readCandles(saved(PLAIN.replace(/,[^,]*$/gm, ''))).volume]).toEqual([0, 0]);
  });
});

describe('times', () => {
  it.each([
    '2024-03-13T14:05:00.000Z',
    '2024-03-13 14:05',
    '2024-03-13 09:05:00-05:00',
    '2024-03-13 19:35:00 +0530',
    '2024-03-13 14:05:00 UTC',
    '2024.03.13 14:05:00',
    '2024/3/13 14:05',
    '2024年3月13日 14:05',
    '13.03.2024 15:05:00.000 GMT+0100',
    '3/13/24 2:05 PM',
    'Mar 13, 2024, 2:05 pm',
    '13-Mar-24 14:05',
    'Wed, 13 Mar 2024 10:05:00 EDT',
    '20240313T140500Z',
    '202403131405',
    '1710338700',
    '1710338700.0',
    '1710338700000',
    '1710338700000000',
    '1710338700000000000',
    '45364.58681',
  ])('reads %s', (time) => {
    expect(iso(readCandles(atTimes(time), { stepMs: HOUR_MS }).time[0])).toBe('2024-03-13T14:05:00Z');
  });

  it('takes the order of day and month from a later row', () => {
    expect(iso(readCandles(atTimes('12/03/2024', '13/03/2024')).time[0])).toBe('2024-03-12T00:00:00Z');
    expect(iso(readCandles(atTimes('03/12/2024', '03/13/2024')).time[0])).toBe('2024-03-12T00:00:00Z');
  });

  it('notices an offset that changes within a day', () => {
    const { time } = readCandles(atTimes('2024-11-03 01:00:00-04:00', '2024-11-03 01:00:00-05:00'));
    expect([...time].map(iso)).toEqual(['2024-11-03T05:00:00Z', '2024-11-03T06:00:00Z']);
  });

  it.each([
    [['01/02/2024', '01/03/2024'], /line 2: "01\/02\/2024" could be day-first or month-first/],
    [['2024-01-01', '01/02/2024'], /line 3: "01\/02\/2024" could be day-first or month-first/],
    [['13/01/2024', '01/14/2024'], /line 3: .* unlike the dates above/],
    [['2023-02-28', '2023-02-29'], /line 3: "2023-02-29" is not a time/],
    [['2024-03-13 23:00', '2024-03-13 25:00'], /line 3: .* is not a time/],
    [['2024-03-13 14:00 CST'], /line 2: .* is not a time/],
    [['1.71034E+12'], /line 2: .* rounded by a spreadsheet/],
  ])('refuses %j', (times, cause) => {
    expect(refusal(readCandles, atTimes(...times))).toMatch(cause);
  });
});

describe('the step', () => {
  const hours = (...offsets) => atTimes(...offsets.map((offset) => iso(START + offset * HOUR_MS)));
  const forty = Array.from({ length: 40 }, (_, hour) => hour);

  it('is found across gaps', () => {
    expect(readCandles(hours(0, 3, 6, 7, 60)).stepMs).toBe(HOUR_MS);
  });

  it('is a day across the start of summer time', () => {
    expect(readCandles(atTimes('2024-03-10 00:00-05:00', '2024-03-11 00:00-04:00')).stepMs).toBe(DAY_MS);
  });

  it('is four hours when the clock changes once', () => {
    expect(readCandles(hours(...forty.map((row) => 4 * row - (row > 9 ? 1 : 0)))).stepMs).toBe(4 * HOUR_MS);
  });

  it('comes from the caller only when there is one row', () => {
    expect(readCandles(hours(0), { stepMs: DAY_MS }).stepMs).toBe(DAY_MS);
    expect(readCandles(hours(0, 1), { stepMs: DAY_MS }).stepMs).toBe(HOUR_MS);
    expect(refusal(readCandles, hours(0))).toMatch(/only one candle/);
  });

  it('is not taken from a stray row', () => {
    expect(refusal(readCandles, hours(...forty, 39.5))).toMatch(/line 42: .* 30m after the one on line 41/);
  });
});

describe('a file that would need a guess', () => {
  const withSecond = (from, to) => lines('Title', '', HEADER, FIRST, '', SECOND.replace(from, to));

  it.each([
    [withSecond('T01', 'T00'), /line 6: line 4 gives different values for the same time/],
    [withSecond('1300', '13OO'), /line 6: the high "13OO" is not a number/],
    [withSecond('1300', '1e999'), /line 6: the high "1e999" is not a number/],
    [withSecond('8.5', '8.5%'), /line 6: the volume "8.5%" is not a number/],
    [withSecond('1300', ''), /line 6: the high is missing/],
    [withSecond('1300', '999'), /line 6: the high is below the low/],
    [withSecond('1000', '-1'), /line 6: a price is at or below zero/],
    [withSecond('8.5', '8,5'), /line 6: the row has 7 cells, but the header has 6/],
    [withSecond('8.5', '"8,5"'), /line 6: .* whose decimal mark is "\."/],
    [withSecond('1300', '"1300'), /line 6: a quoted cell is never closed/],
    [withSecond('1300', '"13"00'), /line 6: .* text follows its closing quote/],
    [lines(HEADER, FIRST.replace(',7', ''), SECOND), /line 2: the row has 5 of the header's 6 cells/],
    [PLAIN.slice(0, -8), /line 3: .* cut off/],
    [`${PLAIN}2024-03-1`, /line 4: .* cut off/],
    [lines(HEADER, FIRST, 'connection lost', SECOND), /line 3: "connection lost" stands among the rows/],
    [lines(`${HEADER},Close`, `${FIRST},1`), /line 1: the columns "close" and "Close" could each be the close/],
    [PLAIN.replace('low', 'lo'), /line 1: the header has no column for low/],
    [PLAIN.replace('time', 'close_time'), /line 1: the header has no column for time/],
    [PLAIN.replace('time', 'Time ET').replaceAll('Z', ''), /line 2: the zone in "Time ET" has no fixed offset/],
    [lines('time;open;high;low;close', '2024-03-13;1.234;1.300;1.100;1.250'), /line 2: "1.234" could have decimals/],
    [lines(HEADER, '2024-03-13,"1,234","1,300","1,100","1,250",5'), /line 2: "1,234" could have decimals/],
    [lines(FIRST, SECOND), /no header/],
    [JSON.stringify(ROWS).slice(0, -9), /JSON is not valid, or is cut off/],
    [JSON.stringify([ROWS[0], ROWS[1].slice(0, 3)]), /row 2: the row has 3 of/],
    [Buffer.from(`\ufeff${PLAIN}`, 'utf16le'), /not UTF-8/],
    [lines(HEADER), /no rows/],
    ['', /is empty/],
  ])('is refused with its line and cause, case %#', (content, cause) => {
    expect(refusal(readCandles, saved(content))).toMatch(cause);
  });

  it('needs none once another number shows the decimal mark', () => {
    const open = (low) =>
      readCandles(saved(`time;o;h;l;c\n2024-03-13;1.234;1.300;${low};1.250`), { stepMs: DAY_MS }).open[0];
    expect(open('999,5')).toBe(1234);
    expect(open('0.999')).toBe(1.234);
  });
});

it('refuses monthly candles by name', () => {
  const months = Array.from({ length: 30 }, (_, month) => Date.UTC(2020, month));
  expect(refusal(readCandles, atTimes(...months))).toMatch(/these are monthly candles/);
});
