import { describe, expect, it } from 'vitest';
import { simulatedBroker, VENUE_IDS } from '../../support/exchange.ts';
import { buy, once, stop, writes } from './replies.ts';

const reads = ({ broker, exchange, clock }) => [
  () => broker.book(),
  () => broker.findOrder('entry'),
  () => broker.findStop('stop'),
  () => broker.ledger(clock.now()),
  () => broker.balance(),
  () => exchange.market.price(),
  () => exchange.market.candles(60_000, clock.now() - 600_000),
  () => exchange.market.funding(clock.now() - 86_400_000),
];

describe.each(VENUE_IDS)('%s under faults', (id) => {
  it.each([
    { kind: 'drop-reply' },
    { kind: 'drop-reply', silent: true },
    { kind: 'stall', executed: true },
    { kind: 'html', executed: true },
    { kind: 'html', status: 524, executed: true },
    { kind: 'html', status: 429, executed: true },
    { kind: 'code', code: id === 'okx' ? 50013 : -1000, status: 429, executed: true },
    { kind: 'html', body: '{}', executed: true },
    { kind: 'status', status: 503, executed: true },
    { kind: 'code', code: id === 'okx' ? 51149 : -1007, executed: true },
    { kind: 'code', code: id === 'okx' ? 50999 : -1099, executed: true },
  ])('calls an order unknown after %j, sends it once, and finds it by id', async (fault) => {
    const { broker, venue, clock } = await simulatedBroker(id);
    venue.setFault(once(fault));
    await expect(broker.send(buy('entry'))).rejects.toMatchObject({ kind: 'unknown' });
    clock.advance(2000);
    expect(await broker.findOrder('entry')).toMatchObject({ filled: 0.02 });
    expect(venue.orders()).toHaveLength(1);
  });

  it.each([
    '<html></html>',
    '',
    'null',
    '{}',
    '[{}]',
    '{"code":"0"}',
    '{"code":"0","data":[{}]}',
    '{"data":[]}',
    '[{"a',
  ])('takes no answer from the reply %j', async (body) => {
    const rig = await simulatedBroker(id);
    rig.venue.setFault(() => ({ kind: 'html', body }));
    for (const read of reads(rig)) await expect(read()).rejects.toMatchObject({ kind: 'retry' });
    await expect(rig.broker.cancelStop('stop')).rejects.toMatchObject({ kind: 'unknown' });
  });

  it.each([{ kind: 'stall' }, { kind: 'html' }, { kind: 'drop-reply' }])(
    'is not flat when the positions call meets %j on a socket',
    async (fault) => {
      const { broker, venue } = await simulatedBroker(id, { loopback: true, timeoutMs: 3000 });
      venue.setFault(({ path }) => (/position/.test(path) ? fault : undefined));
      await expect(broker.book()).rejects.toMatchObject({ kind: 'retry', message: expect.stringMatching(/position/) });
    },
  );

  it('ignores "not found" when it comes with a server error', async () => {
    const { broker, venue } = await simulatedBroker(id);
    venue.setFault(() => ({ kind: 'code', code: id === 'okx' ? 51603 : -2013, status: 500 }));
    await expect(broker.findOrder('entry')).rejects.toMatchObject({ kind: 'retry' });
  });

  it('finds a live stop in the list when its look-up says not found', async () => {
    const { broker, venue } = await simulatedBroker(id);
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    venue.setFault(once({ kind: 'code', code: id === 'okx' ? 51603 : -2013 }));
    expect(await broker.findStop('stop')).toEqual({ state: 'resting', venueId: null });
  });

  it('lets no order take effect after doubtMs has passed', async () => {
    const { broker, venue, clock } = await simulatedBroker(id);
    venue.setFault(once({ kind: 'delay', ms: broker.doubtMs - 5000 }));
    await expect(broker.send(buy('entry'))).rejects.toMatchObject({ kind: 'unknown' });
    clock.advance(broker.doubtMs);
    expect(venue.orders()).toEqual([]);
  });

  it('sends a close while a read hangs', async () => {
    const { broker, venue } = await simulatedBroker(id, { loopback: true });
    await broker.send(buy('entry'));
    const hold = venue.hold('before', ({ method }) => method === 'GET');
    const reading = broker.balance();
    await hold.reached;
    await broker.send({ id: 'exit', side: 'sell', quantity: 0.02, reduceOnly: true });
    expect(venue.position()).toBeNull();
    hold.release();
    await reading;
  });

  it.each([-60_000, 60_000, -5000])(
    'corrects a clock that jumps by %i ms, and places the order once',
    async (clockSkewMs) => {
      const { broker, venue } = await simulatedBroker(id);
      venue.configure({ clockSkewMs });
      await broker.send(buy('entry'));
      expect(venue.orders()).toHaveLength(1);
    },
  );

  it('resends a request refused for its timestamp only once', async () => {
    const { broker, venue } = await simulatedBroker(id);
    const before = writes(venue).length;
    venue.setFault(({ method }) =>
      method === 'POST' ? { kind: 'code', code: id === 'okx' ? 50102 : -1021 } : undefined,
    );
    await expect(broker.send(buy('entry'))).rejects.toMatchObject({ kind: 'retry' });
    expect(writes(venue)).toHaveLength(before + 2);
  });

  it('names the setting when hedge mode is turned on while it runs', async () => {
    const { broker, venue } = await simulatedBroker(id);
    venue.configure({ hedgeMode: true });
    await expect(broker.send(buy('entry'))).rejects.toMatchObject({
      kind: 'config',
      message: expect.stringContaining('Position mode'),
    });
  });

  describe('behind a broken proxy', () => {
    const keys = { apiKey: 'KEY123abc', secret: 'SECRET456def', passphrase: 'PASS789ghi' };
    const env = { EXCHANGE_API_KEY: keys.apiKey, EXCHANGE_SECRET: keys.secret, EXCHANGE_PASSPHRASE: keys.passphrase };

    async function errorWhen(answer) {
      let broken = false;
      const wrap = (fetch) => async (url, init) => (broken ? answer(url, init) : fetch(url, init));
      const { broker } = await simulatedBroker(id, { venue: keys, env, wrap });
      broken = true;
      return broker.balance().catch((error) => error);
    }
    const quote = (url, init) => `\u001b[2J${JSON.stringify(init.headers)} ${url}`;

    it.each([
      ['a network error', (url, init) => Promise.reject(new TypeError(quote(url, init)))],
      ['an error page', (url, init) => new Response(quote(url, init), { status: 502 })],
      ['an error code', (url, init) => Response.json({ code: -1130, msg: quote(url, init) }, { status: 400 })],
    ])('repeats no secret from %s', async (_what, answer) => {
      const error = await errorWhen(answer);
      expect(error.kind).toBeDefined();
      expect(error.stack + JSON.stringify(error)).not.toMatch(/KEY123|SECRET456|PASS789|signature=|[\w+/]{43}=|\[2J/);
    });

    it('stops reading an endless reply', async () => {
      const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(1 << 20)) });
      expect(await errorWhen(() => new Response(endless))).toMatchObject({
        kind: 'retry',
        message: expect.stringContaining('16 MiB'),
      });
    });
  });
});
