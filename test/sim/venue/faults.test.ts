import { describe, expect, test } from 'vitest';
import { connect, connectTrader, EXCHANGES, S } from './client.ts';

const isWrite = (request) => request.method === 'POST';
const PAIRS = EXCHANGES.flatMap((exchange) => ['loopback', 'in-process'].map((transport) => [exchange, transport]));

describe.each(PAIRS)('%s faults, %s', (exchange, transport) => {
  const timeUrl = exchange === 'okx' ? 'https://venue.test/api/v5/public/time' : 'https://venue.test/fapi/v1/time';

  test.each([
    [{ kind: 'drop-request' }, 0],
    [{ kind: 'drop-reply' }, 1],
    [{ kind: 'status', status: 503 }, 0],
    [{ kind: 'status', status: 503, executed: true }, 1],
    [{ kind: 'code', code: exchange === 'okx' ? 51149 : -1007, executed: true }, 1],
  ])('%j fails the order and leaves %i fills', async (fault, fills) => {
    const { venue, order } = await connectTrader(exchange, {}, transport);
    venue.setFault(() => fault);
    await expect(order('buy', 0.1)).rejects.toThrow();
    expect(venue.fills()).toHaveLength(fills);
    expect(venue.requests().at(-1).fault).toBe(fault.kind);
  });

  test('a delayed order executes later, unless its timestamp has lapsed by then', async () => {
    const { venue, clock, order } = await connectTrader(exchange, {}, transport);
    const sentMs = clock.ms;
    for (const ms of [4000, 31_000]) {
      venue.setFault(() => ({ kind: 'delay', ms }));
      await expect(order('buy', 0.1)).rejects.toThrow();
    }
    expect(venue.fills()).toEqual([]);
    clock.ms += 60_000;
    expect(venue.fills()).toMatchObject([{ timeMs: sentMs + 4000 }]);
  });

  test('a stale read misses an order that has filled', async () => {
    const { client, venue, clock, order, code } = await connectTrader(exchange, {}, transport);
    venue.setFault(() => ({ kind: 'stale', ageMs: 500 }));
    const { id } = await order('buy', 0.1);
    expect(await client.fetchPositions([S])).toEqual([]);
    await expect(client.fetchOrder(id, S)).rejects.toThrow(code(51603, -2013));
    clock.ms += 500;
    expect(await client.fetchPositions([S])).toHaveLength(1);
  });

  test('a ban lasts until Retry-After, and early requests are counted', async () => {
    const { venue, clock, send } = await connect(exchange, {}, transport);
    venue.setFault(() => ({ kind: 'status', status: 418, retryAfterSeconds: 120 }));
    await send(timeUrl);
    venue.setFault();
    clock.ms += 20_000;
    const early = await send(timeUrl);
    expect([early.status, early.headers.get('retry-after')]).toEqual([418, '100']);
    clock.ms += 100_000;
    expect([(await send(timeUrl)).status, venue.earlyRequests()]).toEqual([200, 1]);
  });

  test('serves a proxy page, and a body that stalls', async () => {
    const { venue, send } = await connect(exchange, {}, transport);
    venue.setFault(() => ({ kind: 'html', status: 524 }));
    const page = await send(timeUrl);
    expect([page.status, await page.text()]).toEqual([524, expect.stringContaining('<html>')]);
    venue.setFault(() => ({ kind: 'stall' }));
    const timeout = new AbortController();
    const stalled = await send(timeUrl, { signal: timeout.signal });
    setTimeout(() => timeout.abort(), 20);
    await expect(stalled.text()).rejects.toThrow('aborted');
  });

  test('holds an order before or after it executes', async () => {
    const { venue, order } = await connectTrader(exchange, {}, transport);
    const [before, after] = [venue.hold('before', isWrite), venue.hold('after', isWrite)];
    const failure = order('buy', 0.1).catch((error) => error);
    await before.reached;
    expect(venue.position()).toBeNull();
    before.release();
    await after.reached;
    expect(venue.position().quantity).toBe(0.1);
    after.drop();
    expect(await failure).toBeInstanceOf(Error);
  });
});

test.each([
  ['okx', 10],
  ['binance', 480],
])('%s can enforce its rate limit', async (exchange, allowed) => {
  const { client, venue, clock } = await connect(exchange, { rateLimits: true, logRequests: false }, 'in-process');
  clock.ms += 60_000;
  for (let call = 0; call < allowed; call++) await client.fetchBalance();
  await expect(client.fetchBalance()).rejects.toThrow(/50011|-1003/);
  expect(venue.requests()).toEqual([]);
});
