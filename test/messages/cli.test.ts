import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { until, world } from '../execute/world.ts';
import { cli, cliJson, start } from '../support/cli.ts';

test('why and profit explain an open trade, and close ends it with no daemon and no pause', async () => {
  const { venue, options } = await world('okx');
  await cli(['run', '--once'], options);
  expect((await cli(['why'], options)).stdout).toMatch(
    /says open long.*acted on it.*live long of trade 1 .*Thesis: \S/s,
  );
  expect(await cli(['close'], options)).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });

  venue.setPrice(50_500);
  expect(await cliJson(['close', '--yes'], options)).toMatchObject({ state: 'active', paused: false, position: null });
  expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
  const net = expect.closeTo(venue.account().netPnl, 6);
  expect(await cliJson(['profit'], options)).toMatchObject({
    net_pnl: net,
    periods: { week: { wins: 1, net_pnl: net } },
  });
});

test("close works on a full disk and names a person's size, and the bot later takes it for no pause", async () => {
  const { venue, options } = await world('binance');
  await cli(['run', '--once'], options);
  const db = new Database(join(options.cwd, 'data/looptrader.db'));
  db.exec("CREATE TRIGGER full BEFORE INSERT ON state BEGIN SELECT raise(FAIL, 'disk is full'); END");
  venue.tradeByHand({ side: 'buy', quantity: 0.1 });
  expect(await cli(['close', '--yes'], options)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/long of 0.1 BTC .* left alone/),
  });

  db.exec('DROP TRIGGER full').close();
  await cli(['run', '--once'], options);
  expect(await cliJson(['why'], options)).toMatchObject({ position: null, last_trade: { exit_reason: 'close' } });
  expect(await cliJson(['status'], options)).toMatchObject({ paused: false });
});

test('close goes through a running daemon, which announces the exit once and keeps a pause', async () => {
  const { venue, options } = await world('okx');
  const { output } = start(['run'], options);
  await until(() => expect(output.stdout).toContain('OPENED LONG'));
  await cli(['pause', '--for', '2h'], options);
  expect(await cli(['close', '--yes'], options)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('already paused'),
  });
  expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
  expect(output.stdout.match(/CLOSED LONG/g)).toHaveLength(1);
});
