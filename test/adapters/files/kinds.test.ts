import { describe, expect, it } from 'vitest';
import { readFunding } from '../../../src/adapters/files/funding.ts';
import { readNews } from '../../../src/adapters/files/news.ts';
import { readPrices } from '../../../src/adapters/files/prices.ts';
import { DAY_MS, HOUR_MS, SECOND_MS } from '../../../src/lib/time.ts';
import { lines, refusal, saved } from './support.ts';

const TIME = Date.UTC(2024, 2, 13);
const DAY_END = TIME + DAY_MS - SECOND_MS;

describe('funding', () => {
  it.each([
    'time,rate\n2024-03-13,-0.0001',
    'time,rate\n2024-03-13,-1e-04',
    'time,rate\n2024-03-13,-0.01%',
    'time,rate\n2024-03-13,(0.0001)',
    'Time;Funding Rate\n2024-03-13;−0,01 %',
    'Time,Funding Rate (%)\n2024-03-13,-0.01',
    `calc_time,funding_interval_hours,last_funding_rate\n${TIME},8,-0.00010000`,
    `[{"symbol":"BTCUSDT","fundingTime":${TIME},"fundingRate":"-0.0001"}]`,
  ])('reads %j as a fraction', (content) => {
    expect(readFunding(saved(content))).toEqual([{ time: TIME, rate: -0.0001 }]);
  });

  it('puts a payment that is stamped a moment late on its minute', () => {
    const content = lines('calc_time,last_funding_rate', `${TIME + 7},0.0001`, `${TIME},0.0001`);
    expect(readFunding(saved(content))).toEqual([{ time: TIME, rate: 0.0001 }]);
  });

  it('refuses percentages that have lost their sign', () => {
    const rows = Array.from({ length: 30 }, (_, row) => `${TIME + row * 8 * HOUR_MS},0.01`);
    expect(refusal(readFunding, saved(lines('time,rate', ...rows)))).toMatch(/line 2: .* looks like a percentage/);
    expect(refusal(readFunding, saved(`time,rate\n${TIME},0.3`))).toMatch(/line 2: .* above any venue's cap/);
  });
});

describe('news', () => {
  it('keeps headlines that share a time, drops repeats, and makes each one line', () => {
    const content = lines(
      'Published At,Headline,Link',
      '2024-03-14,"Up, ""sharply""\nagain",https://example.com/c',
      '2024-03-13,比特币上涨,',
      '2024-03-13,A 5" coin,https://example.com/a',
      '2024-03-13,比特币上涨,',
    );
    expect(readNews(saved(content))).toEqual([
      { time: DAY_END, title: 'A 5" coin', source: '', url: 'https://example.com/a' },
      { time: DAY_END, title: '比特币上涨', source: '', url: '' },
      { time: DAY_END + DAY_MS, title: 'Up, "sharply" again', source: '', url: 'https://example.com/c' },
    ]);
  });

  it.each([
    [['13/03/2024'], [DAY_END]],
    [['2024-03-13 00:00:00'], [DAY_END]],
    [['3/13/2024 12:00:00 AM'], [DAY_END]],
    [['2024-03-13T00:00:00-05:00'], [DAY_END + 5 * HOUR_MS]],
    [[TIME], [DAY_END]],
    [
      ['2024-03-13', '2024-03-13 10:00'],
      [TIME + 10 * HOUR_MS, DAY_END],
    ],
    [
      ['2024-03-13 00:00:00', '2024-03-13 10:00:00'],
      [TIME, TIME + 10 * HOUR_MS],
    ],
    [['2024-03-13 00:00:05'], [TIME + 5 * SECOND_MS]],
  ])('holds a headline back to the end of its day only if %j gives no hour', (cells, times) => {
    const content = lines('time,title', ...cells.map((cell) => `${cell},Bitcoin closes lower`));
    expect(readNews(saved(content)).map(({ time }) => time)).toEqual(times);
  });

  it('counts the lines inside a quoted title', () => {
    const content = lines('time,title', '2024-03-13,"one\ntwo"', 'yesterday,three');
    expect(refusal(readNews, saved(content))).toMatch(/line 4: "yesterday" is not a time/);
  });

  it('is not spoilt by an unquoted comma in a title', () => {
    const content = lines('time,title,source,url', '2024-03-13,Up, then down,Desk,https://example.com');
    expect(refusal(readNews, saved(content))).toMatch(/line 2: .* needs quotes/);
  });
});

describe('prices', () => {
  it.each([
    'date,close\n2024-03-14,11.5\n2024-03-13,10',
    'Datum;Close\n14.03.2024;11,5\n13.03.2024;10',
    'Date,Open,Close,Adj Close\n2024-03-13,1,10,9\n2024-03-14,1,11.5,9',
    ',close\n0,10\n1,11.5',
    'Price\n"10"\n\n11.5',
    'close\n10\n11,5',
  ])('reads %j oldest first', (content) => {
    expect([...readPrices(saved(content))]).toEqual([10, 11.5]);
  });

  it.each([
    ['close\n10\nten\n11', /line 3: the close "ten" is not a number/],
    ['close\nten\n11', /line 2: the close "ten" is not a number/],
    ['date,close\n2024-03-13,0', /line 2: the price 0 is at or below zero/],
    ['date,close\n2024-03-13,10\n2024-03-14,', /line 3: the close is missing/],
  ])('refuses %j', (content, cause) => {
    expect(refusal(readPrices, saved(content))).toMatch(cause);
  });
});
