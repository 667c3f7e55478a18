import { describe, expect, it, vi } from 'vitest';
import { checkNews } from '../../../src/adapters/news/index.ts';
import { sourcesOf } from '../../../src/adapters/news/sources.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { HOUR_MS } from '../../../src/lib/time.ts';
import { startFeed } from '../../support/feed.ts';
import { START, watch } from './watch.ts';

const env = { BRAVE_API_KEY: 'brave-key', TAVILY_API_KEY: 'tavily-key' };

const urlsFor = (coin, more = {}) =>
  sourcesOf({ config: parseConfig({ exchange: { symbol: `${coin}/USDT:USDT` }, ...more }), env }).map(({ url }) =>
    decodeURIComponent(url),
  );

describe('default sources', () => {
  it.each([
    ['BTC', 'coindesk.com'],
    ['ETH', 'coindesk.com'],
    ['XAU', 'fxstreet.com'],
    ['XAG', 'mining.com'],
    ['CL', 'oilprice.com'],
  ])('for %s are publishers such as %s', (coin, host) => {
    expect(urlsFor(coin).join()).toContain(host);
    expect(urlsFor(coin).join()).not.toContain('google');
  });

  it('for any other coin add a search by name, unless feeds are listed', () => {
    expect(urlsFor('SOL').at(-1)).toContain('q=solana crypto');
    expect(urlsFor('1000PEPE').at(-1)).toContain('q=PEPE crypto');
    expect(urlsFor('SOL', { news: { feeds: [] } })).toEqual([]);
  });

  it('search in Chinese for a Chinese query or language', () => {
    const [byLanguage] = urlsFor('XAU', { language: 'zh-CN', news: { feeds: [], search: 'google' } });
    expect(byLanguage).toMatch(/q=黄金.*hl=zh-CN/);
    expect(urlsFor('BTC', { news: { feeds: [], queries: ['美联储'] } })).toEqual([
      expect.stringMatching(/q=美联储.*hl=zh-CN/),
    ]);
  });
});

describe.each([
  ['brave', 'api.search.brave.com', { 'x-subscription-token': 'brave-key' }, { page_age: '2026-03-02T11:00:00' }],
  [
    'tavily',
    'api.tavily.com',
    { authorization: 'Bearer tavily-key' },
    { published_date: 'Mon, 02 Mar 2026 11:00 GMT' },
  ],
])('%s search', (search, host, keyHeader, date) => {
  async function searching() {
    const service = await startFeed();
    const fetch = vi.fn((_url, init) => globalThis.fetch(service.url, init));
    const bot = watch({ feeds: [], search, queries: ['gold'], down_after: '0s' }, { env, fetch });
    return { service, fetch, bot };
  }

  it('gives headlines, and is paid for once an hour however often the daemon restarts', async () => {
    const { service, fetch, bot } = await searching();
    const results = [{ title: '<strong>Gold</strong> firms', url: 'https://example.com/a', ...date }, { title: null }];
    service.reply(JSON.stringify({ results }));
    await bot.run(30);
    bot.restart();
    await bot.run(30);
    expect(bot.view().headlines).toEqual([
      { time: START - HOUR_MS, title: 'Gold firms', source: 'example.com', url: 'https://example.com/a' },
    ]);
    expect(service.requests).toMatchObject([{ headers: keyHeader }, { headers: keyHeader }]);
    const [url, { body }] = fetch.mock.calls[0];
    expect(new URL(url).host).toBe(host);
    expect(body ?? url).toMatch(/q=gold|"query":"gold"/);
  });

  it('does not carry its key across a redirect', async () => {
    const { service, bot } = await searching();
    const elsewhere = await startFeed();
    service.fail(307, { location: elsewhere.url });
    await bot.run();
    expect([elsewhere.requests, bot.view().status]).toEqual([[], 'down']);
  });

  it('fails on a reply with no results in it', async () => {
    const { service, bot } = await searching();
    service.reply('{"error":"quota"}');
    await bot.run();
    expect(bot.view().status).toBe('down');
  });

  it('is refused without its key', () => {
    expect(() => watch({ feeds: [], search }, { fetch: vi.fn() })).toThrow(InputError);
  });
});

it('checks each source for doctor, and names it only by its host', async () => {
  const [working, broken] = [await startFeed([{ title: 'Gold firms', time: START }]), await startFeed()];
  broken.fail(403);
  const check = (news) => checkNews({ config: parseConfig({ news }), env: {} });
  expect(await check({ feeds: [working.url, `${broken.url}?token=hush`] })).toEqual([
    { name: `news ${working.host}`, ok: true, detail: '1 headline, the newest from 2026-03-02 12:00 UTC' },
    { name: `news ${broken.host}`, ok: false, detail: expect.stringMatching(/^HTTP 403\. Check/) },
  ]);
  expect(await check({ feeds: [] })).toMatchObject([{ ok: true }]);
  expect(await check({ feeds: [], search: 'brave' })).toMatchObject([
    { ok: false, detail: expect.stringContaining('BRAVE_API_KEY') },
  ]);
});
