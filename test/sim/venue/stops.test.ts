import { describe, expect, test } from 'vitest';
import { connectTrader, EXCHANGES, HOUR, S, START } from './client.ts';

async function protectedLong(exchange, options = {}, stopParams = {}) {
  const trader = await connectTrader(exchange, options);
  await trader.order('buy', 0.1);
  const { id } = await trader.stop('sell', 0.1, 59_000, 'stop1', stopParams);
  const lookUp = () => trader.client.fetchOrder('', S, { trigger: true, clientOrderId: 'stop1' });
  return { ...trader, id, lookUp };
}

describe.each(EXCHANGES)('%s stops', (exchange) => {
  test('live in their own book, and fire a child order at their level', async () => {
    const { client, venue, id, lookUp, openStops, code } = await protectedLong(exchange);
    expect(await client.fetchOpenOrders(S)).toEqual([]);
    await expect(client.fetchOrder(id, S)).rejects.toThrow(code(51603, -2013));
    expect(await openStops()).toMatchObject([{ id, [code('stopLossPrice', 'triggerPrice')]: 59_000 }]);

    venue.setPrice(58_000);
    const { info } = await lookUp();
    expect(info.state ?? info.algoStatus).toBe(code('effective', 'FINISHED'));
    const child = await client.fetchOrder(info.ordIdList?.[0] ?? info.actualOrderId, S);
    expect(child).toMatchObject({ status: 'closed', average: 59_000 });
    expect(venue.fills().at(-1)).toMatchObject({ origin: 'api', clientId: 'stop1', stopId: id });
    await expect(client.cancelOrder(id, S, { trigger: true })).rejects.toThrow(code(51416, -2011));
  });

  test('fill at the far side of a gap', async () => {
    const { venue } = await protectedLong(exchange);
    venue.gapPrice(58_000);
    expect(venue.account().realizedPnl).toBe(-200);
  });

  test('fire on the way to a liquidation, not after it', async () => {
    const { venue } = await protectedLong(exchange);
    venue.setPrice(30_000);
    expect(venue.account().realizedPnl).toBe(-100);
  });

  test('fire inside a candle that nobody watched, and pay no later funding', async () => {
    const hour = Math.floor(START / HOUR) * HOUR;
    const flat = { open: 60_000, high: 60_000, low: 60_000, close: 60_000, volume: 1 };
    const candles = Array.from({ length: 12 }, (_, at) => ({
      ...flat,
      time: hour + at * HOUR,
      low: at === 2 ? 58_000 : 60_000,
    }));
    const { venue, clock } = await protectedLong(exchange, { candles });
    venue.releasePrice();
    clock.ms += 10 * HOUR;
    expect(venue.fills().at(-1)).toMatchObject({ price: 59_000, timeMs: hour + 2 * HOUR + HOUR / 6 });
    expect(venue.account().funding).toBe(0);
  });

  test('can watch the mark price', async () => {
    const onMark = exchange === 'okx' ? { slTriggerPxType: 'mark' } : { workingType: 'MARK_PRICE' };
    const { venue } = await protectedLong(exchange, { markOffsetPct: 1 }, onMark);
    venue.setPrice(58_900);
    expect(venue.position()).not.toBeNull();
    venue.configure({ markOffsetPct: 0 });
    expect(venue.position()).toBeNull();
  });

  test('are refused when already passed, duplicated, or when the venue is told to', async () => {
    const { venue, stop, code } = await protectedLong(exchange);
    await expect(stop('sell', 0.1, 60_100, 'stop2')).rejects.toThrow(code(51280, -2021));
    await expect(stop('sell', 0.1, 58_000, 'stop1')).rejects.toThrow(code(51065, -4116));
    venue.configure({ rejectStops: true });
    await expect(stop('sell', 0.1, 58_000, 'stop3')).rejects.toThrow(code(51261, -4045));
  });

  test('can fail after firing, leaving the position unprotected', async () => {
    const { venue, lookUp, openStops, code } = await protectedLong(exchange, { failTriggeredStops: true });
    venue.setPrice(58_900);
    const { info } = await lookUp();
    expect(info.state ?? info.algoStatus).toBe(code('order_failed', 'REJECTED'));
    expect([venue.position().quantity, await openStops()]).toEqual([0.1, []]);
  });

  test('a sized stop outlives the position, and a whole-position one does not', async () => {
    const { client, venue, stop, id, code } = await protectedLong(exchange);
    const whole = exchange === 'okx' ? { closeFraction: '1' } : { closePosition: true };
    await stop('sell', undefined, 58_000, 'whole1', whole);
    await expect(stop('sell', undefined, 57_000, 'whole2', whole)).rejects.toThrow(code(51088, -4130));
    venue.closeByHand();
    expect(venue.restingStops()).toMatchObject([{ id }]);
    await expect(stop('sell', undefined, 57_000, 'whole3', whole)).rejects.toThrow(code(51023, -4509));
    await client.cancelOrder('', S, { trigger: true, clientOrderId: 'stop1' });
    expect(venue.restingStops()).toEqual([]);
  });

  test('one left behind without reduce-only opens a position', async () => {
    const { venue } = await protectedLong(exchange, {}, { reduceOnly: false });
    venue.closeByHand();
    venue.setPrice(58_900);
    expect(venue.position().side).toBe('short');
  });
});

test('okx lists stops only under their own order type, and amends them in place', async () => {
  const { client, venue, id } = await protectedLong('okx', {}, { cxlOnClosePos: true });
  expect(await client.fetchOpenOrders(S, undefined, undefined, { trigger: true })).toEqual([]);
  const amend = (change) => client.privatePostTradeAmendAlgos({ instId: 'BTC-USDT-SWAP', algoId: id, ...change });
  await amend({ newSlTriggerPx: '59500', newSz: '5' });
  await expect(amend({ newSlTriggerPx: '60500' })).rejects.toThrow('51280');
  await expect(amend({ newSlTriggerPxType: 'mark' })).rejects.toThrow('51528');
  venue.setPrice(59_400);
  expect(venue.fills().at(-1)).toMatchObject({ price: 59_500, quantity: 0.05 });
  await expect(amend({ newSlTriggerPx: '59000' })).rejects.toThrow('51527');
  const history = await client.fetchClosedOrders(S, undefined, undefined, { trigger: true, ordType: 'conditional' });
  expect(history).toMatchObject([{ id }]);
});

test('okx creates an attached stop only once the entry has filled completely', async () => {
  const { venue, order } = await connectTrader('okx');
  const attachAlgoOrds = [{ attachAlgoClOrdId: 'attached', slTriggerPx: '59000', slOrdPx: '-1' }];
  venue.partialFillNext(0.5);
  await order('buy', 0.1, { attachAlgoOrds });
  expect(venue.restingStops()).toEqual([]);
  await order('buy', 0.1, { attachAlgoOrds });
  expect(venue.restingStops()).toMatchObject([{ clientId: 'attached', side: 'sell', quantity: 0.1 }]);
});

test('binance refuses a stop on the plain endpoint, whose cancel-all leaves stops', async () => {
  const { client, venue } = await protectedLong('binance');
  const plain = { symbol: 'BTCUSDT', side: 'SELL', type: 'STOP_MARKET', quantity: '0.1', stopPrice: '59000' };
  await expect(client.fapiPrivatePostOrder(plain)).rejects.toThrow('-4120');
  await client.cancelAllOrders(S);
  expect(venue.restingStops()).toHaveLength(1);
  await client.cancelAllOrders(S, { trigger: true });
  expect(await client.fetchOrders(S, undefined, undefined, { trigger: true })).toMatchObject([{ status: 'canceled' }]);
});
