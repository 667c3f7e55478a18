import { closeSync, copyFileSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createChat } from '../../sim/chat/index.ts';
import { cli, cliJson, start } from '../support/cli.ts';
import { VENUE_IDS } from '../support/exchange.ts';
import { isPositionRead } from './support.ts';
import { until, world } from './world.ts';

/** A bot that has opened a long of 0.04 BTC, and whose process has ended. */
async function inALong(id) {
  const bot = await world(id);
  await cli(['run', '--once'], bot.options);
  const data = join(bot.options.cwd, 'data');
  const left = () => [...bot.venue.positions(), ...bot.venue.restingStops()];
  return {
    ...bot,
    data,
    path: join(data, 'looptrader.db'),
    left,
    flatten: () => cli(['flatten', '--yes'], bot.options),
  };
}

/** Runs SQL on the journal's file, as another program would. */
function alter(path, sql) {
  const db = new Database(path);
  onTestFinished(() => db.close());
  return db.exec(sql);
}

const FULL_DISK = "CREATE TRIGGER full BEFORE INSERT ON state BEGIN SELECT raise(FAIL, 'disk is full'); END";

describe.each(VENUE_IDS)('flatten on %s', (id) => {
  it('closes the position on a full disk and with a key that may withdraw, and the pause holds', async () => {
    const { venue, path, left, flatten, options } = await inALong(id);
    const db = alter(path, FULL_DISK);
    venue.configure({ canWithdraw: true });
    expect(await flatten()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Flat, but .*disk is full/) });
    expect(left()).toEqual([]);

    db.exec('DROP TRIGGER full');
    await cli(['run', '--once'], options);
    expect(await cliJson(['status'], options)).toMatchObject({ paused: true, position: null });
  });

  it('closes the position while the journal is locked, and with a lowered leverage', async () => {
    const { path, left, flatten, configure } = await inALong(id);
    alter(path, 'BEGIN IMMEDIATE');
    configure({ limits: { capital: 10_000, leverage: 1 } });
    expect(await flatten()).toMatchObject({ status: 0, stdout: expect.stringContaining('locked') });
    expect(left()).toEqual([]);
  });

  it('closes what its stop covers once the journal is unreadable, and names the rest with status 1', async () => {
    const { venue, path, flatten } = await inALong(id);
    venue.tradeByHand({ side: 'buy', quantity: 0.1 });
    writeFileSync(path, 'This is no database.'.repeat(100));
    expect(await flatten()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/long of 0.1 BTC .* left alone/),
    });
    expect([venue.position().size, venue.restingStops()]).toEqual([0.1, []]);
  });

  it('closes the position after a restore and one 503', async () => {
    const { venue, claude, options } = await world(id);
    const path = join(options.cwd, 'data/looptrader.db');
    await cli(['pause'], options);
    await cli(['run', '--once'], options);
    copyFileSync(path, `${path}.copy`);
    alter(path, "DELETE FROM decisions; DELETE FROM decision_inputs; DELETE FROM state WHERE key = 'control'").close();
    await cli(['run', '--once'], options);
    expect([claude.asked('decide').length, venue.position().size]).toEqual([1, 0.04]);

    copyFileSync(`${path}.copy`, path);
    let failures = 1;
    venue.setFault((request) =>
      isPositionRead(request) && failures-- > 0 ? { kind: 'status', status: 503 } : undefined,
    );
    expect(await cli(['flatten', '--yes'], options)).toMatchObject({ status: 0 });
    expect([...venue.positions(), ...venue.restingStops()]).toEqual([]);
  });

  it('closes the position of a daemon whose data folder was deleted, which alerts and goes on trailing', async () => {
    const { venue, data, left, flatten, options } = await inALong(id);
    const { output } = start(['run'], options);
    await until(() => expect(output.stdout).toContain('"started"'));
    rmSync(data, { recursive: true });
    venue.setPrice(52_000);
    await until(() => expect(output.stdout).toContain('was deleted or replaced'));
    await until(() => expect(venue.restingStops()).toMatchObject([{ triggerPrice: 51_480 }]));
    expect(await flatten()).toMatchObject({ status: 0 });
    expect(left()).toEqual([]);
  });

  it('works from Telegram, and the alert goes out, when pages of the journal are damaged', async () => {
    const { path, left, options, configure } = await inALong(id);
    const chat = await createChat();
    onTestFinished(chat.close);
    configure({ notify: { telegram: { api_root: chat.url } } });
    const { output } = start(['run'], { ...options, env: { ...options.env, ...chat.telegramEnv } });
    await until(() => expect(chat.calls.some(({ body }) => body.includes('"timeout":25'))).toBe(true));

    const db = alter(path, 'CREATE TABLE touch (one); PRAGMA wal_checkpoint(TRUNCATE)');
    const pages = db.prepare("SELECT rootpage FROM sqlite_schema WHERE tbl_name IN ('state', 'outbox')").pluck().all();
    const file = openSync(path, 'r+');
    for (const page of pages.filter(Boolean)) writeSync(file, Buffer.alloc(4096, 0xff), 0, 4096, (page - 1) * 4096);
    closeSync(file);
    // A write from another connection makes the daemon drop the pages that it has cached.
    db.exec('INSERT INTO touch VALUES (1)');
    const told = (text) => until(() => expect(chat.received.map(({ text }) => text).join()).toContain(text));
    await told('journal cannot be used');
    chat.telegram.write('/flatten');
    await told('/confirm');
    chat.telegram.write('/confirm');
    await until(() => expect(left(), output.stdout).toEqual([]));
  });
});

it('flatten on Binance names the limit order that blocks it, with status 1', async () => {
  const { venue, flatten } = await inALong('binance');
  venue.configure({ limitsBlockCloses: true });
  const order = venue.tradeByHand({ side: 'sell', quantity: 0.04, reduceOnly: true, limitPrice: 60_000 });
  expect(await flatten()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`still open.*Cancel order ${order}`),
  });
});
