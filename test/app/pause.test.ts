import { expect, it } from 'vitest';
import { HOUR_MS } from '../../src/lib/time.ts';
import { command } from '../../src/loop/control.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';
import { paperDaemon } from '../support/daemon.ts';

it('a timed pause outlasts a restart, and ends with one message and without lifting a breaker', async () => {
  const startAt = Date.UTC(2025, 0, 1);
  const bot = await paperDaemon({ startAt, config: { analyst: { kind: 'rules' } } });
  bot.wired().daemon.loop.store.account.breakers.drawdownTrippedAt = startAt;
  command(bot.wired().journal, 'pause', startAt + 2 * HOUR_MS);
  await bot.turn();
  await bot.restart(HOUR_MS);
  await bot.turn();
  expect(bot.status()).toMatchObject({ paused: true, paused_until: '2025-01-01T02:00:00Z' });
  await bot.runFor(2 * HOUR_MS, HOUR_MS);
  expect(bot.status()).toMatchObject({ paused: false, paused_until: null, blocked_by: ['drawdown'] });
  expect(bot.logs.filter(({ event }) => event === 'control').map(({ msg }) => msg)).toEqual([
    expect.stringContaining('until 2025-01-01 02:00 UTC'),
    expect.stringContaining('The timed pause has ended'),
  ]);
});

it('pause --for refuses a bad length, and never shortens a pause without an end', async () => {
  const options = { cwd: scratch({ 'config/looptrader.yaml': 'mode: paper' }) };
  expect(await cli(['pause', '--for', '2'], options)).toMatchObject({ status: 2 });
  expect(await cliJson(['pause', '--for', '2h'], options)).toMatchObject({ paused_until: expect.any(String) });
  await cli(['pause'], options);
  const { stdout, stderr } = await cli(['pause', '--for', '2h', '--json'], options);
  expect(JSON.parse(stdout)).toMatchObject({ paused: true, paused_until: null });
  expect(stderr).toContain('not shortened');
});
