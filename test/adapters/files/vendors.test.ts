import { describe, expect, it } from 'vitest';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { readFunding } from '../../../src/adapters/files/funding.ts';
import { readPrices } from '../../../src/adapters/files/prices.ts';
import { seriesOf } from '../../../src/domain/candles.ts';
import { DAY_MS, HOUR_MS, iso, MINUTE_MS } from '../../../src/lib/time.ts';
import { atTimes, HEADER, lines, refusal, saved, withNotes } from './support.ts';

const START = Date.UTC(2024, 2, 13);
const times = (count, stepMs, start = START) => Array.from({ length: count }, (_, row) => start + row * stepMs);
const DAYS = times(3, DAY_MS);
const day = (time) => iso(time).slice(0, 10);
const rows = (write) => DAYS.map(write);
const EXPECTED = seriesOf(
  rows((time) => ({ time, open: 20, high: 40, low: 10, close: 30.5, volume: 1500 })),
  DAY_MS,
);

it.each(
  Object.entries({
    'CoinMarketCap, whose timestamp is the end of the day': lines(
      '\ufefftimeOpen;timeClose;name;open;high;low;close;volume;timestamp',
      ...rows(
        (time) => `"${iso(time)}";"${iso(time + DAY_MS - 1)}";"1";20;40;10;30.5;1500;"${iso(time + DAY_MS - 1)}"`,
      ),
    ),
    'any file that stamps only the end': lines(HEADER, ...rows((time) => `${day(time)} 23:59:59,20,40,10,30.5,1500`)),
    'MetaTrader 4': lines(...rows((time) => `${day(time).replaceAll('-', '.')},00:00,20,40,10,30.5,1500`)),
    Kraken: lines(...rows((time) => `${time / 1000},20,40,10,30.5,1500,9`)),
    'Kraken with a separator after each row': lines(...rows((time) => `${time / 1000}.0,20,40,10,30.5,1500,9.0,`)),
    Bybit: JSON.stringify({
      result: { list: rows((time) => [time, 20, 40, 10, 30.5, 1500, 4e4].map(String)).reverse() },
    }),
    'Investing.com in Chinese': lines(
      '日期,收盘,开盘,高,低,交易量,涨跌幅',
      ...rows((time) => `${day(time)},30.5,20,40,10,1.50K,1%`),
    ),
  }),
)('reads %s', (_, content) => {
  expect(readCandles(saved(content))).toEqual(EXPECTED);
});

it("does not take KuCoin's order of prices for Kraken's", () => {
  expect(refusal(readCandles, saved(lines(...rows((time) => `${time / 1000},20,30,40,10,1500,9`))))).toMatch(/line 1/);
});

it('does not skip a broken first row as a title where there is no header', () => {
  const content = lines(`${DAYS[0]},20,40,10`, `${DAYS[1]},20,40,10,30,5`, `${DAYS[2]},20,40,10,30,5`);
  expect(refusal(readCandles, saved(content))).toMatch(/line 1: the row has 4 of/);
});

it("reads freqtrade's funding, and does not take it for candles or candles for it", () => {
  const funding = saved(JSON.stringify(rows((time) => [time, 0.0001, 0, 0, 0, 0])));
  expect(readFunding(funding)).toEqual(rows((time) => ({ time, rate: 0.0001 })));
  expect(refusal(readCandles, funding)).toMatch(/row 1: a price is at or below zero/);
  const candles = saved(JSON.stringify(rows((time) => [time, 0.002, 0.004, 0.001, 0.003, 5])));
  expect(refusal(readFunding, candles)).toMatch(/row 1: no known exchange/);
});

it("leaves Yahoo's rows of nulls out of the prices", () => {
  expect([...readPrices(saved('Date,Close\n2024-03-13,10\n2024-03-14,null\n2024-03-15,11'))]).toEqual([10, 11]);
});

describe('imperfect rows', () => {
  const file = (...prices) =>
    saved(lines(HEADER, ...prices.map((cells, row) => `${iso(START + row * DAY_MS)},${cells},5`)));

  it('widens the range to an open or close just outside it, and gives the count', () => {
    const [series, notes] = withNotes(readCandles, file('100,102,99,101', '100,102,99,103', '98.5,102,99,101'));
    expect([...series.high, ...series.low]).toEqual([102, 103, 102, 99, 99, 98.5]);
    expect(notes).toEqual([expect.stringMatching(/in 2 rows \(the first is line 3\), so the range was widened/)]);
  });

  it.each(['100,102,99,110', '10,102,99,101', '100,99,102,101'])('refuses %s by its line', (prices) => {
    expect(refusal(readCandles, file('100,102,99,101', prices))).toMatch(/^, line 3: /);
  });

  it('refuses a file in which most rows would be widened', () => {
    expect(refusal(readCandles, file(...Array(30).fill('100,102,99,98')))).toMatch(/line 2: .* 30 rows of 30/);
  });

  it('keeps the first of two nearly equal rows, where CryptoDataDownload joins two sources', () => {
    const content = lines(
      'unix,open,high,low,close,Volume BTC',
      `${DAYS[2]},20,40,10,30.5,1500`,
      `${DAYS[1]},20,40,10,30.5,1500`,
      `${DAYS[1] / 1000}.0,20.001,40,10,30.5,1400`,
      `${DAYS[0] / 1000}.0,20,40,10,30.5,1500`,
    );
    expect(withNotes(readCandles, saved(content))).toEqual([
      EXPECTED,
      [expect.stringMatching(/repeated .* 1 row .*line 4/)],
    ]);
  });
});

describe('mixed timeframes', () => {
  const joined = (count, stepMs, nextCount, nextMs) =>
    atTimes(...times(count, stepMs), ...times(nextCount, nextMs, START + count * stepMs));

  it.each([
    [[30, DAY_MS, 100, HOUR_MS], /line 32: the candles change from 1d to 1h/],
    [[100, DAY_MS, 30, HOUR_MS], /line 102: the candles change from 1d to 1h/],
    [[3, DAY_MS, 100, HOUR_MS], /line 5: the candles change from 1d to 1h/],
    [[100, HOUR_MS, 10, DAY_MS], /line 102: the candles change from 1h to 1d/],
    [[20, 5 * MINUTE_MS, 100, MINUTE_MS], /line 22: the candles change from 5m to 1m/],
  ])('refuses %j where they change', (parts, cause) => {
    expect(refusal(readCandles, joined(...parts))).toMatch(cause);
  });

  it('recognises daily rows despite weekend gaps', () => {
    const weekdays = times(28, DAY_MS).filter((time) => new Date(time).getUTCDay() % 6 !== 0);
    const path = atTimes(...weekdays, ...times(100, HOUR_MS, START + 28 * DAY_MS));
    expect(refusal(readCandles, path)).toMatch(/line 22: the candles change from 1d to 1h/);
  });

  it('reads a long hole, and a thin market that omits half its candles', () => {
    const holed = atTimes(...times(30, HOUR_MS), ...times(30, HOUR_MS, START + 80 * DAY_MS));
    expect(readCandles(holed).stepMs).toBe(HOUR_MS);
    const thin = times(20_000, MINUTE_MS).filter((_, row) => (Math.abs(Math.sin(row * row)) * 1e4) % 1 < 0.5);
    expect(readCandles(atTimes(...thin)).stepMs).toBe(MINUTE_MS);
  });
});
