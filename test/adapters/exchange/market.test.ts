import { describe, expect, it } from 'vitest';
import { TIMEFRAMES } from '../../../src/config/schema.ts';
import { DAY_MS, durationMs, floorTo, HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { manualClock, simulatedExchange, VENUE_IDS } from '../../support/exchange.ts';
import { rewriting } from './replies.ts';

const grid = (from, stepMs, length) => Array.from({ length }, (_, index) => from + index * stepMs);
const timesOf = (rows) => rows.map(({ time }) => time);

describe.each(VENUE_IDS)('the market on %s', (id) => {
  async function open(options = {}) {
    const rig = await simulatedExchange(id, { config: { mode: 'paper' }, ...options });
    return { ...rig, market: rig.exchange.market };
  }

  it('gives closed candles on the UTC grid at every timeframe, and signs nothing', async () => {
    const { market, clock, venue } = await open({ loopback: true });
    for (const stepMs of TIMEFRAMES.map(durationMs)) {
      const from = floorTo(clock.now(), stepMs) - 5 * stepMs;
      expect(timesOf(await market.candles(stepMs, from - 1))).toEqual(grid(from, stepMs, 5));
    }
    expect(JSON.stringify(venue.requests())).not.toMatch(/x-mbx-apikey|ok-access/);
  });

  it("keeps the venue's figures, with volume in coins", async () => {
    const clock = manualClock();
    const figures = { open: 100, high: 103.5, low: 99, close: 102, volume: 12.5 };
    const candles = grid(floorTo(clock.now(), HOUR_MS) - 2 * HOUR_MS, HOUR_MS, 3).map((time) => ({ time, ...figures }));
    const { market } = await open({ clock, price: 100, venue: { candles, closedCandles: 2 } });
    expect(await market.candles(HOUR_MS, candles[0].time)).toEqual(candles.slice(0, 2));
  });

  it.each([
    [-30_000, 1],
    [0, 2],
    [50_000, 3],
  ])("judges a candle closed by the venue's clock, %i ms from ours", async (clockSkewMs, closed) => {
    const { market, clock } = await open({ venue: { clockSkewMs } });
    expect(await market.candles(MINUTE_MS, floorTo(clock.now(), MINUTE_MS) - 2 * MINUTE_MS)).toHaveLength(closed);
  });

  it('leaves out a candle that closed while the reply was on its way', async () => {
    const { market, clock, venue } = await open();
    await market.price();
    const from = floorTo(clock.now(), MINUTE_MS) - MINUTE_MS;
    const hold = venue.hold('after', () => true);
    const reading = market.candles(MINUTE_MS, from);
    await hold.reached;
    clock.advance(MINUTE_MS);
    hold.release();
    expect(timesOf(await reading)).toEqual([from]);
  });

  it.each([299, 300, 301, 999, 1000, 1001, 20_000])('pages %i minutes, right at the close', async (length) => {
    const { market, clock } = await open({ clock: manualClock(Date.UTC(2025, 5, 2)) });
    const from = clock.now() - length * MINUTE_MS;
    expect(timesOf(await market.candles(MINUTE_MS, from))).toEqual(grid(from, MINUTE_MS, length));
  });

  it('gets through a long catch-up that a rate limit keeps cutting short', async () => {
    const { market, clock, venue } = await open();
    venue.setFault(() => (venue.requests().length % 5 === 0 ? { kind: 'status', status: 429 } : undefined));
    const from = floorTo(clock.now(), MINUTE_MS) - 7 * DAY_MS;
    let candles;
    for (let round = 0; round < 12 && !candles; round++) {
      clock.advance(2000);
      candles = await market.candles(MINUTE_MS, from).catch(() => undefined);
    }
    expect(timesOf(candles)).toEqual(grid(from, MINUTE_MS, 7 * 1440));
  });

  it('dates the last price by the clock of the venue, even after that has jumped', async () => {
    const { market, clock, venue, exchange } = await open();
    await market.price();
    clock.advance(5000);
    venue.configure({ clockSkewMs: -300_000 });
    venue.setPrice(50_123.4);
    expect(await market.price()).toEqual({ time: exchange.clock.now(), price: 50_123.4, swept: false });
    expect(exchange.clock.now()).toBe(venue.advance());
  });

  it.each([
    ['an old quote', { ts: '1700000000000', closeTime: 1700000000000, time: 1700000000000 }],
    ['a price of zero', { last: '0', lastPrice: '0' }],
  ])('refuses %s', async (_what, change) => {
    const wrap = rewriting(/ticker|premiumIndex/, (body) =>
      body.data ? { ...body, data: [{ ...body.data[0], ...change }] } : { ...body, ...change },
    );
    await expect((await open({ wrap })).market.price()).rejects.toMatchObject({ kind: 'retry' });
  });

  it('gives weeks of settled funding, then the next rate', async () => {
    const { market, venue } = await open();
    expect(market.fundingRate()).toBeNull();
    venue.configure({ fundingRate: -0.0003 });
    const since = Date.UTC(2025, 5, 2, 8) - 60 * DAY_MS;
    const rates = await market.funding(since);
    expect(timesOf(rates)).toEqual(grid(since + 8 * HOUR_MS, 8 * HOUR_MS, 181));
    expect(rates.slice(-2).map(({ rate }) => rate)).toEqual([0.0001, -0.0003]);
    expect(market.fundingRate()).toBe(-0.0003);
  });
});
