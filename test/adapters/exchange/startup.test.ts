import { describe, expect, it } from 'vitest';
import { checkExchange, createExchange } from '../../../src/adapters/exchange/index.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { simulatedBroker, simulatedExchange, VENUE_IDS } from '../../support/exchange.ts';
import { buy, rewriting, stop, writes } from './replies.ts';

const toFix = (text) => ({ kind: 'config', message: expect.stringContaining(text) });

describe.each(VENUE_IDS)('starting on %s', (id) => {
  it.each([
    [{ env: { LOOPTRADER_LIVE: undefined } }, 'LOOPTRADER_LIVE=yes'],
    [{ env: { LOOPTRADER_LIVE: 'no' } }, 'LOOPTRADER_LIVE=yes'],
    [{ env: { EXCHANGE_SECRET: undefined } }, 'EXCHANGE_SECRET'],
    [{ env: { EXCHANGE_API_KEY: 'te\nst' } }, 'EXCHANGE_API_KEY'],
    [{ config: { mode: 'paper' } }, 'places no orders'],
  ])('refuses %j before any request', async (options, text) => {
    const { exchange, venue } = await simulatedExchange(id, options);
    const error = await exchange.broker().catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(text);
    expect(venue.requests()).toEqual([]);
  });

  it.each([
    [{ venue: { canWithdraw: true } }, 'may withdraw'],
    [{ venue: { canTrade: false } }, 'may not trade'],
    [{ venue: { hedgeMode: true } }, 'Position mode'],
    [{ venue: { accountLevel: 1, multiAssetsMargin: true } }, id === 'okx' ? 'Account mode' : 'Asset mode'],
    [{ venue: { accountLevel: 3, multiAssetsMargin: true } }, id === 'okx' ? 'mode to Futures.' : 'Asset mode'],
    [{ venue: { accountLevel: 4, multiAssetsMargin: true } }, id === 'okx' ? 'Account mode' : 'Asset mode'],
    [{ venue: { marketOpen: false } }, 'suspended'],
    [{ env: { EXCHANGE_API_KEY: 'wrong' } }, 'EXCHANGE_API_KEY'],
    [{ env: { EXCHANGE_SECRET: 'wrong' } }, 'EXCHANGE_SECRET'],
    [{ config: { exchange: { symbol: 'ETG/USDT:USDT' } } }, 'such as ETH/USDT:USDT'],
  ])('says how to fix %j, and changes nothing', async (options, text) => {
    const { exchange, venue, parts } = await simulatedExchange(id, options);
    await expect(exchange.broker()).rejects.toMatchObject(toFix(text));
    expect((await checkExchange(parts)).filter(({ ok }) => !ok)).toMatchObject([
      { detail: expect.stringContaining(text) },
    ]);
    expect(writes(venue)).toEqual([]);
  });

  it('sets leverage and isolated margin, and learns our own fee', async () => {
    const options = { venue: { takerFeePct: 0.035 }, config: { limits: { leverage: 1 } } };
    const { broker, venue } = await simulatedBroker(id, options);
    expect([venue.leverage(), venue.marginMode()]).toEqual([1, 'isolated']);
    expect(broker.contract).toMatchObject({ takerFeePct: 0.035, priceStep: 0.1, maxQuantity: 120 });
  });

  it('refuses a leverage that does not read back', async () => {
    const wrap = rewriting(/leverage-info|symbolConfig/, (body) => {
      Object.assign((body.data ?? body)[0], { lever: '7', leverage: 7 });
      return body;
    });
    await expect(simulatedBroker(id, { wrap })).rejects.toMatchObject(toFix('reads back as 7x'));
  });

  it('starts again in mid-trade without touching a setting', async () => {
    const { broker, venue, parts } = await simulatedBroker(id);
    await broker.send(buy('entry'));
    await broker.placeStop(stop('stop'));
    const before = writes(venue).length;
    const restarted = await (await createExchange(parts)).broker();
    expect(await restarted.book()).toMatchObject({ position: 0.02, orders: [{ id: 'stop' }] });
    expect(writes(venue)).toHaveLength(before);
  });

  it('can be tried again, whichever request failed', async () => {
    const total = (await simulatedBroker(id)).venue.requests().length;
    for (let failing = 1; failing <= total; failing++) {
      const { exchange, venue } = await simulatedExchange(id);
      venue.setFault(() => (venue.requests().length === failing ? { kind: 'drop-reply' } : undefined));
      await expect(exchange.broker()).rejects.toMatchObject({ kind: 'retry' });
      await exchange.broker();
      expect(venue.leverage()).toBe(2);
    }
  });

  it('sends every testnet request to the demo service', async () => {
    const marks = new Set();
    const wrap = (fetch) => (url, init) => {
      marks.add(id === 'okx' ? init.headers['x-simulated-trading'] : new URL(url).host);
      return fetch(url, init);
    };
    const options = {
      config: { mode: 'testnet' },
      venue: { environment: 'demo' },
      env: { LOOPTRADER_LIVE: undefined },
    };
    const { broker, exchange } = await simulatedBroker(id, { ...options, wrap });
    await exchange.market.price();
    await broker.send(buy('entry'));
    expect([...marks]).toEqual([id === 'okx' ? '1' : 'demo-fapi.binance.com']);
  });

  it('is checked by doctor with reads alone', async () => {
    const { parts, venue } = await simulatedExchange(id, {
      loopback: true,
      venue: { clockSkewMs: 5000, balance: 250 },
    });
    const checks = await checkExchange(parts);
    expect(checks.filter(({ ok }) => ok)).toHaveLength(6);
    expect(checks.map(({ detail }) => detail).join('\n')).toMatch(/5\.0 s ahead.*250\.00 USDT/s);
    expect(writes(venue)).toEqual([]);
  });

  it('is reported by doctor when unreachable or empty', async () => {
    const { parts, venue } = await simulatedExchange(id, { venue: { balance: 0 } });
    expect((await checkExchange(parts)).at(-1)).toMatchObject({ name: 'balance', ok: false });
    venue.setFault(() => ({ kind: 'html', status: 451 }));
    expect(await checkExchange(parts)).toMatchObject([{ ok: false, detail: expect.stringContaining('country') }]);
  });
});

it("does not let base_url point testnet at Binance's real host", async () => {
  const config = { mode: 'testnet', exchange: { base_url: 'https://fapi.binance.com' } };
  await expect(simulatedExchange('binance', { config })).rejects.toThrow(/exchange.base_url/);
});

it('suggests the current leverage when Binance will not lower the leverage of an open position', async () => {
  const { broker, parts } = await simulatedBroker('binance');
  await broker.send(buy('entry'));
  parts.config.limits.leverage = 1;
  await expect((await createExchange(parts)).broker()).rejects.toMatchObject(
    toFix('limits.leverage to the 2 in force'),
  );
});
