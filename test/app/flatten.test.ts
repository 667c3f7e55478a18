import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { world } from '../execute/world.ts';
import { sharedBuild } from '../support/build.ts';
import { cli } from '../support/cli.ts';

it('flatten works although settings that an exit does not need are wrong', async () => {
  const { venue, configure, options } = await world('okx');
  await cli(['run', '--once'], options);
  expect(venue.position()).not.toBeNull();
  configure({ limits: { capital: 10_000, leverage: 50 }, timframe: '1h' });
  const env = { ...options.env, LOG_LEVEL: 'loud', WEBHOOK_URL: 'no url' };
  const { status, stdout } = await cli(['flatten', '--yes', '--json'], { ...options, env });
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { paused: true, position: null }]);
  expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
});

it('flatten works when the system lets no file grow', async () => {
  const { venue, options } = await world('binance');
  await cli(['run', '--once'], options);
  expect(venue.position()).not.toBeNull();
  const command = [process.execPath, join(sharedBuild(), 'looptrader.js'), 'flatten', '--yes'];
  const child = spawn('/bin/sh', ['-c', 'ulimit -f 0; exec "$@"', 'sh', ...command], options);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining('Flat, but the pause could not be stored')]);
  expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
});
