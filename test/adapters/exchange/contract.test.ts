// What the order desk may rely on, whichever broker is plugged in.
import { describe, expect, it } from 'vitest';
import { PaperBroker } from '../../../src/adapters/paper/broker.ts';
import { HOUR_MS } from '../../../src/lib/time.ts';
import { manualClock, simulatedBroker } from '../../support/exchange.ts';

function paper() {
  const clock = manualClock();
  const contract = {
    quantityStep: 0.001,
    minQuantity: 0.001,
    maxQuantity: 0,
    minValue: 0,
    priceStep: 0.1,
    takerFeePct: 0.05,
  };
  const broker = new PaperBroker({ capital: 10_000, contract, slippagePct: 0, limits: { leverage: 2 } });
  let price = 50_000;
  const mark = (to, swept) => {
    price = to;
    broker.simulation.mark({ time: clock.now(), price, swept });
  };
  mark(price, false);
  broker.simulation.expectFunding([{ time: Date.UTC(2025, 5, 2, 16), rate: 0.0001 }]);
  const wait = (ms) => {
    clock.advance(ms);
    mark(price, false);
  };
  return { broker, clock, wait, sweepTo: (to) => mark(to, true), gapTo: (to) => mark(to, false) };
}

const onVenue = (id) => async () => {
  const { broker, clock, venue } = await simulatedBroker(id, { loopback: true });
  return { broker, clock, wait: clock.advance, sweepTo: (to) => venue.setPrice(to), gapTo: (to) => venue.gapPrice(to) };
};

const FLAT = { position: 0, orders: [] };
const buy = (id, quantity = 0.029) => ({ id, side: 'buy', quantity, reduceOnly: false });
const close = (id, quantity = 0.029) => ({ id, side: 'sell', quantity, reduceOnly: true });
const stop = (id, price = 49_000) => ({ id, side: 'sell', quantity: 0.029, price });

describe.each([
  ['paper', paper],
  ['okx', onVenue('okx')],
  ['binance', onVenue('binance')],
])('the %s broker', (_name, open) => {
  async function long() {
    const rig = await open();
    await rig.broker.send(buy('entry'));
    await rig.broker.placeStop(stop('stop'));
    rig.wait(1000);
    return rig;
  }

  it('starts flat, with its money and no history', async () => {
    const { broker, clock } = await open();
    expect(await broker.book()).toMatchObject(FLAT);
    expect(await broker.balance()).toEqual({ total: 10_000, free: 10_000 });
    expect(await broker.ledger(clock.now() - HOUR_MS)).toEqual([]);
    expect(await broker.findOrder('never')).toBeNull();
    expect(await broker.findStop('never')).toBeNull();
  });

  it('fills in coins, and ties the fill to our id', async () => {
    const { broker, clock } = await open();
    await broker.send(buy('entry'));
    const order = await broker.findOrder('entry');
    expect(order).toEqual({ venueId: expect.any(String), filled: 0.029, working: false });
    expect(await broker.ledger(clock.now())).toEqual([
      {
        kind: 'fill',
        id: expect.any(String),
        venueId: order.venueId,
        time: clock.now(),
        side: 'buy',
        quantity: 0.029,
        price: 50_000,
        fee: expect.closeTo(0.725, 8),
        forced: false,
      },
    ]);
    expect((await broker.book()).position).toBe(0.029);
    expect(await broker.ledger(clock.now() + 1)).toEqual([]);
  });

  it('shows a short as negative, and stops it from above', async () => {
    const { broker, sweepTo } = await open();
    await broker.send({ id: 'entry', side: 'sell', quantity: 0.007, reduceOnly: false });
    await broker.placeStop({ id: 'stop', side: 'buy', quantity: 0.007, price: 51_000 });
    expect(await broker.book()).toMatchObject({ position: -0.007, orders: [{ id: 'stop' }] });
    sweepTo(51_200);
    expect(await broker.book()).toMatchObject(FLAT);
  });

  it('counts open profit in the total, and margin against what is free', async () => {
    const { broker, sweepTo } = await long();
    sweepTo(51_000);
    expect(await broker.balance()).toEqual({ total: expect.closeTo(10_028.275, 6), free: expect.closeTo(9274.275, 6) });
  });

  it('rejects what the margin cannot carry, and what is under the minimum', async () => {
    const { broker } = await open();
    await expect(broker.send(buy('huge', 1))).rejects.toMatchObject({ kind: 'rejected' });
    await expect(broker.send(buy('tiny', 0.00001))).rejects.toMatchObject({ kind: 'rejected' });
    expect(await broker.findOrder('huge')).toBeNull();
    expect(await broker.book()).toMatchObject(FLAT);
  });

  it('keeps one stop when its id is placed twice', async () => {
    const { broker } = await long();
    await broker.placeStop(stop('stop'));
    expect((await broker.book()).orders.map(({ id }) => id)).toEqual(['stop']);
    expect(await broker.findStop('stop')).toEqual({ state: 'resting', venueId: null });
  });

  it('lets a new stop rest before the old one is cancelled', async () => {
    const { broker } = await long();
    await broker.placeStop(stop('tighter', 49_500));
    expect((await broker.book()).orders.map(({ id }) => id).sort()).toEqual(['stop', 'tighter']);
    await broker.cancelStop('stop');
    expect((await broker.book()).orders.map(({ id }) => id)).toEqual(['tighter']);
    expect(await broker.findStop('stop')).toEqual({ state: 'gone', venueId: null });
  });

  it('says when price is already past a stop', async () => {
    const { broker } = await long();
    await expect(broker.placeStop(stop('late', 50_100))).rejects.toMatchObject({ kind: 'would_trigger' });
    expect((await broker.book()).orders.map(({ id }) => id)).toEqual(['stop']);
  });

  it('ties the fill of a fired stop to that stop', async () => {
    const { broker, clock, sweepTo } = await long();
    sweepTo(48_900);
    const { state, venueId } = await broker.findStop('stop');
    expect(state).toBe('fired');
    expect(await broker.ledger(clock.now())).toMatchObject([{ venueId, side: 'sell', quantity: 0.029, forced: false }]);
    expect(await broker.book()).toMatchObject(FLAT);
  });

  it('fills a stop at the far side of a gap', async () => {
    const { broker, clock, gapTo } = await long();
    gapTo(47_000);
    expect(await broker.ledger(clock.now())).toMatchObject([{ price: 47_000 }]);
  });

  it('cancels a stop that has fired or never was without complaint', async () => {
    const { broker, sweepTo } = await long();
    sweepTo(48_900);
    await broker.cancelStop('stop');
    await broker.cancelStop('never');
    expect((await broker.findStop('stop')).state).toBe('fired');
  });

  it('does not reverse when a close follows the stop', async () => {
    const { broker, sweepTo } = await long();
    sweepTo(48_900);
    await expect(broker.send(close('exit'))).rejects.toMatchObject({ kind: 'rejected' });
    expect(await broker.book()).toMatchObject(FLAT);
  });

  it('opens nothing with a stop that was left behind', async () => {
    const { broker, sweepTo } = await long();
    await broker.send(close('exit'));
    sweepTo(48_000);
    expect(await broker.book()).toMatchObject(FLAT);
    expect((await broker.findStop('stop')).state).toBe('gone');
  });

  it('lists fills and funding in order, adding up to the balance', async () => {
    const { broker, wait, sweepTo } = await long();
    wait(6 * HOUR_MS);
    sweepTo(51_000);
    await broker.send(close('exit'));
    const [entry, funding, exit, ...rest] = await broker.ledger(0);
    expect(rest).toEqual([]);
    expect(funding).toMatchObject({
      kind: 'funding',
      time: Date.UTC(2025, 5, 2, 16),
      amount: expect.closeTo(0.145, 8),
    });
    const profit = (exit.price - entry.price) * 0.029 - entry.fee - exit.fee - funding.amount;
    expect((await broker.balance()).total).toBeCloseTo(10_000 + profit, 6);
  });

  it('marks a liquidation as forced', async () => {
    const { broker, clock, gapTo } = await long();
    gapTo(20_000);
    expect(await broker.ledger(clock.now())).toMatchObject([{ side: 'sell', quantity: 0.029, forced: true }]);
    expect((await broker.book()).position).toBe(0);
  });
});
