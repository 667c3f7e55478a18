import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { readCandles } from '../../src/adapters/files/candles.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { candleAt, firstAtOrAfter } from '../../src/domain/candles.ts';
import { Journal } from '../../src/journal/journal.ts';
import { HOUR_MS, iso } from '../../src/lib/time.ts';
import { cli, cliJson, scratch, start } from '../support/cli.ts';
import { replayOf } from '../support/replay.ts';
import { hasShared, shared } from '../support/shared.ts';

function candleFile(days) {
  const { series } = syntheticMarket({ seed: 9, days, stepMs: HOUR_MS });
  const rows = Array.from(series.time, (time, index) =>
    Object.values({ ...candleAt(series, index), time: iso(time) }).join(','),
  );
  return ['time,open,high,low,close,volume', ...rows].join('\n');
}

async function withClaude() {
  const claude = createClaudeSim();
  const { env, close } = await claude.listen();
  onTestFinished(close);
  const options = { cwd: scratch({ 'c.csv': candleFile(6) }), env };
  return { claude, options, args: ['replay', '--candles', 'c.csv', '--analyst', 'claude'] };
}

describe('demo', () => {
  it('shows trades, reviews, a rejection and an adoption, and saves a page', async () => {
    const cwd = scratch();
    const { status, stdout } = await cli(['demo'], { cwd });
    expect(status).toBe(0);
    expect(stdout).toMatch(/"planted", cheats.*size falls.*planted is now in charge.*size rises/s);
    expect(stdout).toMatch(/^NOT A REAL RESULT.*SYNTHETIC.*PLANTED.*\nAnalyst /m);
    for (const figure of [/^Equity .*MADE UP/m, /^Sharpe .*MADE UP/m]) expect(stdout).toMatch(figure);
    for (const part of [/synthetic/, /trailing_stop +When/, /rejected/i, /adopted/i, /looptrader init/])
      expect(stdout).toMatch(part);
    expect(readdirSync(cwd)).toEqual(['looptrader-demo.html']);
  });

  it('gives one result for one seed', async () => {
    const run = (seed) => cliJson(['demo', '--days', '40', '--seed', seed]);
    const [first, again, other] = [await run('3'), await run('3'), await run('4')];
    expect(again).toEqual(first);
    expect(other.end_equity).not.toBe(first.end_equity);
  });
});

describe('replay', () => {
  it('keeps a journal that the readers agree with, and that replays to the same result', async () => {
    const cwd = scratch({ 'c.csv': candleFile(40) });
    const result = await cliJson(['replay', '--candles', 'c.csv', '--db', 'r.db'], { cwd });
    expect(result).toMatchObject({
      analyst: 'rules',
      candles: 960,
      decisions: 861,
      reviews: result.trades,
      model_cost_usd: 0,
    });
    expect(result.notes.join(' ')).toMatch(/Funding is missing.*News is missing/);
    expect(await cliJson(['trades', '--db', 'r.db'], { cwd })).toHaveLength(result.trades);
    expect(await cliJson(['decisions', '--db', 'r.db', '--limit', '3'], { cwd })).toHaveLength(3);
    expect(await cliJson(['status', '--db', 'r.db'], { cwd })).toMatchObject({
      equity: result.end_equity,
      position: null,
    });
    expect(await cliJson(['replay', '--candles', 'r.db'], { cwd })).toEqual(result);
  });

  it('leaves out reviews and updates when frozen, and merges to a coarser timeframe', async () => {
    const cwd = scratch({ 'c.csv': candleFile(60) });
    const result = await cliJson(['replay', '--candles', 'c.csv', '--frozen', '--timeframe', '4h'], { cwd });
    expect(result).toMatchObject({ candles: 360, reviews: 0, playbook_versions: 1 });
    expect(result.trades).toBeGreaterThan(0);
  });

  it.each([
    [['--candles', 'missing.csv'], /missing\.csv/],
    [['--candles', 'short.csv'], /only 48 1h candles, and at least 100/],
    [['--candles', 'c.csv', '--timeframe', '15m'], /1h candles cannot make a 15m timeframe/],
    [['--candles', 'c.csv', '--analyst', 'claude'], /ANTHROPIC_API_KEY/],
    [[], /--candles/],
  ])('exits 2 and writes nothing on %j', async (args, message) => {
    const cwd = scratch({ 'c.csv': candleFile(6), 'short.csv': candleFile(2) });
    const { status, stderr, stdout } = await cli(['replay', ...args, '--db', 'new/r.db', '--json'], { cwd });
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(readdirSync(cwd)).toEqual(['c.csv', 'short.csv']);
  });

  it("never replaces a daemon's journal, or any other file", async () => {
    const cwd = scratch({ 'c.csv': candleFile(6) });
    const journal = new Journal(join(cwd, 'live.db'));
    journal.claim(setupOf(parseConfig({}), { mode: 'live' }));
    journal.close();
    for (const output of [
      ['--db', 'live.db'],
      ['--db', 'c.csv'],
      ['--report', 'c.csv'],
    ]) {
      expect((await cli(['replay', '--candles', 'c.csv', ...output], { cwd })).status).toBe(2);
    }
    expect(new Journal(join(cwd, 'live.db')).setup().mode).toBe('live');
  });

  it('replaces an earlier journal freely, unless a person put a playbook into it', async () => {
    const cwd = scratch();
    const demo = (...more) => cli(['demo', '--days', '6', '--db', 'r.db', ...more], { cwd });
    expect([(await demo()).status, (await demo()).status]).toEqual([0, 0]);
    const journal = new Journal(join(cwd, 'r.db'));
    journal.db.exec("UPDATE playbook_versions SET source = 'import'");
    journal.close();
    expect(await demo()).toMatchObject({ status: 2, stderr: expect.stringMatching(/imported.*--yes/) });
    expect((await demo('--yes')).status).toBe(0);
  });

  it.each(['SIGINT', 'SIGTERM'])('leaves no part of a journal after %s', async (signal) => {
    const { claude, options, args } = await withClaude();
    claude.next('decide', 'hang');
    const { child, done } = start([...args, '--yes', '--db', 'out/r.db'], options);
    await expect.poll(() => claude.requests.length, { timeout: 20_000 }).toBe(1);
    child.kill(signal);
    await done;
    expect(child.signalCode).toBe(signal);
    expect(readdirSync(options.cwd, { recursive: true }).sort()).toEqual(['c.csv', 'data', 'data/replies.db']);
  });

  it('quotes and pays for challengers from shares of one budget, and `analysts` compares them', async () => {
    const { claude, options, args } = await withClaude();
    writeFileSync(join(options.cwd, 'bot.yaml'), 'challengers:\n  - { name: opus, model: claude-opus-5-6 }\n');
    const run = (...more) => cli([...args, '--config', 'bot.yaml', '--frozen', '--json', ...more], options);
    const greedy = { usage: { input_tokens: 100_000 } };
    claude.always('decide', ({ body }) => (body.model.includes('opus') ? greedy : undefined));

    const short = await run('--budget', '3');
    expect(short).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/45 decisions by claude.* and 45 decisions by opus/),
    });
    const result = JSON.parse(short.stdout);
    expect(result).toMatchObject({ decisions: 45, left_by_budget: null });
    expect(result.model_paid_usd).toBeLessThanOrEqual(3);
    expect(result.notes.at(-1)).toMatch(/The challenger opus was not asked after/);

    claude.always('decide');
    const resumed = await run('--yes', '--db', 'r.db');
    expect(resumed).toMatchObject({ status: 0, stderr: expect.stringMatching(/USD for \d+ decisions by opus, after/) });
    expect(claude.asked('decide')).toHaveLength(90);
    const rows = await cliJson(['analysts', '--db', 'r.db'], options);
    expect(rows).toMatchObject([
      { name: 'claude-sonnet-5-6', in_charge: true, days: 2, remembered: true },
      { name: 'opus', in_charge: false, days: 2, edge: { verdict: 'too_early' } },
      { name: 'rules', in_charge: false, model_cost_usd: 0 },
    ]);
    expect(rows[1].return_after_model_cost_pct).toBeLessThan(rows[0].return_after_model_cost_pct);
    expect(await cliJson(['analysts', 'promote', 'opus', '--db', 'r.db'], options)).toMatchObject({ pending: true });
  });

  it('with Claude needs consent, ends with the budget, and gives one result however often it is run', async () => {
    const { claude, options, args } = await withClaude();
    expect(await cli(args, options)).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect(claude.requests).toEqual([]);

    const short = await cli([...args, '--budget', '0.2', '--json'], options);
    expect(short).toMatchObject({ status: 1, stderr: expect.stringMatching(/about 0\.\d\d USD for 45 decisions/) });
    expect(short.stderr).toMatch(/^0 of these 2 days lie after the training cutoff/);
    const { model_cost_usd, notes, to, left_by_budget: left } = JSON.parse(short.stdout);
    expect(model_cost_usd).toBeLessThanOrEqual(0.2);
    expect(Date.parse(to)).toBe(Date.UTC(2025, 0, 7) - (left - 1) * HOUR_MS);
    expect(notes.join(' ')).toMatch(/The budget ran out.*may have been trained/);

    const resumed = await cli([...args, '--yes', '--db', 'r.db', '--json'], options);
    expect(resumed.stderr).toMatch(
      new RegExp(`for ${left} decisions by .*, after ${45 - left} that stored replies cover`),
    );
    const whole = JSON.parse(resumed.stdout);
    expect(whole.model_paid_usd).toBeCloseTo(whole.model_cost_usd - model_cost_usd, 9);
    expect(claude.asked('decide')).toHaveLength(45);

    const asked = claude.requests.length;
    expect(await cliJson(args, options)).toEqual({ ...whole, model_paid_usd: 0 });
    expect(claude.requests).toHaveLength(asked);
    expect(existsSync(join(options.cwd, 'data/looptrader.db'))).toBe(false);

    const over = await cli(['replay', '--candles', 'c.csv', '--db', 'r.db'], options);
    expect(over).toMatchObject({ status: 2, stderr: expect.stringMatching(/r\.db holds \d+ paid model calls/) });
  });
});

describe.skipIf(!hasShared)('on files with parts missing', () => {
  it('names an 80-day hole, and holds nothing across it', async () => {
    const cwd = scratch();
    const { notes, holes } = await cliJson(['replay', '--candles', shared('cases/hole-80-days.csv'), '--db', 'r.db'], {
      cwd,
    });
    expect(notes.join(' ')).toMatch(/1 hole\. Nothing is known of 80 days/);
    const trades = await cliJson(['trades', '--db', 'r.db'], { cwd });
    const before = trades.filter(({ opened_at }) => opened_at < holes[0].to);
    expect(before.length).toBeGreaterThan(0);
    for (const { closed_at } of before) expect(Date.parse(closed_at)).toBeLessThan(Date.parse(holes[0].from));
  });

  it('says in the terminal what the page says of partial funding', async () => {
    const cwd = scratch();
    const args = [
      'replay',
      '--candles',
      shared('cases/funding-partial-candles.csv'),
      '--funding',
      shared('cases/funding-partial.csv'),
    ];
    const { stdout } = await cli(args, { cwd });
    await cli([...args, '--db', 'r.db'], { cwd });
    const { caveats } = await cliJson(['report', '--db', 'r.db'], { cwd });
    expect(stdout).toMatch(/Funding is missing\. There are no rates for 5 days of the 6 days traded/);
    for (const { title, text } of caveats) expect(stdout).toContain(`${title}. ${text}`);
  });
});

describe.skipIf(!hasShared)('on real candles', () => {
  it.each([
    ['btc-1h', ['--news', shared('market/btc-news.csv'), '--funding', shared('market/btc-funding.csv')]],
    ['btc-5m', ['--timeframe', '1h']],
    ['pepe-1h', []],
    ['wti-1h', []],
    ['xau-perp-1h', ['--funding', shared('market/xau-perp-funding.csv')]],
  ])('%s replays to the end with balanced books', async (name, extra) => {
    const cwd = scratch();
    const result = await cliJson(['replay', '--candles', shared(`market/${name}.csv`), ...extra, '--db', 'r.db'], {
      cwd,
    });
    const trades = await cliJson(['trades', '--db', 'r.db'], { cwd });
    const cash = trades
      .flatMap(({ fills }) => fills)
      .map(({ side, quantity, price, fee }) => (side === 'buy' ? -1 : 1) * quantity * price - fee);
    expect(result.decisions).toBe(result.candles - 99);
    expect(result.holes).toEqual([]);
    expect(trades.length).toBeGreaterThan(10);
    expect(result.blocked).not.toHaveProperty('unsettled');
    expect(cash.reduce((sum, amount) => sum + amount) - result.funding).toBeCloseTo(
      result.end_equity - result.start_equity,
      6,
    );
  });

  it('the crash of 2025-10-10 fills a stop at its level, inside the candle', async () => {
    const series = readCandles(shared('market/btc-5m.csv'));
    const before = Date.parse('2025-10-10T21:10:00Z');
    const config = { timeframe: '5m', paper: { slippage_pct: 0 } };
    const { trades } = await replayOf({
      series,
      config,
      frozen: true,
      script: ({ time }) => (time === before ? 'open_long' : 'hold'),
    });
    const [{ entry_price, exit_price, exit_reason, closed_at }] = trades;
    const candle = candleAt(series, firstAtOrAfter(series.time, Date.parse(closed_at) + 1) - 1);
    expect(exit_reason).toBe('hard_stop');
    expect(exit_price).toBeCloseTo(entry_price * 0.98, 6);
    expect(exit_price).toBeGreaterThanOrEqual(candle.low);
  });
});
