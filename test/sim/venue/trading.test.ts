import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { connect, connectTrader, DAY, EXCHANGES, HOUR, S, START } from './client.ts';

describe.each(EXCHANGES)('%s orders', (exchange) => {
  test('a round trip books profit, fees and funding', async () => {
    const { client, venue, clock, order, size } = await connectTrader(exchange);
    const entry = await order('buy', 0.1, { clientOrderId: 'entry1' });
    expect(entry.average).toBeUndefined();
    const found = await client.fetchOrder('', S, { clientOrderId: 'entry1' });
    expect(found).toMatchObject({ id: venue.orders()[0].id, status: 'closed', filled: size(0.1), average: 60_000 });
    expect(await client.fetchOrder(entry.id, S)).toMatchObject({ clientOrderId: 'entry1' });

    venue.setPrice(61_000);
    const [position] = await client.fetchPositions([S]);
    expect(position).toMatchObject({ side: 'long', contracts: size(0.1), entryPrice: 60_000, unrealizedPnl: 100 });
    expect(position.marginMode).toBe('isolated');
    expect((await client.fetchBalance()).USDT).toMatchObject({ total: 10_097, free: 9397 });

    clock.ms += 8 * HOUR;
    await order('sell', 0.1, { reduceOnly: true });
    const trades = await client.fetchMyTrades(S, START);
    expect(trades.map((trade) => trade.fee.cost)).toEqual([3, 3.05]);
    expect(Number(trades[1].info.fillPnl ?? trades[1].info.realizedPnl)).toBe(100);
    expect((await client.fetchFundingHistory(S, START)).map((row) => row.amount)).toEqual([-0.61]);
    expect(venue.account()).toMatchObject({ wallet: 10_093.34, realizedPnl: 100, fees: 6.05, funding: 0.61 });
  });

  test('a client id is refused while its order is open, and trades again once filled', async () => {
    const { client, venue, order, size, mode, code } = await connectTrader(exchange);
    await order('buy', 0.01, { clientOrderId: 'twice' });
    await order('buy', 0.01, { clientOrderId: 'twice' });
    expect(venue.position().quantity).toBe(0.02);
    await client.createOrder(S, 'limit', 'buy', size(0.01), 59_000, { ...mode, clientOrderId: 'rests' });
    await expect(order('buy', 0.01, { clientOrderId: 'rests' })).rejects.toThrow(code(51016, -4116));
    await expect(client.fetchOrder('', S, { clientOrderId: 'never' })).rejects.toThrow(code(51603, -2013));
    await expect(order('buy', 0.01, { clientOrderId: 'no spaces' })).rejects.toThrow(code(51000, -4015));
  });

  test('a limit order rests, can be amended or cancelled, and fills as maker', async () => {
    const { client, venue, size, mode, code } = await connectTrader(exchange);
    const first = await client.createOrder(S, 'limit', 'buy', size(0.1), 59_000, mode);
    const byHand = venue.tradeByHand({ side: 'buy', quantity: 0.1, limitPrice: 58_000 });
    expect((await client.fetchOpenOrders(S)).map(({ id }) => id).sort()).toEqual([first.id, byHand]);
    await client.cancelOrder(byHand, S);
    await client.editOrder(first.id, S, 'limit', 'buy', size(0.1), 59_500);
    venue.setPrice(57_000);
    expect(venue.fills()).toMatchObject([{ price: 59_500, maker: true, fee: 1.19 }]);
    await expect(client.cancelOrder(first.id, S)).rejects.toThrow(code(51400, -2011));
  });

  test('margin must cover the fee too', async () => {
    const { order, venue, code } = await connectTrader(exchange, { balance: 602.99 });
    await expect(order('buy', 0.1)).rejects.toThrow(code(51008, -2019));
    venue.deposit(0.01);
    await order('buy', 0.1);
    expect(venue.account().available).toBe(0);
    expect(() => venue.withdraw(1)).toThrow('margin');
  });

  test('sizes off the step or over the maximum are refused', async () => {
    const { client, order, code } = await connectTrader(exchange);
    await expect(order('buy', 121)).rejects.toThrow(code(51202, -4005));
    client.amountToPrecision = (_, amount) => String(amount);
    await expect(order('buy', 0.01005)).rejects.toThrow(code(51121, -1111));
  });

  test('reduce-only never reverses, while a plain order does', async () => {
    const { venue, order, code } = await connectTrader(exchange);
    await expect(order('sell', 0.1, { reduceOnly: true })).rejects.toThrow(code(51169, -2022));
    await order('buy', 0.1);
    await order('sell', 0.3);
    expect(venue.position()).toMatchObject({ side: 'short', quantity: 0.2 });
    const oversize = await order('buy', 0.5, { reduceOnly: true }).catch((error) => error);
    if (exchange === 'okx') expect(oversize.message).toContain('51112');
    expect(venue.position()?.quantity).toBe(exchange === 'okx' ? 0.2 : undefined);
  });

  test('hedge mode refuses a one-way order and holds both sides', async () => {
    const { client, venue, order, code } = await connectTrader(exchange);
    await client.setPositionMode(true, S);
    expect((await client.fetchPositionMode(S)).hedged).toBe(true);
    await expect(order('buy', 0.1)).rejects.toThrow(code('posSide', -4061));
    await order('buy', 0.1, { hedged: true });
    await order('sell', 0.2, { hedged: true });
    expect((await client.fetchPositions([S])).map(({ side }) => side)).toEqual(['long', 'short']);
    await expect(client.setPositionMode(false, S)).rejects.toThrow(code(59000, -4068));
    venue.closeByHand();
    expect(venue.positions()).toEqual([]);
  });

  test('fills in part, in several rows, with slippage', async () => {
    const { client, venue, clock, order, size } = await connectTrader(exchange, { fillRows: 2, slippagePct: 0.1 });
    venue.partialFillNext(0.4);
    const { id } = await order('buy', 0.1);
    expect(await client.fetchOrder(id, S)).toMatchObject({ filled: size(0.04), average: 60_060.05 });
    expect((await client.fetchMyTrades(S)).map(({ price }) => price).sort()).toEqual([60_060, 60_060.1]);
    venue.partialFillNext(0.5, 2000);
    await order('buy', 0.1);
    expect(await client.fetchOpenOrders(S)).toHaveLength(1);
    clock.ms += 2000;
    expect(venue.position().quantity).toBe(0.14);
  });

  test('liquidates at the maintenance margin and takes no more than was posted', async () => {
    const { client, venue, order } = await connectTrader(exchange);
    await order('buy', 0.1);
    expect((await client.fetchPositions([S]))[0].liquidationPrice).toBeCloseTo(54_000 / 0.996, 1);
    venue.setPrice(54_217);
    expect(venue.position()).not.toBeNull();
    venue.gapPrice(40_000);
    expect(venue.fills().at(-1).origin).toBe('liquidation');
    expect(venue.account().wallet).toBeCloseTo(10_000 - 3 - 600, 1);
    if (exchange === 'okx') expect((await client.fetchPositionsHistory([S]))[0].info.type).toBe('3');
    else expect((await client.fetchMyLiquidations(S))[0].info.clientOrderId).toMatch(/^autoclose-/);
  });

  test('reads back leverage, fees and tiers', async () => {
    const { client, mode, code } = await connectTrader(exchange, { takerFeePct: 0.04 });
    expect(await client.fetchLeverage(S, mode)).toMatchObject({ marginMode: 'isolated', longLeverage: 10 });
    expect((await client.fetchTradingFee(S)).taker).toBe(0.0004);
    expect((await client.fetchMarketLeverageTiers(S))[0].maintenanceMarginRate).toBe(0.004);
    await expect(client.setLeverage(51, 'XAU/USDT:USDT', mode)).rejects.toThrow(code(59102, -4028));
  });

  test('checks the signature, the clock and the key', async () => {
    const { client, venue, order, code } = await connectTrader(exchange);
    venue.configure({ secret: 'other' });
    await expect(client.fetchBalance()).rejects.toThrow(code(50113, -1022));
    venue.configure({ secret: 'test', clockSkewMs: -31_000 });
    await expect(client.fetchBalance()).rejects.toThrow(code(50102, -1021));
    await client.loadTimeDifference();
    venue.configure({ canTrade: false });
    expect((await client.fetchBalance()).USDT.total).toBe(10_000);
    await expect(order('buy', 0.1)).rejects.toThrow(code(50120, -2015));
  });

  test('whatever is traded, the wallet equals the cash that changed hands', async () => {
    const step = fc.record({
      lots: fc.integer({ min: -9, max: 9 }).filter(Boolean),
      price: fc.integer({ min: 58_000, max: 62_000 }),
    });
    const balances = async (steps) => {
      const { venue, order } = await connectTrader(exchange, { balance: 100_000, fillRows: 3 }, 'in-process');
      for (const { lots, price } of steps) {
        venue.setPrice(price);
        await order(lots > 0 ? 'buy' : 'sell', Math.abs(lots) / 100);
      }
      venue.closeByHand();
      const cash = venue
        .fills()
        .reduce(
          (total, { side, quantity, price, fee }) => total + (side === 'buy' ? -1 : 1) * quantity * price - fee,
          0,
        );
      expect(venue.account().wallet).toBeCloseTo(100_000 + cash, 5);
      expect(venue.account().available).toBe(venue.account().wallet);
    };
    await fc.assert(fc.property(fc.array(step, { maxLength: 8 }), balances), { seed: 1, numRuns: 20 });
  });
});

describe('okx alone', () => {
  test('lists a closed position with size zero, and its round trip with all costs', async () => {
    const { client, venue, order, mode } = await connectTrader('okx');
    await order('sell', 0.1);
    venue.setPrice(59_000);
    await client.closePosition(S, undefined, mode);
    expect(await client.fetchPositions([S])).toMatchObject([{ contracts: 0, side: undefined }]);
    expect((await client.fetchPositionsHistory([S]))[0].realizedPnl).toBe(94.05);
  });

  test('refuses an order under HTTP 200, and one past its expTime', async () => {
    const { client, venue, order } = await connectTrader('okx');
    await expect(order('buy', 50)).rejects.toThrow('51008');
    expect(venue.requests().at(-1).reply.status).toBe(200);
    client.headers = { expTime: String(START - 1) };
    await expect(order('buy', 0.1)).rejects.toThrow('50036');
  });

  test('pages fills by bill id, newest first', async () => {
    const { client, order } = await connectTrader('okx', { fillRows: 130 });
    await order('buy', 0.13);
    const ask = async (params) => (await client.privateGetTradeFillsHistory({ instType: 'SWAP', ...params })).data;
    const newest = await ask({});
    const rest = await ask({ after: newest.at(-1).billId });
    expect([newest.length, rest.length, rest.at(-1).fillPx]).toEqual([100, 30, '60000']);
  });

  test('shows transfers, key permissions and the wrong environment', async () => {
    const { client, venue } = await connect('okx', { canWithdraw: true, environment: 'live' });
    venue.withdraw(40);
    expect((await client.fetchTransfers('USDT'))[0].info.balChg).toBe('-40');
    expect((await client.fetchAccounts())[0].info.perm).toContain('withdraw');
    client.setSandboxMode(true);
    await expect(client.fetchBalance()).rejects.toThrow('50101');
  });
});

describe('binance alone', () => {
  test('wants a minimum value, except to reduce', async () => {
    const { venue, order } = await connectTrader('binance');
    await expect(order('buy', 0.001)).rejects.toThrow('-4164');
    await order('buy', 0.002);
    await order('sell', 0.001, { reduceOnly: true });
    expect(venue.position().quantity).toBe(0.001);
  });

  test('gives fills a week at a time', async () => {
    const { client, clock, order } = await connectTrader('binance');
    await order('buy', 0.01);
    clock.ms += 8 * DAY;
    await order('buy', 0.02);
    expect((await client.fetchMyTrades(S, START)).map(({ amount }) => amount)).toEqual([0.01]);
    expect((await client.fetchMyTrades(S)).map(({ amount }) => amount)).toEqual([0.02]);
    const tooLong = { symbol: 'BTCUSDT', startTime: START, endTime: clock.ms };
    await expect(client.fapiPrivateGetUserTrades(tooLong)).rejects.toThrow('-4165');
  });

  test('shows transfers, key permissions, deleveraging and the unsigned agreement', async () => {
    const { client, venue } = await connect('binance', { canWithdraw: true, tradFiAgreed: false });
    venue.deposit(40);
    venue.tradeByHand({ side: 'buy', quantity: 0.01 });
    venue.forceClose('adl');
    expect(await client.fapiPrivateGetIncome({ incomeType: 'TRANSFER' })).toMatchObject([{ income: '40.00000000' }]);
    expect(await client.fapiPrivateGetForceOrders({ symbol: 'BTCUSDT' })).toMatchObject([
      { clientOrderId: 'adl_autoclose' },
    ]);
    expect((await client.sapiGetAccountApiRestrictions()).enableWithdrawals).toBe(true);
    await expect(client.createOrder('XAU/USDT:USDT', 'market', 'buy', 0.01)).rejects.toThrow('-4411');
  });
});
