import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { signalFor } from '../../sim/faults/rig.ts';
import { createVenue } from '../../sim/venue/index.ts';
import { cli, cliJson, scratch, start } from '../support/cli.ts';
import { TEST_KEYS, VENUE_IDS } from '../support/exchange.ts';
import { isOrder, isStop } from './support.ts';

const until = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });

/** A venue and a Claude on loopback, and a folder whose configuration points at them. Claude says open_long once. */
async function world(id) {
  const venue = createVenue({ exchange: id, price: 50_000 });
  venue.setPrice(50_000);
  const claude = createClaudeSim().next('decide', { answer: signalFor('open_long') });
  claude.always('decide', { answer: signalFor('hold') });
  const servers = await Promise.all([venue.listen(), claude.listen()]);
  onTestFinished(() => Promise.all(servers.map((server) => server.close())));

  const cwd = scratch({ 'config/looptrader.yaml': '' });
  const configure = (changes = {}) => {
    const config = {
      mode: 'live',
      timeframe: '1d',
      guard_interval: '1s',
      exchange: { id, base_url: servers[0].url },
      news: { feeds: [] },
      web: { port: false },
      limits: { capital: 10_000, max_entry_drift_pct: 100 },
      ...changes,
    };
    writeFileSync(join(cwd, 'config/looptrader.yaml'), JSON.stringify(config));
  };
  configure();
  return { venue, claude, configure, options: { cwd, env: { ...TEST_KEYS, ...servers[1].env } } };
}

describe.each(VENUE_IDS)('real processes on %s', (id) => {
  it.each([
    ['before the venue takes the entry', 'before', isOrder],
    ['after the venue fills the entry', 'after', isOrder],
    ['after the venue takes the stop', 'after', isStop],
  ])('end with one position and one stop when killed %s', async (_, when, matches) => {
    const { venue, options } = await world(id);
    const hold = venue.hold(when, matches);
    const { child, done } = start(['run', '--once'], options);
    await hold.reached;
    child.kill('SIGKILL');
    await done;
    hold.release();

    expect(await cli(['run', '--once'], options)).toMatchObject({ status: 0 });
    expect(venue.orders()).toMatchObject([{ side: 'buy', filledQuantity: 0.04 }]);
    expect(venue.stops()).toMatchObject([{ status: 'resting', quantity: 0.04, triggerPrice: 49_000 }]);
    expect((await cliJson(['status'], options)).position).toMatchObject({ quantity: 0.04, stop_resting: true });
  });

  it("act on a crossed stop within one guard round while the model's call hangs", async () => {
    const { venue, claude, configure, options } = await world(id);
    await cli(['run', '--once'], options);
    claude.always('decide', 'hang');
    configure({ timeframe: '1m' });
    start(['run'], options);
    await until(() => expect(claude.asked('decide')).toHaveLength(2));

    venue.configure({ failTriggeredStops: true });
    const before = venue.requests().length;
    venue.gapPrice(48_500);
    await until(() => expect([...venue.positions(), ...venue.restingStops()]).toEqual([]));
    const since = venue.requests().slice(before);
    const rounds = since.slice(0, since.findIndex(isOrder)).filter(({ path }) => path.includes('ticker'));
    expect(rounds.length).toBeLessThanOrEqual(1);
    expect(venue.fills().at(-1)).toMatchObject({ origin: 'api', price: 48_500, sizeAfter: 0 });
  });

  it('flatten with no daemon and no model key, and leave it flat and paused', async () => {
    const { venue, options } = await world(id);
    await cli(['run', '--once'], options);
    expect(venue.position()).not.toBeNull();
    const status = await cliJson(['flatten', '--yes'], { cwd: options.cwd, env: TEST_KEYS });
    expect(status).toMatchObject({ paused: true, state: 'reducing', position: null });
    expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
  });

  it('trade real money only with both switches', async () => {
    const { venue, configure, options } = await world(id);
    const refused = await cli(['run', '--once'], { ...options, env: { ...options.env, LOOPTRADER_LIVE: '' } });
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('LOOPTRADER_LIVE=yes') });
    expect(readdirSync(options.cwd)).toEqual(['config']);

    configure({ mode: 'paper' });
    await cli(['run', '--once'], options);
    expect((await cliJson(['status'], options)).position).not.toBeNull();
    expect(venue.requests().filter(({ method }) => method !== 'GET')).toEqual([]);
  });
});
