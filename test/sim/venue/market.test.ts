import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connect, DAY, EXCHANGES, HOUR, MINUTE, S, START } from './client.ts';

const rows = Array.from({ length: 800 }, (_, index) => {
  const open = 50_000 + 10 * index;
  return {
    time: Date.UTC(2024, 0) + index * HOUR,
    open,
    high: open + 90,
    low: open - 40,
    close: open + 10,
    volume: 60,
  };
});
const valuesOf = ({ open, high, low, close, volume }) => [open, high, low, close, volume];

function expectToAddUp(coarse, fine) {
  expect(coarse.slice(0, 5)).toEqual([
    fine[0][0],
    fine[0][1],
    Math.max(...fine.map((row) => row[2])),
    Math.min(...fine.map((row) => row[3])),
    fine.at(-1)[4],
  ]);
  expect(coarse[5]).toBeCloseTo(fine.reduce((total, row) => total + row[5], 0));
}

describe.each(EXCHANGES)('%s market data', (exchange) => {
  test('lists four linear perpetuals', async () => {
    const { client } = await connect(exchange);
    expect(client.symbols).toEqual(['BTC', 'CL', 'ETH', 'XAU'].map((coin) => `${coin}/USDT:USDT`));
    for (const symbol of client.symbols)
      expect(client.market(symbol)).toMatchObject({ swap: true, linear: true, active: true });
    expect(client.market(S).contractSize).toBe(exchange === 'okx' ? 0.01 : 1);
    expect(client.market(S).precision).toMatchObject({ price: 0.1, amount: exchange === 'okx' ? 0.01 : 0.001 });
  });

  test('ends the candles with a forming one that closes at the ticker', async () => {
    const { client, venue } = await connect(exchange);
    const candles = await client.fetchOHLCV(S, '1h', undefined, 200);
    expect(candles).toHaveLength(200);
    expect(candles.at(-1)[0]).toBe(Date.UTC(2026, 5, 10, 9));
    expect(candles.at(-1)[4]).toBe(venue.price());
    expect((await client.fetchTicker(S)).last).toBe(venue.price());
    expect((await client.fetchMarkPrice(S)).markPrice).toBe(venue.price());
    expect(await client.fetchTime()).toBe(START);
  });

  test('pages months back, and hours add up from their minutes', async () => {
    const { client } = await connect(exchange, {}, 'in-process');
    const agrees = async (hoursBack) => {
      const since = (Math.floor(START / HOUR) - hoursBack) * HOUR;
      const [hour] = await client.fetchOHLCV(S, '1h', since, 1);
      expect(hour[0]).toBe(since);
      expectToAddUp(hour, await client.fetchOHLCV(S, '1m', since, 60));
    };
    await fc.assert(fc.property(fc.integer({ min: 0, max: 9000 }), agrees), { seed: 1, numRuns: 30 });
  });

  test('starts weeks on Monday and months on the first', async () => {
    const { client } = await connect(exchange);
    expect((await client.fetchOHLCV(S, '1w', undefined, 2)).at(-1)[0]).toBe(Date.UTC(2026, 5, 8));
    expect((await client.fetchOHLCV(S, '1M', undefined, 2))[0][0]).toBe(Date.UTC(2026, 4, 1));
  });

  test('a set price shapes the forming candle and leaves closed ones alone', async () => {
    const { client, venue, clock } = await connect(exchange, { price: 60_000 });
    const before = await client.fetchOHLCV(S, '1m', undefined, 5);
    venue.setPrice(70_000);
    venue.gapPrice(55_000);
    clock.ms += MINUTE;
    const after = await client.fetchOHLCV(S, '1m', undefined, 6);
    expect(after.slice(0, 4)).toEqual(before.slice(0, 4));
    expect(after[4].slice(1, 5)).toEqual([60_000, 70_000, 55_000, 55_000]);
    expect(after[5].slice(1, 5)).toEqual([55_000, 55_000, 55_000, 55_000]);
    venue.releasePrice();
    clock.ms += MINUTE;
    expect(venue.price()).not.toBe(55_000);
    expect(Math.abs(venue.price() - 55_000)).toBeLessThan(300);
  });

  test('serves given candles exactly, finer ones that agree, and more once they end', async () => {
    const { client, clock } = await connect(exchange, { candles: rows, closedCandles: 'auto' });
    const hours = await client.fetchOHLCV(S, '1h', undefined, 101);
    expect(hours.slice(0, 100).map((row) => row.slice(1))).toEqual(rows.slice(400, 500).map(valuesOf));
    expectToAddUp(hours[90], await client.fetchOHLCV(S, '1m', hours[90][0], 60));
    clock.ms += 310 * HOUR;
    const later = await client.fetchOHLCV(S, '1h', undefined, 12);
    expect(later[0].slice(1)).toEqual(valuesOf(rows[799]));
    expect(later[1][1]).toBe(rows[799].close);
    expect(new Set(later.map((row) => row[4])).size).toBe(12);
  });

  test('plays hourly rows as minutes with a step', async () => {
    const { client, clock } = await connect(exchange, { candles: rows, step: '1m' });
    clock.ms += 3 * MINUTE;
    const [closed] = await client.fetchOHLCV(S, '1m', undefined, 2);
    expect(closed.slice(1)).toEqual(valuesOf(rows[502]));
  });

  test('gives the coming funding and its history', async () => {
    const { client } = await connect(exchange, { fundingRate: -0.0003 });
    expect(await client.fetchFundingRate(S)).toMatchObject({
      fundingRate: -0.0003,
      fundingTimestamp: Date.UTC(2026, 5, 10, 16),
    });
    expect((await client.fetchFundingRate('CL/USDT:USDT')).fundingTimestamp).toBe(Date.UTC(2026, 5, 10, 12));
    const history = await client.fetchFundingRateHistory(S, START - 2 * DAY);
    expect(history).toHaveLength(6);
    expect(history.at(-1)).toMatchObject({ fundingRate: -0.0003, timestamp: Date.UTC(2026, 5, 10, 8) });
  });

  test('a coin priced 0.00001 keeps its digits and can be traded', async () => {
    const { client, venue } = await connect(exchange, { price: 0.0000123456 });
    expect((await client.fetchOHLCV(S, '1m', undefined, 1))[0][1]).toBe(0.0000123456);
    await client.createOrder(S, 'market', 'buy', 50_000_000 / client.market(S).contractSize);
    expect(venue.position().quantity).toBe(50_000_000);
  });
});

test.each(EXCHANGES)('%s quotes a book, mark candles and the funding interval', async (exchange) => {
  const { client, venue } = await connect(exchange, { markOffsetPct: 1 });
  venue.setPrice(60_000);
  const quote = exchange === 'okx' ? await client.fetchTicker(S) : (await client.fetchBidsAsks([S]))[S];
  expect(quote).toMatchObject({ bid: 60_000, ask: 60_000.1 });
  expect((await client.fetchOrderBook(S)).asks[0][0]).toBe(60_000.1);
  expect((await client.fetchMarkOHLCV(S, '5m')).at(-1)[4]).toBe(60_600);
  expect((await client.fetchFundingInterval('XAU/USDT:USDT')).interval).toBe('4h');
});
