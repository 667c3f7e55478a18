import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { HeadlineStore } from '../../../src/journal/headlines.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { archivedNews } from '../../../src/perceive/archive.ts';
import { rss, startFeed } from '../../support/feed.ts';
import { START, watch } from './watch.ts';

describe('the cache', () => {
  it('counts an undated or future headline from first sight, and does not redate it at later polls', async () => {
    const feed = await startFeed(['Undated', { title: 'Future', time: START + DAY_MS }]);
    const bot = watch({ feeds: [feed.url] });
    await bot.run(10);
    expect(bot.view().headlines.map(({ time }) => time)).toEqual([START, START]);
    bot.clock.time += 3 * DAY_MS;
    await bot.run();
    expect(bot.view()).toEqual({ status: 'ok', headlines: [] });
  });

  it('shows a backdated headline with its date, but not before it was seen', async () => {
    const published = START - 5 * HOUR_MS;
    const feed = await startFeed([
      { title: 'Backdated', time: published },
      { title: 'Stale', time: START - 9 * DAY_MS },
    ]);
    const bot = watch({ feeds: [feed.url] });
    await bot.run();
    expect(bot.news.at(START - 1).headlines).toEqual([]);
    expect(bot.view().headlines).toMatchObject([{ title: 'Backdated', time: published }]);
    expect(bot.journal.store(HeadlineStore).asSeen()).toMatchObject([{ title: 'Backdated', time: START }]);
  });

  it('stores an article once, whatever tracking its links carry', async () => {
    const linked = (from) => startFeed([{ title: 'Bitcoin steady', url: `https://example.com/a?utm_source=${from}` }]);
    const bot = watch({ feeds: [(await linked('x')).url, (await linked('y')).url] });
    await bot.run(10);
    expect(bot.journal.store(HeadlineStore).asSeen()).toHaveLength(1);
  });

  it('replays to the views that the daemon had', async () => {
    const feed = await startFeed();
    const bot = watch({ feeds: [feed.url] });
    const views = new Map();
    for (let hour = 0; hour < 60; hour++) {
      feed.publish([`Bitcoin note ${hour}`, `BITCOIN NOTE ${hour}!`, `Weather ${hour}`]);
      await bot.run();
      views.set(bot.clock.time, bot.view());
      bot.clock.time += HOUR_MS;
    }
    const replayed = archivedNews(bot.journal.store(HeadlineStore).asSeen(), 'BTC/USDT:USDT');
    for (const [time, view] of views) expect(replayed.at(time)).toEqual(view);
  });
});

describe('a source', () => {
  it('is asked when due, once however many callers wait, and conditionally', async () => {
    const feed = await startFeed();
    const headers = { etag: '"v1"', 'last-modified': 'Mon, 02 Mar 2026 11:00:00 GMT' };
    feed.reply(rss(['Bitcoin steady']), { headers });
    const bot = watch({ feeds: [feed.url], down_after: '0s' });
    await Promise.all([bot.run(), bot.run()]);
    feed.reply('', { status: 304 });
    await bot.run(10);
    expect(feed.requests).toHaveLength(3);
    expect(feed.requests[2].headers).toMatchObject({
      'if-none-match': headers.etag,
      'if-modified-since': headers['last-modified'],
    });
    expect(bot.view()).toMatchObject({ status: 'ok', headlines: [{ title: 'Bitcoin steady' }] });
  });

  it('that fails is backed off, while the others keep their schedule', async () => {
    const [broken, working] = [await startFeed(), await startFeed(['Bitcoin steady'])];
    broken.fail();
    const bot = watch({ feeds: [broken.url, working.url], down_after: '10m' });
    await bot.run(61);
    // At minutes 0, 1, 3, 7, 15, 31 and 61.
    expect([broken.requests.length, working.requests.length]).toEqual([7, 13]);
    expect([bot.view().status, bot.titles(), bot.events]).toEqual(['ok', ['Bitcoin steady'], []]);
  });

  it.each(['1200', 'Mon, 02 Mar 2026 12:20:00 GMT'])(
    'is not polled until its Retry-After of %s has passed',
    async (retryAfter) => {
      const feed = await startFeed();
      feed.fail(429, { 'retry-after': retryAfter, date: 'Mon, 02 Mar 2026 12:00:00 GMT' });
      await watch({ feeds: [feed.url] }).run(20);
      expect(feed.requests).toHaveLength(2);
    },
  );

  it('that stalls in mid-reply is given up on, and delays no other', async () => {
    const deadline = new AbortController();
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(deadline.signal);
    onTestFinished(() => timeout.mockRestore());
    const [stalled, working] = [await startFeed(), await startFeed(['Bitcoin steady'])];
    stalled.handle((_request, response) => response.write('<rss>'));
    const bot = watch({ feeds: [stalled.url, working.url] });
    const refreshed = bot.run();
    await expect.poll(bot.titles, { timeout: 30_000 }).toEqual(['Bitcoin steady']);
    deadline.abort(new DOMException('', 'TimeoutError'));
    await refreshed;
    expect(JSON.stringify(bot.journal.db.prepare('SELECT * FROM state').all())).toContain('no answer in 10 s');
  });

  it('is still asked after the clock is set back', async () => {
    const feed = await startFeed();
    const bot = watch({ feeds: [feed.url] });
    await bot.run();
    bot.clock.time -= DAY_MS;
    await bot.run();
    expect(feed.requests).toHaveLength(2);
  });
});

describe('news is', () => {
  it('off with no feeds', async () => {
    const fetch = vi.fn();
    const bot = watch({ feeds: [] }, { fetch });
    await bot.run();
    expect([bot.view().status, fetch.mock.calls, bot.events]).toEqual(['off', [], []]);
  });

  it('ok while a feed is merely empty', async () => {
    const bot = watch({ feeds: [(await startFeed()).url], down_after: '10m' });
    await bot.run(30);
    expect(bot.view()).toEqual({ status: 'ok', headlines: [] });
  });

  it('down once every source has failed for the configured time, restart or not, until one answers', async () => {
    const [one, other] = [await startFeed(['Bitcoin steady']), await startFeed()];
    const bot = watch({ feeds: [one.url, other.url], down_after: '1h' });
    await bot.run();
    one.fail();
    other.reply('<html>Please log in</html>');
    await bot.run(40);
    bot.restart();
    await bot.run(24);
    expect([bot.view().status, bot.events]).toEqual(['ok', []]);

    await bot.run(30);
    expect([bot.view().status, bot.titles()]).toEqual(['down', ['Bitcoin steady']]);
    const detail = expect.stringContaining(`${one.host}: HTTP 500`);
    expect(bot.events).toEqual([{ type: 'trouble', trouble: 'news', on: true, detail }]);

    other.publish([]);
    await bot.run(30);
    expect(bot.view().status).toBe('ok');
    expect(bot.events).toMatchObject([{ on: true }, { on: false }]);
  });

  it('down within five minutes if no source has ever answered, and still down after a restart', async () => {
    const feed = await startFeed();
    feed.fail(404);
    const bot = watch({ feeds: [feed.url] });
    await bot.run(5);
    bot.restart();
    expect(bot.view().status).toBe('down');
  });

  it('down within five minutes if the last answer came before a long stop', async () => {
    const feed = await startFeed();
    const bot = watch({ feeds: [feed.url] });
    await bot.run();
    feed.fail();
    bot.clock.time += 7 * DAY_MS;
    bot.restart();
    await bot.run();
    expect(bot.news.at(bot.clock.time + 5 * MINUTE_MS).status).toBe('down');
  });

  it('down, with no exception, if headlines cannot be stored', async () => {
    const bot = watch({ feeds: [(await startFeed(['Bitcoin steady'])).url] });
    bot.journal.db.pragma('query_only = ON');
    await bot.run(5);
    expect(bot.events).toMatchObject([{ on: true, detail: expect.stringContaining('cannot be stored') }]);
  });
});

it('sends the password and token in a feed’s URL, and neither stores nor reports them', async () => {
  const feed = await startFeed(['Bitcoin steady']);
  const bot = watch({ feeds: [`http://me:hush%40@${feed.host}/hush/rss?token=hush`], down_after: '0s' });
  await bot.run();
  expect(feed.requests[0]).toMatchObject({
    url: '/hush/rss?token=hush',
    headers: { authorization: `Basic ${btoa('me:hush@')}` },
  });
  feed.handle((request) => request.destroy());
  await bot.run(5);
  expect(bot.events).toHaveLength(1);
  expect(JSON.stringify(bot.events) + bot.journal.db.serialize()).not.toContain('hush');
});
