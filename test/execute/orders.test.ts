import { describe, expect, it } from 'vitest';
import { HOUR_MS } from '../../src/lib/time.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { holding, isOrder, isPositionRead, isStop, started, unstarted } from './support.ts';

describe.each(VENUE_IDS)('entries on %s', (id) => {
  it('finds a filled entry by its client id when the reply times out, and holds one position', async () => {
    const live = await started(id);
    live.once(isOrder, { kind: 'drop-reply', silent: true });
    expect(await live.say('open_long')).toMatchObject({ executed: true });
    await live.rounds(10);
    expect(live.sent(isOrder)).toHaveLength(1);
    live.expectGuarded(0.04, 49_000);
  });

  it('waits for an entry that arrives late, and then gives it a stop', async () => {
    const live = await started(id);
    live.once(isOrder, { kind: 'delay', ms: 9000 });
    await live.say('open_long');
    expect(live.venue.position()).toBeNull();
    await live.rounds(2);
    live.expectGuarded(0.04, 49_000);
  });

  it('never resends an entry that was lost, and trades again once it cannot arrive', async () => {
    const live = await started(id);
    live.once(isOrder, { kind: 'drop-request' });
    expect(await live.say('open_long')).toMatchObject({ executed: false });
    await live.rounds(9);
    expect(live.sent(isOrder)).toHaveLength(1);
    await live.say('open_long');
    live.expectGuarded(0.04);
  });

  it('sizes the stop to what a partial entry filled', async () => {
    const live = await started(id);
    live.venue.partialFillNext(0.5);
    await live.say('open_long');
    live.expectGuarded(0.02, 49_000);
  });

  it('refuses to start in hedge mode, and names the setting', async () => {
    const live = unstarted(id, { venue: { hedgeMode: true } });
    await expect(live.start()).rejects.toThrow(/hedge mode.*Position mode to One-way/);
  });

  it('skips an order below the minimum, says what equity it needs, and never rounds up', async () => {
    const [capital, needed] = { okx: [10, '25.0'], binance: [100, '500.0'] }[id];
    const live = await started(id, { limits: { capital } });
    const { block } = await live.say('open_long');
    expect(block).toEqual({ rule: 'min_order', detail: expect.stringContaining(`needs equity of ${needed}`) });
    expect(live.sent(isOrder)).toEqual([]);
  });

  it('leaves room for the fee when the margin alone would just fit', async () => {
    const live = await started(id, { venue: { balance: 12_000 } });
    live.venue.tradeByHand({ coin: 'ETH', side: 'buy', quantity: 0.2 * live.venue.leverage('ETH') });
    live.venue.withdraw(live.venue.account().available - 1000);
    await live.say('open_long');
    live.expectGuarded({ okx: 0.0395, binance: 0.039 }[id]);
  });

  it('takes the same exposure whether the venue counts contracts or coins', async () => {
    const live = await holding(id);
    const [{ params }] = live.sent(isOrder);
    expect(Number(params.sz ?? params.quantity)).toBe({ okx: 4, binance: 0.04 }[id]);
    expect(live.venue.position()).toMatchObject({ size: 0.04, isolatedMargin: 1000 });
  });

  it('drops an entry when price has run since the signal', async () => {
    const live = await started(id);
    live.once(
      ({ path }) => /ticker/.test(path),
      () => live.venue.gapPrice(50_600),
    );
    expect((await live.say('open_long')).block.rule).toBe('price_moved');
    expect(live.sent(isOrder)).toEqual([]);
  });

  it.each([5000, -5000, 45_000])('corrects a clock that is %i ms off, and the order goes once', async (clockSkewMs) => {
    const live = await started(id);
    live.timeMs += 10_000;
    live.once(
      ({ path }) => /account\/balance$|v3\/account$/.test(path),
      () => live.venue.configure({ clockSkewMs }),
    );
    await live.say('open_long');
    await live.guard();
    expect(live.venue.orders()).toHaveLength(1);
    live.expectGuarded(0.04);
  });
});

describe.each(VENUE_IDS)('the books on %s', (id) => {
  it('reads a position row of size zero as flat', async () => {
    const live = await holding(id);
    await live.say('close');
    const row = {
      okx: { code: '0', msg: '', data: [{ instId: 'BTC-USDT-SWAP', pos: '0', mgnMode: 'cross', posSide: 'net' }] },
      binance: [{ symbol: 'BTCUSDT', positionAmt: '0.000', positionSide: 'BOTH' }],
    }[id];
    live.always(isPositionRead, { kind: 'html', body: JSON.stringify(row) });
    await live.guard();
    expect(live.status()).toMatchObject({ state: 'active', position: null });
    live.expectFlat();
  });

  it.each(['html', 'stall'])('takes a positions reply spoiled by %s as unknown, and the stop stays', async (kind) => {
    const live = await holding(id);
    live.always(isPositionRead, { kind });
    await live.rounds(8);
    expect((await live.say('add_long')).block.rule).toBe('venue');
    expect(live.sent(isStop)).toHaveLength(1);
    expect(live.alerts()).toEqual(['venue']);
    live.expectGuarded(0.04);
  });

  it.each([
    ['hard_stop', 49_000, (venue) => venue.setPrice(48_000)],
    ['manual', 50_000, (venue) => venue.closeByHand()],
    ['liquidation', expect.closeTo(25_000, -2), (venue) => venue.gapPrice(20_000)],
  ])('turns a %s close into a closed trade with its real fills, and a review', async (reason, price, close) => {
    const live = await holding(id);
    close(live.venue);
    await live.guard();
    await live.run((daemon) => daemon.learn());
    const fills = [{ price: 50_000 }, { side: 'sell', quantity: 0.04, price }];
    expect(live.trades()).toMatchObject([{ exit_reason: reason, fills, review: { outcome: 'loss' } }]);
    live.expectFlat();
  });

  it("books the venue's own profit when fills are away from the quote, with fees and funding", async () => {
    const live = await holding(id, { venue: { slippagePct: 0.1, fillRows: 3, fundingRate: 0.002 } });
    await live.say('add_long');
    await live.guard(9 * HOUR_MS);
    live.venue.setPrice(50_400);
    await live.say('close');
    const { fees, funding } = live.venue.account();
    expect(funding).toBeGreaterThan(10);
    expect(live.trades()).toMatchObject([
      { adds: 1, fees: expect.closeTo(fees, 6), funding: expect.closeTo(funding, 6) },
    ]);
    live.expectFlat();
  });

  it.each([
    ['withdraw', 5000],
    ['deposit', 10_000],
  ])('sees no profit, no loss and no breaker in a %s', async (transfer, amount) => {
    const live = await holding(id);
    const before = live.status();
    live.venue[transfer](amount);
    await live.guard();
    await live.run((daemon) => daemon.recordMarket());
    await live.guard();
    const { daily_loss_pct, drawdown_pct } = before;
    expect(live.status()).toMatchObject({ state: 'active', daily_loss_pct, drawdown_pct });
    await live.say('close');
    expect(live.trades()).toMatchObject([{ net_pnl: -2 }]);
  });
});
