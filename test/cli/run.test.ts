import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { createVenue } from '../../sim/venue/index.ts';
import { readCandles } from '../../src/adapters/files/candles.ts';
import { cli, cliJson, scratch, start } from '../support/cli.ts';
import { signal } from '../support/replay.ts';
import { hasShared, shared } from '../support/shared.ts';

async function services(config = {}, venueOptions = {}) {
  const venue = createVenue({ exchange: 'okx', ...venueOptions });
  const claude = createClaudeSim();
  const servers = [await venue.listen(), await claude.listen()];
  onTestFinished(() => Promise.all(servers.map((server) => server.close())));
  const settings = { exchange: { base_url: servers[0].url }, news: { feeds: [] }, web: { port: false }, ...config };
  const options = { cwd: scratch({ 'config/looptrader.yaml': JSON.stringify(settings) }), env: servers[1].env };
  return { venue, claude, options };
}

const linesOf = ({ stdout }) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const logged = (daemon, event, timeout = 30_000) =>
  vi.waitFor(() => expect(linesOf(daemon.output).map((line) => line.event)).toContain(event), {
    timeout,
    interval: 50,
  });

describe('looptrader run', () => {
  it('opens, closes and reviews a paper trade and updates its playbook, on its own schedule', async () => {
    const candles = hasShared ? { candles: readCandles(shared('market/btc-1h.csv')), step: '1m' } : {};
    const limits = { max_entry_drift_pct: 10 };
    const config = { timeframe: '1m', guard_interval: '1s', limits, playbook: { update: { reviews: 1 } } };
    // The daemon keeps the venue's time. Starting that late in a minute brings the second candle within seconds.
    let aheadMs;
    const now = () => Date.now() + (aheadMs ?? 0);
    const { venue, claude, options } = await services(config, { ...candles, now });
    venue.setFault(() => {
      aheadMs ??= (112_000 - (Date.now() % 60_000)) % 60_000;
    });
    claude.next('decide', { answer: signal('open_long') }, { answer: signal('close') });

    const daemon = start(['run'], options);
    await logged(daemon, 'playbook', 100_000);
    daemon.child.kill('SIGTERM');
    const ended = await daemon.done;

    expect(ended).toMatchObject({ status: 0, stderr: '' });
    const events = linesOf(ended).map(({ event }) => event);
    expect(events).toEqual([
      'started',
      'decision',
      'fill',
      'entry',
      'decision',
      'fill',
      'close',
      'review',
      'playbook',
      'stopped',
    ]);
    expect(await cliJson(['trades'], options)).toMatchObject([
      { exit_reason: 'signal', review: { mistake_type: 'none' } },
    ]);
    expect((await cliJson(['playbook', 'log'], options)).map(({ version }) => version)).toEqual([1, 2]);
  });

  it('refuses a second daemon, but not a restart after a crash', async () => {
    const { claude, options } = await services({ timeframe: '1d' });
    claude.always('decide', { answer: signal('open_long') });
    const first = start(['run'], options);
    await logged(first, 'decision');
    const second = await cli(['run'], options);
    expect(second.status).toBe(2);
    expect(second.stderr).toMatch(/already running/);
    expect((await cliJson(['status'], options)).running).toBe(true);

    first.child.kill('SIGKILL');
    await first.done;
    expect((await cliJson(['status'], options)).running).toBe(false);
    expect((await cli(['run', '--once'], options)).status).toBe(0);
    expect(await cliJson(['decisions'], options)).toHaveLength(1);
  });

  it('waits for a venue that is down at the start', async () => {
    const { venue, options } = await services();
    venue.setFault(() => ({ kind: 'status', status: 503 }));
    const daemon = start(['run'], options);
    await vi.waitFor(() => expect(daemon.output.stdout).toMatch(/cannot be reached/), { timeout: 30_000 });
    venue.setFault(undefined);
    await logged(daemon, 'decision', 60_000);
  });

  it("refuses another symbol's journal", async () => {
    const { options } = await services();
    await cli(['run', '--once'], options);
    const other = join(
      scratch({
        'gold.yaml': 'exchange: { symbol: "XAU/USDT:USDT", base_url: "http://127.0.0.1:9" }\nnews: { feeds: [] }',
      }),
      'gold.yaml',
    );
    const { status, stderr } = await cli(['run', '--once', '--config', other], options);
    expect(status).toBe(2);
    expect(stderr).toMatch(/belongs to paper on okx BTC\/USDT:USDT/);
  });

  it.each([
    ['no model key', {}, { ANTHROPIC_API_KEY: '' }, /ANTHROPIC_API_KEY/],
    [
      'a value out of range',
      { limits: { leverage: 0 } },
      {},
      /limits\.leverage is 0, but must be a whole number from 1 to 50/,
    ],
    [
      'a stop near liquidation',
      { limits: { leverage: 25, max_single_pos_pct: 2 } },
      {},
      /is liquidated 3\.5% from the entry/,
    ],
    ['a stop-out past the daily limit', { limits: { leverage: 5 } }, {}, /could lose 4\.14% of equity/],
    ['real orders without capital', { mode: 'testnet' }, {}, /limits\.capital is missing/],
  ])('writes nothing and exits 2 on %s', async (_name, config, env, message) => {
    const { options } = await services(config);
    const { status, stderr } = await cli(['run'], { ...options, env: { ...options.env, ...env } });
    expect(status).toBe(2);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(readdirSync(options.cwd)).toEqual(['config']);
  });
});

it('run --once leaves a candle that it could not fetch for the next run', async () => {
  const { venue, options } = await services({ timeframe: '1d' });
  venue.setFault(({ path }) => (path.includes('candles') ? { kind: 'status', status: 503 } : undefined));
  expect((await cli(['run', '--once'], options)).status).toBe(1);
  venue.setFault(undefined);
  expect((await cli(['run', '--once'], options)).status).toBe(0);
  expect(await cliJson(['decisions'], options)).toMatchObject([{ answered: true }]);
});

it.each([['pause'], ['flatten', '--yes']])('%s in a folder with no bot does not claim success', async (...args) => {
  const cwd = scratch();
  const { status, stderr } = await cli(args, { cwd });
  expect(status).toBe(2);
  expect(stderr).toMatch(/no bot in/);
  expect(readdirSync(cwd)).toEqual([]);
});

it('snapshot asks the venue for its last closed candle', async () => {
  const { options } = await services({ timeframe: '1d' });
  const { time, momentum } = await cliJson(['snapshot'], options);
  expect(Math.floor((Date.now() - Date.parse(time)) / 86_400_000)).toBe(1);
  expect(momentum.rsi14).toBeGreaterThan(0);
});

it('status and trades answer before the first run, and create nothing', async () => {
  const cwd = scratch();
  expect(await cliJson(['status'], { cwd })).toMatchObject({
    mode: 'paper',
    state: 'active',
    equity: 10_000,
    position: null,
  });
  expect(await cliJson(['trades'], { cwd })).toEqual([]);
  expect(existsSync(join(cwd, 'data'))).toBe(false);
});
