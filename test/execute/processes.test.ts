import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { cli, cliJson, start } from '../support/cli.ts';
import { TEST_KEYS, VENUE_IDS } from '../support/exchange.ts';
import { isOrder, isStop } from './support.ts';
import { until, world } from './world.ts';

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
    expect(venue.restingStops()).toMatchObject([{ status: 'resting', quantity: 0.04, triggerPrice: 49_000 }]);
    expect((await cliJson(['status'], options)).position).toMatchObject({ quantity: 0.04, stop_resting: true });
  });

  it('place the stop when SIGTERM comes as the entry goes out', async () => {
    const { venue, options } = await world(id);
    const hold = venue.hold('after', isOrder);
    const { child, done } = start(['run'], options);
    await hold.reached;
    child.kill('SIGTERM');
    hold.release();
    expect(await done).toMatchObject({ status: 0, stdout: expect.stringContaining('Its stop at 49000 stays') });
    expect(venue.restingStops()).toMatchObject([{ quantity: 0.04 }]);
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
