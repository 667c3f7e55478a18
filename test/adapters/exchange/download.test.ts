import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createVenue } from '../../../sim/venue/index.ts';
import { download } from '../../../src/adapters/exchange/download/index.ts';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { readFunding } from '../../../src/adapters/files/funding.ts';
import { DAY_MS, floorTo, HOUR_MS, iso, MINUTE_MS } from '../../../src/lib/time.ts';
import { cli, scratch } from '../../support/cli.ts';
import { manualClock, simulatedExchange, VENUE_IDS } from '../../support/exchange.ts';
import { rewriting } from './replies.ts';

const FROM = Date.UTC(2025, 3, 1);
const HOURS = 62 * 24 + 10;
const text = (path) => readFileSync(path, 'utf8');

describe.each(VENUE_IDS)('downloading from %s', (id) => {
  async function open(options = {}) {
    const rig = await simulatedExchange(id, { config: { mode: 'paper' }, venue: { rateLimits: true }, ...options });
    const folder = scratch();
    const paths = { candlesPath: join(folder, 'btc.csv'), fundingPath: join(folder, 'btc-funding.csv') };
    const waits = [];
    const run = ({ timeframe = '1h', fetch = rig.parts.fetch, ...request } = {}) =>
      download(
        { ...rig.parts, fetch, config: { ...rig.config, timeframe } },
        {
          from: FROM,
          to: Number.POSITIVE_INFINITY,
          sleep: async (ms) => rig.clock.advance(ms),
          onWait: (ms) => waits.push(ms),
          onProgress() {},
          ...paths,
          ...request,
        },
      );
    return { ...rig, ...paths, waits, run };
  }

  it('writes every closed candle and funding rate as a replay reads them', async () => {
    const { run, candlesPath, fundingPath, exchange } = await open();
    const { candles } = await run();
    expect(candles).toMatchObject({ added: HOURS, first: FROM, last: Date.UTC(2025, 5, 2, 9) });
    const served = await exchange.market.candles(HOUR_MS, FROM);
    expect([...readCandles(candlesPath).close]).toEqual(served.map(({ close }) => close));
    expect(readFunding(fundingPath)).toEqual((await exchange.market.funding(FROM - 1)).slice(0, -1));
  });

  it('paces itself inside the rate limit, and stops short of --to', async () => {
    const { run, waits } = await open();
    const { candles } = await run({ timeframe: '1m', to: FROM + 7 * DAY_MS });
    expect(candles).toMatchObject({ added: 7 * 1440, last: FROM + 7 * DAY_MS - MINUTE_MS });
    expect(waits).toEqual([]);
  });

  it('waits out a rate limit and a lost reply', async () => {
    const { run, venue, waits } = await open();
    const faults = { 3: { kind: 'status', status: 429, retryAfterSeconds: 7 }, 6: { kind: 'drop-reply' } };
    venue.setFault(() => faults[venue.requests().length]);
    expect((await run()).candles.added).toBe(HOURS);
    expect([waits, venue.earlyRequests()]).toEqual([[7000, 1000], 0]);
  });

  it('resumes to the same files wherever a download was killed', async () => {
    const { run, candlesPath, fundingPath } = await open();
    const range = { to: FROM + 10 * DAY_MS };
    await run(range);
    const [candles, funding] = [text(candlesPath), text(fundingPath)];
    for (const bytes of [0, 7, 32, 40, 100, 130, 9000, -1, -3, undefined]) {
      writeFileSync(candlesPath, candles.slice(0, bytes));
      writeFileSync(fundingPath, funding.slice(0, bytes));
      await run(range);
      expect([text(candlesPath), text(fundingPath)]).toEqual([candles, funding]);
    }
  });

  it('leaves no hole when continued from a later date', async () => {
    const { run, candlesPath } = await open();
    await run({ to: FROM + DAY_MS });
    await run({ from: FROM + 30 * DAY_MS });
    expect(readCandles(candlesPath).time).toHaveLength(HOURS);
  });

  it('crosses the years before a listing quickly, and can be run again', async () => {
    const clock = manualClock();
    const listed = floorTo(clock.now(), DAY_MS) - 2 * DAY_MS + 5 * HOUR_MS;
    const figures = { open: 100, high: 101, low: 99, close: 100, volume: 1 };
    const candles = Array.from({ length: 60 }, (_, hour) => ({ time: listed + hour * HOUR_MS, ...figures }));
    const { run, venue } = await open({ clock, price: 100, venue: { candles, closedCandles: 53 } });
    const request = { timeframe: '5m', from: Date.UTC(2020, 0, 1) };
    expect((await run(request)).candles.first).toBe(listed);
    expect(venue.requests().length).toBeLessThan(20);
    expect((await run(request)).candles.added).toBe(0);
  });

  it('refuses to continue a file that is not the same series', async () => {
    const { run, candlesPath, venue } = await open();
    await run({ to: FROM + DAY_MS });
    const before = text(candlesPath);
    const dearer = rewriting(/candles|klines/, (body) => {
      for (const row of body.data ?? body) row[2] = '99999';
      return body;
    });
    await expect(run({ timeframe: '5m' })).rejects.toThrow(/holds 1h candles, not 5m/);
    await expect(run({ fetch: dearer(venue.fetch) })).rejects.toThrow(/another symbol/);
    await expect(run({ from: FROM - DAY_MS })).rejects.toThrow(/starts at 2025-04-01 00:00, after --from/);
    expect(text(candlesPath)).toBe(before);
  });

  it.each([
    'my notes',
    'Date,Close\n2025-04-01,5\n',
    'time,open,high,low,close,volume\n1743465600,1,1,1,1,1\n',
    'time,open,high,low,close,volume\r\n2025-04-01T00:00:00Z,1,1,1,1,1\r\n',
  ])('leaves the foreign file %j alone', async (content) => {
    const { run, candlesPath, fundingPath } = await open();
    writeFileSync(candlesPath, content);
    await expect(run()).rejects.toThrow(/not written by download/);
    expect([text(candlesPath), existsSync(fundingPath)]).toEqual([content, false]);
  });
});

describe('the download command', () => {
  async function folderFor(exchange) {
    const listener = await createVenue({ exchange }).listen();
    onTestFinished(() => listener.close());
    return scratch({ 'config/looptrader.yaml': `exchange: { base_url: "${listener.url}" }` });
  }
  const today = floorTo(Date.now(), DAY_MS);
  const day = (ago) => iso(today - ago * DAY_MS).slice(0, 10);

  it.each(VENUE_IDS)('fetches from %s with no key, and reports in JSON', async (id) => {
    const cwd = await folderFor(id);
    const flags = [
      '--from',
      day(3),
      '--to',
      day(1),
      '--exchange',
      id,
      '--symbol',
      'eth/usdt:usdt',
      '--timeframe',
      '4h',
    ];
    const { status, stdout, stderr } = await cli(['download', ...flags, '--json'], { cwd });
    expect([status, stderr]).toEqual([0, '']);
    const { candles, funding } = JSON.parse(stdout);
    expect(candles).toMatchObject({ file: join('data/history', `${id}-ETH-4h.csv`), added: 12 });
    expect(readFunding(join(cwd, funding.file))).toHaveLength(6);
  });

  it.each([
    [['--from', '01/02/2024'], 'such as 2024-03-01'],
    [['--from', '2024-02-30'], 'such as 2024-03-01'],
    [['--from', day(1), '--to', day(2)], '--to must be later'],
    [['--from', day(-2)], 'future'],
    [['--from', day(1), '--timeframe', '7m'], 'one of 1m'],
    [['--from', day(1), '--symbol', 'BTK/USDT:USDT'], 'BTC/USDT:USDT'],
    [['--from', day(1), '--out', 'config'], 'not a file'],
  ])('refuses %j and writes nothing', async (flags, message) => {
    const cwd = await folderFor('okx');
    expect(await cli(['download', ...flags], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(cwd)).toEqual(['config']);
  });
});
