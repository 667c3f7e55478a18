// What the venue, the account's owner or the machine's clock can change while the daemon runs.
import { describe, expect, it } from 'vitest';
import { checkExchange, createExchange } from '../../../src/adapters/exchange/index.ts';
import { CancelDenied, ExitBlocked } from '../../../src/domain/broker.ts';
import { floorTo, HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { manualClock, simulatedBroker, simulatedExchange, VENUE_IDS } from '../../support/exchange.ts';
import { buy, once, rewriting, stop } from './replies.ts';

const exit = (quantity = 0.02) => ({ id: 'exit', side: 'sell', quantity, reduceOnly: true });
const refusal = (kind, pattern) => ({ kind, message: expect.stringMatching(pattern) });

async function holding(id, quantity = 0.02) {
  const rig = await simulatedBroker(id);
  await rig.broker.send(buy('entry', quantity));
  return rig;
}

/** A machine whose wall clock can step, and whose monotonic clock can stand still, while the venue's runs true. */
async function onSteppingClock(id) {
  const rig = await simulatedExchange(id);
  const machine = { stepMs: 0, bootedAt: rig.clock.now() - HOUR_MS };
  const clock = { now: () => rig.clock.now() + machine.stepMs, monotonic: () => rig.clock.now() - machine.bootedAt };
  let stored = 'null';
  const holdStore = { load: () => JSON.parse(stored), save: (value) => (stored = JSON.stringify(value)) };
  const start = () => createExchange({ ...rig.parts, clock, holdStore });
  const exchange = await start();
  return { ...rig, machine, start, exchange, broker: await exchange.broker() };
}

describe.each(VENUE_IDS)('on %s', (id) => {
  it('the entry check restores leverage, rereads the rules and refuses hedge mode', async () => {
    const { broker, venue, config } = await simulatedBroker(id);
    venue.setLeverageByHand(75);
    venue.changeContract({ step: 0.01, tick: 5 });
    await broker.checkEntry();
    await broker.send(buy('entry'));
    expect(venue.position().liquidationPrice).toBeLessThan(50_000 * (1 - 0.9 / config.limits.leverage));
    expect(broker.contract).toMatchObject({ quantityStep: 0.01, priceStep: 5 });
    venue.configure({ hedgeMode: true });
    await expect(broker.checkEntry()).rejects.toMatchObject(refusal('config', /One-way/));
  });

  it('a stop and an exit go through after the steps have widened', async () => {
    const { broker, venue } = await holding(id, 0.023);
    venue.changeContract({ step: 0.01, tick: 5 });
    await broker.placeStop({ ...stop('stop', 0.023), price: 49_001.1 });
    expect(venue.restingStops()).toMatchObject([{ triggerPrice: 49_005, quantity: 0.03 }]);
    venue.changeContract({ step: 0.02 });
    await broker.send(exit(0.023));
    expect(venue.position()).toBeNull();
    expect(await broker.findOrder('exit')).toMatchObject({ filled: 0.023 });
  });

  it('an entry refused for its step is not resent, and the rules are reread', async () => {
    const { broker, venue } = await simulatedBroker(id);
    venue.changeContract({ step: 0.01 });
    await expect(broker.send(buy('entry', 0.023))).rejects.toMatchObject({ kind: 'rejected' });
    expect([venue.orders(), broker.contract.quantityStep]).toEqual([[], 0.01]);
  });

  it('the exit broker starts where the checks would refuse, and opens nothing', async () => {
    const { venue, parts } = await holding(id);
    venue.configure({ canWithdraw: true, marketOpen: false });
    venue.setLeverageByHand(75);
    venue.setFault(({ path }) => (/time$|trade-fee|commissionRate/.test(path) ? { kind: 'html' } : undefined));
    const broker = await (await createExchange(parts)).exitBroker();
    venue.configure({ marketOpen: true });
    await expect(broker.send(buy('add'))).rejects.toMatchObject({ kind: 'config' });
    await broker.send(exit());
    expect([venue.position(), venue.leverage()]).toEqual([null, 75]);
  });

  it('the book describes each resting order', async () => {
    const { broker, venue } = await holding(id);
    await broker.placeStop(stop('stop'));
    const limitId = venue.tradeByHand({ side: 'buy', quantity: 0.01, limitPrice: 45_000 });
    const venueId = venue.restingStops()[0].id;
    expect(await broker.book()).toMatchObject({
      orders: [
        { id: 'stop', venueId, kind: 'stop', side: 'sell', price: 49_000, quantity: 0.02, reduceOnly: true },
        { venueId: limitId, kind: 'limit', side: 'buy', price: 45_000, quantity: 0.01, reduceOnly: false },
      ],
    });
  });

  it('a denied cancellation is reported while the stop rests', async () => {
    const { broker, venue } = await holding(id);
    await broker.placeStop(stop('stop'));
    venue.configure({ denyCancels: true });
    await expect(broker.cancelStop('stop')).rejects.toBeInstanceOf(CancelDenied);
    venue.cancelByHand(venue.restingStops()[0].id);
    await broker.cancelStop('stop');
  });

  it.each([
    ['a step forward', (machine) => (machine.stepMs = 2 * HOUR_MS)],
    ['a step back', (machine) => (machine.stepMs = -2 * HOUR_MS)],
    ['a reboot', (machine, now) => (machine.bootedAt = now)],
  ])('a ban lasts exactly its time across a restart and %s', async (_what, disturb) => {
    const { broker, venue, clock, machine, start } = await onSteppingClock(id);
    venue.setFault(once({ kind: 'status', status: 418, retryAfterSeconds: 600 }));
    await expect(broker.balance()).rejects.toMatchObject({ kind: 'retry' });
    clock.advance(MINUTE_MS);
    disturb(machine, clock.now());
    const restarted = await start();
    const balance = async () => (await restarted.exitBroker()).balance();
    clock.advance(9 * MINUTE_MS - 1);
    await expect(balance()).rejects.toMatchObject({ kind: 'retry' });
    clock.advance(1);
    expect(await balance()).toMatchObject({ total: 10_000 });
    expect(venue.earlyRequests()).toBe(0);
  });

  it('a step of the clock moves no fill, and puts no request between an entry and its stop', async () => {
    const { broker, venue, machine } = await onSteppingClock(id);
    const before = venue.requests().length;
    await broker.send(buy('entry'));
    machine.stepMs = 2 * HOUR_MS;
    await broker.placeStop(stop('stop'));
    expect(venue.requests().slice(before)).toMatchObject([{ method: 'POST' }, { method: 'POST' }]);
    expect(await broker.ledger(venue.advance())).toMatchObject([{ time: venue.fills()[0].timeMs }]);
  });

  it("the venue's time is right after a suspend", async () => {
    const { exchange, clock, machine } = await onSteppingClock(id);
    clock.advance(3 * HOUR_MS);
    machine.bootedAt += 3 * HOUR_MS;
    const lastHour = floorTo(clock.now(), HOUR_MS) - HOUR_MS;
    expect(await exchange.market.candles(HOUR_MS, lastHour)).toHaveLength(1);
    expect(exchange.clock.now()).toBe(clock.now());
  });

  it('a blank fee is booked at the taker rate', async () => {
    const { broker, venue } = await holding(id);
    venue.configure({ blankFees: true });
    expect(await broker.ledger(0)).toMatchObject([{ quantity: 0.02, fee: 0.5 }]);
  });

  it('spoilNextPrice changes only the next ticker reply', async () => {
    const { exchange, venue } = await simulatedExchange(id);
    venue.spoilNextPrice(10);
    expect([await exchange.market.price(), await exchange.market.price()]).toMatchObject([
      { price: 500_000 },
      { price: 50_000 },
    ]);
  });
});

it.each([
  ['binance', -4411, /agreement for TradFi/],
  ['okx', 54092, /TradFi disclaimer/],
  ['okx', 50060, /identity/],
  ...[51155, 50033, 50051, 50052, 50059].map((code) => ['okx', code, /EU and the US/]),
])('on %s, an entry refused with %i says how to fix the account', async (id, entryRefusalCode, fix) => {
  const { broker, venue } = await holding(id);
  venue.configure({ entryRefusalCode });
  await expect(broker.send(buy('add'))).rejects.toMatchObject(refusal('config', fix));
  await broker.send(exit());
});

describe('OKX', () => {
  it('amends a stop where a second one is refused, and keeps the old one if that fails', async () => {
    const { broker, venue } = await holding('okx');
    venue.configure({ rejectSecondStop: true });
    await broker.placeStop(stop('stop', 0.01));
    await expect(broker.placeStop(stop('second'))).rejects.toMatchObject({ kind: 'rejected' });
    venue.changeContract({ tick: 5 });
    await broker.amendStop({ ...stop('stop'), price: 49_501 });
    await expect(broker.amendStop({ ...stop('stop'), price: 51_000 })).rejects.toMatchObject({ kind: 'would_trigger' });
    expect(venue.restingStops()).toMatchObject([{ clientId: 'stop', triggerPrice: 49_505, quantity: 0.02 }]);
  });

  it('gives a candle only once it is confirmed', async () => {
    const clock = manualClock(Date.UTC(2025, 5, 2, 10, 30, 5));
    const { exchange } = await simulatedExchange('okx', { clock, venue: { candleLagMs: 10_000 } });
    const from = Date.UTC(2025, 5, 2, 10, 28);
    expect(await exchange.market.candles(MINUTE_MS, from)).toHaveLength(1);
    clock.advance(5000);
    expect(await exchange.market.candles(MINUTE_MS, from)).toHaveLength(2);
  });

  it.each(['https://eea.okx.com', 'https://us.okx.com'])('has doctor fail an account on %s', async (base_url) => {
    // The in-process venue ignores the host, so nothing leaves the test.
    const { parts } = await simulatedExchange('okx', { config: { exchange: { base_url } } });
    const failed = (await checkExchange(parts)).filter(({ ok }) => !ok);
    expect(failed).toMatchObject([{ detail: expect.stringContaining('cannot trade USDT perpetuals') }]);
  });
});

describe('Binance', () => {
  it.each([-2022, -4118])('names the limit order that blocks an exit with %i', async (code) => {
    const { broker, venue } = await holding('binance');
    const venueId = venue.tradeByHand({ side: 'sell', quantity: 0.02, reduceOnly: true, limitPrice: 60_000 });
    if (code === -2022) venue.configure({ limitsBlockCloses: true });
    else venue.setFault(once({ kind: 'code', code }));
    const error = await broker.send(exit()).catch((error) => error);
    expect(error).toBeInstanceOf(ExitBlocked);
    expect(error.message).toContain(`Cancel order ${venueId} (sell 0.02`);
    venue.cancelByHand(venueId);
    await broker.send(exit());
    await expect(broker.send(exit())).rejects.not.toBeInstanceOf(ExitBlocked);
  });

  it('takes an old last trade for a quiet market only while the mark price agrees with it', async () => {
    const venue = { quietMs: 3 * MINUTE_MS };
    const quiet = await simulatedExchange('binance', { venue });
    expect(await quiet.exchange.market.price()).toMatchObject({ price: 50_000 });
    const wrap = rewriting(/premiumIndex/, (body) => ({ ...body, markPrice: '48000' }));
    const stuck = await simulatedExchange('binance', { venue, wrap });
    await expect(stuck.exchange.market.price()).rejects.toMatchObject(refusal('retry', /180 s old/));
  });
});
