import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { copyDatabase } from '../../src/journal/database.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { csvLine } from '../../src/report/views/csv.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';
import { paperDaemon } from '../support/daemon.ts';
import { FIRST, replayOf, warmedUp } from '../support/replay.ts';
import { oneTrade, syntheticReplay } from './journals.ts';

const parse = (csv) => Papa.parse(csv, { header: true, delimiter: ',', skipEmptyLines: true }).data;

function folderWith({ journal }, files = {}) {
  const cwd = scratch(files);
  copyDatabase(journal.db, join(cwd, 'run.db'));
  return { cwd };
}

describe('a CSV cell', () => {
  it.each([
    ['=1+1', "'=1+1"],
    ['+1', "'+1"],
    ['-2+3', "'-2+3"],
    ['@SUM(A1)', "'@SUM(A1)"],
    ['\t=1', "'=1"],
    ['\u200b=1', "'\u200b=1"],
    ['＝1', "'＝1"],
    ['fine\n=1', 'fine =1'],
    ['fine;=1', `"fine;'=1"`],
    ['fine;＝1', `"fine;'＝1"`],
    ['say "no", twice', '"say ""no"", twice"'],
    ['\u001b[31mred', 'red'],
    ['追高', '追高'],
    [-12.5, '-12.5'],
    [-0, '0'],
    [1.2e-7, '0.00000012'],
    [0.1 + 0.2, '0.3'],
    [null, ''],
    [false, 'false'],
  ])('writes %j as %j', (cell, text) => expect(csvLine([cell])).toBe(text));

  it('stays one cell and no formula, whatever the text', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'=+-@",;\r\n\t a1') });
    const property = fc.property(text, (value) => {
      const [row, ...more] = parse(`a,b,c\n${csvLine(['x', value, 'y'])}\n`);
      expect([row.a, row.c, more]).toEqual(['x', 'y', []]);
      expect(row.b).not.toMatch(/(^|;)\s*[=+\-@]/);
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('export', () => {
  it('prints trades by default, with the entry reason and the lesson as text', async () => {
    const { stdout } = await cli(['export', '--db', 'run.db'], folderWith(await oneTrade('=2+2, "quoted"')));
    const text = `'=2+2, "quoted"`;
    expect(parse(stdout)).toMatchObject([
      { side: 'long', adds: '1', confidence: '80', entry_reason: text, lesson: text },
    ]);
  });

  it('gives the same trades, decisions and fills as the journal, with losses as numbers', async () => {
    const run = await syntheticReplay(20);
    const folder = folderWith(run);
    const table = async (...args) => parse((await cli(['export', ...args, '--db', 'run.db'], folder)).stdout);

    const nets = (await table('trades')).map((row) => Number(row.net_pnl));
    expect(nets).toEqual(run.trades.map((trade) => expect.closeTo(trade.net_pnl, 6)));
    expect(Math.min(...nets)).toBeLessThan(0);
    expect((await table('fills')).map((row) => row.time)).toEqual(
      run.trades.flatMap((trade) => trade.fills.map((fill) => fill.time)),
    );
    expect((await table('decisions', '--limit', '3')).map((row) => row.time)).toEqual(
      run.decisions.slice(-3).map((one) => one.time),
    );
  });

  it('splits the books at a date with no row lost or doubled, and names the instrument and the orders', async () => {
    const run = await syntheticReplay(20);
    const folder = folderWith(run);
    const table = async (...args) => parse((await cli(['export', ...args, '--db', 'run.db'], folder)).stdout);
    const cut = run.trades[2].closed_at;

    const [before, after, newest, fills] = await Promise.all([
      table('--to', cut),
      table('--from', cut),
      table('--to', cut, '--limit', '1'),
      table('fills', '--to', run.trades[1].opened_at),
    ]);
    const ids = (rows) => rows.map(({ id }) => Number(id));
    expect([ids(before), ids(after), ids(newest)]).toEqual([[1, 2], ids(run.trades).slice(2), [2]]);
    expect(Object.keys(before[0]).join()).toMatch(
      /^id,side,opened_at,closed_at,quantity,entry_price,exit_price,adds,fees,funding,net_pnl,exit_reason,confidence,entry_reason,outcome,mistake_type,lesson,tags,/,
    );
    expect(before[0]).toMatchObject({ symbol: 'BTC/USDT:USDT', currency: 'USDT', mode: 'demo' });

    const orders = run.journal.orders.ofTrade(1).filter(({ booked }) => booked > 0);
    expect(fills.map((fill) => [fill.order_id, fill.client_order_id]).toSorted()).toEqual(
      orders.map((order) => [order.venueId, order.clientId]).toSorted(),
    );
    expect(`${before[0].entry_order_ids} ${before[0].exit_order_ids}`).toBe(
      fills.map((fill) => fill.order_id).join(' '),
    );
    expect(await cli(['export', '--from', '2025-02-01', '--to', '2025-01-01'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--to must be later than --from'),
    });
  });

  it('lists each funding payment at its own time, and they add up to what the trades paid', async () => {
    const funding = [1, 3].map((hours) => ({ time: FIRST + hours * HOUR_MS + 1, rate: hours === 1 ? 0.001 : -0.0004 }));
    const run = await replayOf({ series: warmedUp(Array(6).fill(100)), script: ['open_long'], funding });
    const rows = await cliJson(['export', 'funding', '--db', 'run.db'], folderWith(run));
    expect(rows.map(({ time, paid }) => [Date.parse(time), Math.sign(paid)])).toEqual(
      funding.map(({ time, rate }) => [time, Math.sign(rate)]),
    );
    expect(rows[0].paid + rows[1].paid).toBeCloseTo(run.summary.funding, 9);
  });

  it('lists what each model call cost, failed calls included', async () => {
    const rig = await paperDaemon({ startAt: Date.UTC(2025, 5, 2, 10, 0, 20) });
    await rig.turn();
    rig.claude.always('decide', { error: 'no_credit' });
    await rig.runFor(HOUR_MS, HOUR_MS);
    const rows = await cliJson(['export', 'costs', '--db', 'run.db'], folderWith(rig.wired()));
    expect(rows.filter(({ purpose }) => purpose === 'decide')).toMatchObject([
      { outcome: 'ok', cost: rig.decisions()[0].cost_usd, currency: 'USD', estimated: false },
      { outcome: 'unavailable', cost: 0 },
    ]);
    expect(rows[0].cost).toBeGreaterThan(0);
  });

  it('gives each trade of an older journal one funding row, with all that it paid', async () => {
    const cwd = scratch();
    const old = new Database(join(cwd, 'run.db'));
    old.exec(readFileSync('test/journal/journal-0.1.0.sql', 'utf8'));
    old.exec('UPDATE trades SET funding = id * 0.25');
    const trades = old.prepare('SELECT id, funding FROM trades').all();
    old.close();
    const rows = await cliJson(['export', 'funding', '--db', 'run.db'], { cwd });
    expect(trades).not.toEqual([]);
    expect(rows).toMatchObject(trades.map(({ id, funding }) => ({ trade_id: id, paid: funding, summed: true })));
  });

  it('prints a header before the first trade, and refuses an unknown table', async () => {
    expect((await cli(['export', 'fills'])).stdout).toBe(
      'trade_id,time,side,quantity,price,fee,order_id,client_order_id,symbol,currency,venue,mode\n',
    );
    expect(await cli(['export', 'orders'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('trades, decisions, fills'),
    });
  });
});

describe('report', () => {
  it("prints the replay's own figures with --json, and then saves nothing", async () => {
    const run = await syntheticReplay(20);
    const folder = folderWith(run);
    const figures = await cliJson(['report', '--db', 'run.db'], folder);
    expect(figures.summary).toMatchObject(run.summary);
    expect(existsSync(join(folder.cwd, 'report.html'))).toBe(false);
  });

  it('saves report.html even before the first run, and makes no journal', async () => {
    const cwd = scratch();
    const { status, stdout } = await cli(['report'], { cwd });
    expect([status, existsSync(join(cwd, 'data'))]).toEqual([0, false]);
    expect(stdout).toMatch(/^Too few trades to tell[\s\S]*report\.html\n$/);
    expect(readFileSync(join(cwd, 'report.html'), 'utf8')).toMatch(/^<!doctype html>/);
  });

  it('never replaces a file that is not a page', async () => {
    const cwd = scratch({ 'btc.csv': 'precious' });
    expect((await cli(['report', '--out', 'btc.csv'], { cwd })).status).toBe(2);
    expect(readFileSync(join(cwd, 'btc.csv'), 'utf8')).toBe('precious');
  });
});
