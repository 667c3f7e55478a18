import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { simulatedBroker, VENUE_IDS } from '../../support/exchange.ts';
import { buy, rewriting, stop } from './replies.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const churn = (venue, fills, clock) => {
  for (let each = 0; each < fills; each++) {
    venue.tradeByHand({ side: each % 2 ? 'sell' : 'buy', quantity: 0.002 });
    if (each % 7 === 0) clock.advance(1);
  }
};

describe.each(VENUE_IDS)('the account on %s', (id) => {
  it.each(['BTC', 'ETH', 'XAU', 'CL'])('loses no size step of %s to floating-point error', async (coin) => {
    const options = { price: 2000, venue: { balance: 1e9 }, config: { exchange: { symbol: `${coin}/USDT:USDT` } } };
    const { broker, venue } = await simulatedBroker(id, options);
    const { quantityStep } = broker.contract;
    const roundTrip = fc.property(fc.integer({ min: 600, max: 100_000 }), async (steps) => {
      const exact = Number((steps * quantityStep).toFixed(4));
      await broker.send(buy('entry', steps * quantityStep + 100 - 100));
      expect(venue.position(coin).size).toBe(exact);
      expect((await broker.book()).position).toBe(exact);
      venue.closeByHand(coin);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 25 });
  });

  it('reports a partial fill while the order works and once it has ended', async () => {
    const { broker, venue, clock } = await simulatedBroker(id);
    venue.partialFillNext(0.5, 2000);
    await broker.send(buy('slow'));
    expect(await broker.findOrder('slow')).toMatchObject({ filled: 0.01, working: true });
    expect(await broker.book()).toMatchObject({ position: 0.01, orders: [{ id: 'slow' }] });
    clock.advance(2000);
    venue.partialFillNext(0.5);
    await broker.send(buy('short'));
    expect(await broker.findOrder('slow')).toMatchObject({ filled: 0.02, working: false });
    expect(await broker.findOrder('short')).toMatchObject({ filled: 0.01, working: false });
  });

  it('keeps long ids exact', async () => {
    const { broker, venue } = await simulatedBroker(id);
    await broker.send(buy('entry'));
    expect((await broker.findOrder('entry')).venueId).toBe(venue.orders()[0].id);
  });

  it('reports a stop as gone when it triggers and fails', async () => {
    const { broker, venue } = await simulatedBroker(id, { venue: { failTriggeredStops: true } });
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    venue.setPrice(48_000);
    expect(await broker.findStop('stop')).toEqual({ state: 'gone', venueId: null });
  });

  it('triggers stops on the last price, not the mark', async () => {
    const { broker, venue } = await simulatedBroker(id, { venue: { markOffsetPct: 1 } });
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    venue.setPrice(48_990);
    expect(venue.position()).toBeNull();
  });

  it("lists a person's orders on our symbol, and nothing on others", async () => {
    const { broker, venue } = await simulatedBroker(id);
    venue.tradeByHand({ side: 'buy', quantity: 0.01, limitPrice: 40_000 });
    venue.tradeByHand({ side: 'buy', quantity: 0.01, stopPrice: 60_000 });
    venue.tradeByHand({ coin: 'ETH', side: 'buy', quantity: 0.01 });
    expect(await broker.book()).toMatchObject({
      position: 0,
      orders: [{ id: expect.any(String) }, { id: expect.any(String) }],
    });
    expect(await broker.ledger(0)).toEqual([]);
  });

  it('marks auto-deleveraging as forced, but not a close by hand', async () => {
    const { broker, venue, clock } = await simulatedBroker(id);
    await broker.send(buy('first'));
    venue.forceClose('adl');
    await broker.send(buy('second'));
    venue.closeByHand();
    expect((await broker.ledger(clock.now())).map(({ forced }) => forced)).toEqual([false, true, false, false]);
  });

  it('keeps the ledger on the clock of the venue', async () => {
    const { broker, venue, exchange } = await simulatedBroker(id, { venue: { clockSkewMs: -90_000 } });
    await broker.send(buy('entry'));
    expect(await broker.ledger(exchange.clock.now())).toMatchObject([{ time: venue.advance() }]);
  });

  it('reads back weeks of downtime, without deposits', async () => {
    const { broker, venue, clock } = await simulatedBroker(id);
    const since = clock.now();
    for (let week = 0; week < 6; week++) {
      venue.tradeByHand({ side: 'buy', quantity: 0.01 });
      venue.deposit(500);
      clock.advance(7 * DAY_MS + HOUR_MS);
    }
    const entries = await broker.ledger(since);
    expect(entries.filter(({ kind }) => kind === 'fill')).toHaveLength(6);
    expect(sum(entries.map(({ amount = 0 }) => amount))).toBeCloseTo(venue.account().funding, 6);
    expect(entries.map(({ time }) => time)).toEqual(entries.map(({ time }) => time).sort((a, b) => a - b));
  });

  it('pages through many fills in order, getting further each time a rate limit stops it', async () => {
    const { broker, venue, clock } = await simulatedBroker(id, { venue: { rateLimits: true } });
    const since = clock.now();
    churn(venue, 1100, clock);
    let entries;
    for (let round = 0; round < 8 && !entries; round++) {
      clock.advance(5000);
      entries = await broker.ledger(since).catch(() => undefined);
    }
    expect(entries.map(({ venueId }) => venueId)).toEqual(venue.fills().map(({ orderId }) => orderId));
  });

  it('adds the liquidation penalty to the fee', async () => {
    const wrap = rewriting(/positions-history|INSURANCE_CLEAR/, (body) =>
      id === 'okx'
        ? { ...body, data: body.data.map((row) => ({ ...row, liqPenalty: '-3.5' })) }
        : [{ tranId: 1, income: '-3.5', time: clock.now() }],
    );
    const { broker, venue, clock } = await simulatedBroker(id, { wrap });
    await broker.send(buy('entry'));
    clock.advance(MINUTE_MS);
    venue.forceClose('liquidation');
    const [entry, exit] = await broker.ledger(0);
    expect([entry.fee, exit.fee]).toEqual([0.5, venue.fills()[1].fee + 3.5]);
  });
});

it("keeps an OKX cross-margin position apart from ours, as someone else's", async () => {
  const { broker, venue, clock } = await simulatedBroker('okx');
  await broker.send(buy('entry'));
  venue.tradeByHand({ side: 'sell', quantity: 0.02, marginMode: 'cross' });
  clock.advance(8 * HOUR_MS);
  expect(await broker.book()).toMatchObject({ position: 0.02, orders: [], otherPositions: 1 });
  expect(await broker.ledger(0)).toMatchObject([{ side: 'buy' }, { kind: 'funding', amount: 0.1 }]);
});

describe('a Binance fee paid in BNB', () => {
  const inBnb = rewriting(/userTrades/, (rows) =>
    rows.map((row) => ({ ...row, orderId: 1, commission: '0.00075', commissionAsset: 'BNB' })),
  );
  async function feeWith(wrap) {
    const { broker, clock } = await simulatedBroker('binance', { wrap });
    await broker.send(buy('entry'));
    return (await broker.ledger(clock.now()))[0].fee;
  }

  it('is booked at its worth in USDT', async () => {
    const priced = (fetch) => (url, init) =>
      url.includes('BNBUSDT') ? Response.json([[0, '600', '601', '599', '600']]) : fetch(url, init);
    expect(await feeWith((fetch) => inBnb(priced(fetch)))).toBeCloseTo(0.45, 9);
  });

  it('is booked at our taker rate if it has no price', async () => {
    expect(await feeWith(inBnb)).toBeCloseTo(0.5, 9);
  });
});
