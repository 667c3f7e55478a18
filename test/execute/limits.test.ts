import { expect, it } from 'vitest';
import { command } from '../../src/loop/control.ts';
import { holding, isOrder, started } from './support.ts';

const isTicker = ({ path }) => /ticker/.test(path);

it.each([
  ['okx', { kind: 'status', status: 429 }],
  ['okx', { kind: 'code', code: 50013 }],
  ['binance', { kind: 'status', status: 503, retryAfterSeconds: 3600 }],
])('flattens on %s while the ticker answers %j', async (id, fault) => {
  const live = await holding(id);
  live.always(isTicker, fault);
  await live.guard();
  command(live.journal, 'flatten');
  await live.rounds(2);
  live.expectFlat();
  expect(live.venue.earlyRequests()).toBe(0);
});

it("gives a new position its stop while OKX's bills are refused", async () => {
  const live = await started('okx');
  live.always(({ path }) => path.endsWith('/bills') && live.sent(isOrder).length > 0, { kind: 'status', status: 429 });
  await live.say('open_long');
  expect(live.venue.restingStops()).toMatchObject([{ quantity: 0.04 }]);
  live.venue.setFault();
  await live.rounds(2);
  live.expectGuarded(0.04, 49_000);
});

it('keeps an entry that OKX executed and then called busy', async () => {
  const live = await started('okx');
  live.once(isOrder, { kind: 'code', code: 50013, executed: true });
  expect(await live.say('open_long')).toMatchObject({ executed: true });
  live.expectGuarded(0.04, 49_000);
  expect(live.sent(isOrder)).toHaveLength(1);
});

it("books an entry and its stop while Binance's list of forced orders is down", async () => {
  const live = await started('binance');
  live.always(({ path }) => path.endsWith('/forceOrders'), { kind: 'code', code: -1000 });
  await live.say('open_long');
  live.expectGuarded(0.04, 49_000);
  live.venue.setPrice(48_900);
  await live.rounds(2);
  live.expectFlat();
});

it('sends Binance nothing until a ban has ended, and keeps its stop', async () => {
  const live = await holding('binance');
  live.once(() => true, { kind: 'status', status: 418, retryAfterSeconds: 120 });
  await live.rounds(12);
  await live.say('add_long');
  expect(live.alerts()).toContain('venue');
  await live.rounds(24);
  expect(live.venue.earlyRequests()).toBe(0);
  expect(live.status().troubles.venue).toBeUndefined();
  live.expectGuarded(0.04);
});
