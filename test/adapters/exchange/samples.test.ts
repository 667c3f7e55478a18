// The venues' own sample replies, in place of the simulator's.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { manualClock, simulatedBroker, simulatedExchange } from '../../support/exchange.ts';
import { hasShared, shared } from '../../support/shared.ts';
import { buy, stop } from './replies.ts';

/** Answers requests that match a pattern with that sample, renamed to our symbol. */
const answering = (id, samples) => (fetch) => (url, init) => {
  const request = `${init.method} ${url}`;
  const name = Object.keys(samples).find((each) => samples[each].test(request));
  if (!name) return fetch(url, init);
  const text = readFileSync(shared(`venues/${id}/${name}.json`), 'utf8');
  return new Response(
    text
      .replace(/"[A-Z]+USDT"/g, '"BTCUSDT"')
      .replace(/"[A-Z]+-(USDT?|BTC)[-\w]*"/g, (found) => (name === 'public-instruments' ? found : '"BTC-USDT-SWAP"')),
  );
};
const at = (id, time, samples) => ({ clock: manualClock(time), wrap: answering(id, samples) });

describe.skipIf(!hasShared)("OKX's sample replies", () => {
  const open = (samples, time) => simulatedBroker('okx', at('okx', time, samples));

  it('give the contract, fee and balance', async () => {
    const { broker } = await open({
      'public-instruments': /instruments/,
      'account-trade-fee': /trade-fee/,
      'account-balance': /balance/,
    });
    expect(broker.contract).toEqual({
      quantityStep: 0.0001,
      minQuantity: 0.0001,
      maxQuantity: 120,
      minValue: 0,
      priceStep: 0.1,
      takerFeePct: 0.1,
    });
    expect(await broker.balance()).toEqual({ total: 28.21006347, free: 28.21006347 });
  });

  it('show a key that may withdraw', async () => {
    await expect(open({ 'account-config': /account\/config/ })).rejects.toThrow(/may withdraw/);
  });

  it('confirm writes, and give orders and stops', async () => {
    const { broker } = await open({
      'trade-batch-orders': /POST.*trade\/order$/,
      'trade-order-algo-post': /POST.*order-algo/,
      'trade-cancel-algos': /cancel-algos/,
      'trade-order-get': /GET.*trade\/order\?/,
      'trade-order-algo-get': /GET.*order-algo\?/,
      'trade-orders-pending': /orders-pending/,
      'trade-orders-algo-pending': /ordType=trigger/,
      'account-positions': /account\/positions/,
    });
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    await broker.cancelStop('stop');
    expect(await broker.findOrder('entry')).toEqual({ venueId: '317251910906576896', filled: 0, working: true });
    expect(await broker.findStop('stop')).toEqual({ state: 'fired', venueId: '123445' });
    // The position is one leg of a hedge, which our orders cannot reach.
    expect(await broker.book()).toMatchObject({ position: 0, orders: [{ id: '' }, { id: '' }], otherPositions: 1 });
  });

  it('name the setting behind a refused order', async () => {
    const { broker } = await open({ 'error-order': /POST.*trade\/order$/ });
    await expect(broker.send(buy('entry'))).rejects.toThrow(/51000.*Position mode/);
  });

  it('give fills and funding', async () => {
    const samples = { 'trade-fills-history': /fills/, 'account-bills-archive-funding': /bills/ };
    const { broker } = await open(samples, 1621927400000);
    expect(await broker.ledger(1621927300000)).toMatchObject([
      { id: '317321390265368576', venueId: '317321390244397056', side: 'buy', quantity: 0.00007533, price: 2654.98 },
      { kind: 'funding', id: '377970609204146187', amount: -0.000014875271224 },
    ]);
  });

  it('give candles without the forming one', async () => {
    const { exchange } = await simulatedExchange('okx', at('okx', 1678928790000, { 'market-candles': /candles/ }));
    expect(await exchange.market.candles(60_000, 1678928640000)).toEqual([
      { time: 1678928640000, open: 24300.2, high: 24324.1, low: 24288, close: 24324.1, volume: 13.5937 },
      { time: 1678928700000, open: 24324.1, high: 24347.6, low: 24321.7, close: 24341.4, volume: 10.5401 },
    ]);
  });

  it('give the last price', async () => {
    const { exchange } = await simulatedExchange('okx', at('okx', 1621440584000, { 'market-ticker': /ticker/ }));
    expect((await exchange.market.price()).price).toBe(0.07319);
  });
});

describe.skipIf(!hasShared)("Binance's sample replies", () => {
  const open = (samples, time) => simulatedBroker('binance', at('binance', time, samples));

  it('give the contract, fee and balance', async () => {
    const { broker } = await open({
      exchangeInfo: /exchangeInfo/,
      commissionRate: /commissionRate/,
      'account-v3': /v3\/account/,
    });
    expect(broker.contract).toEqual({
      quantityStep: 0.001,
      minQuantity: 0.001,
      maxQuantity: 120,
      minValue: 5,
      priceStep: 0.1,
      takerFeePct: 0.04,
    });
    expect(await broker.balance()).toEqual({ total: 23.72469206, free: 23.72469206 });
  });

  it('show hedge mode, cross margin and a locked setting', async () => {
    await expect(open({ accountConfig: /accountConfig/ })).rejects.toThrow(/hedge mode/);
    await expect(
      open({ symbolConfig: /symbolConfig/, marginType: /marginType/, leverage: /v1\/leverage/ }),
    ).rejects.toThrow(/cross margin/);
    await expect(open({ error: /marginType/ })).rejects.toThrow(/-4048.*Close any position/);
  });

  it('confirm writes, and give orders and stops', async () => {
    const { broker } = await open({
      'order-post': /POST.*v1\/order/,
      'algoOrder-post': /POST.*algoOrder/,
      'algoOrder-delete': /DELETE/,
      'order-get': /GET.*v1\/order/,
      'algoOrder-get': /GET.*algoOrder/,
      openAlgoOrders: /openAlgoOrders/,
      'positionRisk-v3': /positionRisk/,
    });
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    await broker.cancelStop('stop');
    expect(await broker.findOrder('entry')).toEqual({ venueId: '3697213934', filled: 0, working: true });
    expect(await broker.findStop('stop')).toEqual({ state: 'gone', venueId: null });
    expect(await broker.book()).toMatchObject({ position: 5, orders: [{ id: 'MRumok0dkhrP4kCm12AHaB' }] });
  });

  it("give funding, and leave out a hedge leg's fill", async () => {
    const { broker } = await open({ userTrades: /userTrades/, 'income-funding': /income/ }, 1569515000000);
    expect(await broker.ledger(1569514000000)).toEqual([
      { kind: 'funding', id: 'f4480321991774044580', time: 1621584000000, amount: -0.00134317 },
    ]);
  });

  it('give the last price, candles and the next rate', async () => {
    const marketAt = async (time, samples) =>
      (await simulatedExchange('binance', at('binance', time, samples))).exchange.market;
    expect((await (await marketAt(1753788173000, { 'ticker-24hr': /ticker/ })).price()).price).toBe(0.315);
    expect(await (await marketAt(1591478590000, { klines: /klines/ })).candles(60_000, 1591478520000)).toEqual([
      { time: 1591478520000, open: 0.025013, high: 0.025018, low: 0.025, close: 0.025, volume: 22.19 },
    ]);
    expect(await (await marketAt(1621252344001, { premiumIndex: /premiumIndex/ })).funding(1621252344001)).toEqual([
      { time: 1621267200000, rate: 0.00063521 },
    ]);
  });
});
