import { expect, it } from 'vitest';
import { simulatedBroker, VENUE_IDS } from '../../support/exchange.ts';
import { buy, once, stop } from './replies.ts';

const status = (status, retryAfterSeconds) => ({ kind: 'status', status, retryAfterSeconds });
const code = (code, status) => ({ kind: 'code', code, status });
const EVERYTHING = ['balance', 'findOrder', 'send', 'placeStop'];

/** Which calls the adapter keeps from the venue after the fault. */
async function heldAfter(id, refused, fault) {
  const { broker, venue } = await simulatedBroker(id);
  await broker.send(buy('entry'));
  const calls = {
    balance: () => broker.balance(),
    findOrder: () => broker.findOrder('entry'),
    send: () => broker.send(buy('add')),
    placeStop: () => broker.placeStop(stop('stop')),
  };
  venue.setFault(once(fault));
  await expect(calls[refused]()).rejects.toThrow();

  const held = [];
  for (const [name, call] of Object.entries(calls)) {
    const asked = venue.requests().length;
    const error = await call().then(
      () => null,
      (error) => error,
    );
    if (venue.requests().length === asked) held.push(name);
    expect(error?.kind).toBe(held.includes(name) ? 'retry' : undefined);
  }
  expect(venue.earlyRequests()).toBe(0);
  return held;
}

it.each([
  ['okx', 'balance', status(429, 30), ['balance']],
  ['okx', 'findOrder', status(429), ['findOrder']],
  ['okx', 'send', code(50011, 200), ['send']],
  ['okx', 'send', code(50013), ['send']],
  ['okx', 'balance', { kind: 'html', status: 403 }, ['balance']],
  ['okx', 'balance', status(503, 3600), ['balance']],
  ['binance', 'balance', status(503, 3600), ['balance']],
  ['binance', 'balance', status(429, 30), EVERYTHING],
  ['binance', 'balance', status(418, 30), EVERYTHING],
  ['binance', 'balance', code(-1003, 400), EVERYTHING],
  ['binance', 'balance', { kind: 'html', status: 403 }, EVERYTHING],
  ['binance', 'send', code(-1015), ['send', 'placeStop']],
])('on %s, %s meeting %j holds back %j', async (id, refused, fault, held) => {
  expect(await heldAfter(id, refused, fault)).toEqual(held);
});

it.each(
  VENUE_IDS.flatMap((id) => [
    [id, status(429, 30), 30_000],
    [id, status(418, 3600), 3_600_000],
    [id, status(429), 2000],
    [id, status(418), 120_000],
  ]),
)('on %s, sends no order after %j until %i ms have passed', async (id, fault, ms) => {
  const { broker, venue, clock } = await simulatedBroker(id);
  venue.setFault(once(fault));
  await expect(broker.send(buy('first'))).rejects.toMatchObject({ kind: 'retry' });
  clock.advance(ms - 1);
  await expect(broker.send(buy('second'))).rejects.toMatchObject({ kind: 'retry' });
  clock.advance(1);
  await broker.send(buy('third'));
  expect(venue.orders()).toMatchObject([{ clientId: 'third' }]);
});

it("doubles an OKX endpoint's wait although others answer", async () => {
  const { broker, venue, clock } = await simulatedBroker('okx');
  const isBalance = ({ path }) => path.endsWith('/balance');
  venue.setFault((request) => (isBalance(request) ? status(429) : undefined));
  for (let second = 0; second < 15; second++) {
    await broker.balance().catch(() => broker.book());
    clock.advance(1000);
  }
  const times = venue
    .requests()
    .filter(isBalance)
    .map(({ receivedMs }) => receivedMs);
  expect(times.map((time) => time - times[0])).toEqual([0, 2000, 6000, 14_000]);
});
