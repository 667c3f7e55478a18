import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import compare from '../../src/cli/commands/compare.ts';
import replay from '../../src/cli/commands/replay.ts';
import { candleAt } from '../../src/domain/candles.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { DAY_MS, HOUR_MS, iso } from '../../src/lib/time.ts';
import { cli, cliJson, scratch } from '../support/cli.ts';
import { paperDaemon } from '../support/daemon.ts';
import { hasShared, shared } from '../support/shared.ts';

const START = Date.UTC(2025, 0, 1);
const csv = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n');
const CLOSURES = {
  none: () => false,
  weekends: (time) => (time + 2 * HOUR_MS) % (7 * DAY_MS) < 2 * DAY_MS,
  hole: (time) => time >= START + 20 * DAY_MS && time < START + 26 * DAY_MS,
};

/** A folder with candles, funding, and random signals with and without actions. */
function market(seed, closed = CLOSURES.none) {
  const { series, funding } = syntheticMarket({ seed, days: 35, stepMs: HOUR_MS });
  const random = seededRandom(seed);
  const pick = (options) => options[Math.floor(random.next() * options.length)];
  const candles = Array.from(series.time, (_, index) => candleAt(series, index)).filter(({ time }) => !closed(time));
  const signals = candles
    .filter(() => random.next() < 0.3)
    .map(({ time }) => ({
      time: iso(time + HOUR_MS),
      direction: pick(['long', 'short']),
      confidence: pick([60, 70, 90]),
    }));
  const acting = signals.map((row) => ({
    ...row,
    action: pick([`open_${row.direction}`, `add_${row.direction}`, 'hold', 'close']),
  }));
  return scratch({
    'c.csv': csv(candles),
    'f.csv': csv(funding),
    's.csv': csv(signals),
    'a.csv': csv(acting),
    'bot.yaml': '',
  });
}

/** Runs a command in this process, which is quick enough for a property test, and returns its JSON. */
async function inProcess(command, cwd, options) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const files = { config: 'bot.yaml', candles: 'c.csv', funding: 'f.csv', signals: options.signals };
  const paths = Object.entries(files).map(([flag, name]) => [flag, name && join(cwd, name)]);
  await command({ analyst: 'rules', json: true, ...options, ...Object.fromEntries(paths) }, []);
  const result = JSON.parse(write.mock.lastCall[0]);
  write.mockRestore();
  return result;
}

function expectSameFigures(row, replayed) {
  expect(row.trades).toBe(replayed.trades);
  for (const figure of ['return_pct', 'max_drawdown_pct', 'sharpe'])
    expect(row[figure]).toBeCloseTo(replayed[figure], 4);
}

it('gives each row the figures of replay --frozen with the same --set', { timeout: 60_000 }, async () => {
  const tenths = (min, max) => fc.integer({ min, max }).map((value) => value / 10);
  const settings = fc.record(
    {
      hard_stop_pct: tenths(3, 45),
      trail_activate_pct: tenths(3, 40),
      trail_giveback_pct: tenths(2, 20),
      take_profit_pct: tenths(0, 30),
      max_hold_candles: fc.nat(12),
      cooldown_candles: fc.nat(4),
      max_drawdown_pct: tenths(5, 150),
      'limits.loss_streak.pause': fc.constantFrom('0s', '2d'),
      fee_pct: tenths(0, 2),
    },
    { requiredKeys: [] },
  );
  const inputs = fc.record({
    signals: fc.constantFrom(undefined, 's.csv', 'a.csv'),
    timeframe: fc.constantFrom(undefined, 2 * HOUR_MS),
    from: fc.constantFrom(undefined, START + 16.3 * DAY_MS),
    to: fc.constantFrom(undefined, START + 31.5 * DAY_MS),
  });
  const closure = fc.constantFrom(...Object.keys(CLOSURES));
  const property = fc.asyncProperty(fc.nat(999), closure, inputs, settings, async (seed, closed, options, chosen) => {
    const cwd = market(seed, CLOSURES[closed]);
    const flags = (given) => Object.entries(given).map(([key, value]) => `${key}=${value}`);
    const { runs } = await inProcess(compare, cwd, { ...options, set: [...flags(chosen), 'min_confidence=55,75'] });
    expect(runs).toHaveLength(2);
    for (const run of runs)
      expectSameFigures(run, await inProcess(replay, cwd, { ...options, frozen: true, set: flags(run.settings) }));
  });
  await fc.assert(property, { seed: 15, numRuns: Number(process.env.PROPERTY_RUNS ?? 20) });
});

it('replays a journal and its export to the same result, and sets finished runs side by side', async () => {
  const options = { cwd: market(1) };
  const frozen = (...args) => cliJson(['replay', '--candles', 'c.csv', '--frozen', ...args], options);
  const [rules, recorded] = await Promise.all([frozen('--db', 'a.db'), frozen('--signals', 'a.csv', '--db', 'b.db')]);
  for (const [db, original] of [
    ['a.db', rules],
    ['b.db', recorded],
  ]) {
    writeFileSync(join(options.cwd, 'e.csv'), (await cli(['export', 'decisions', '--db', db], options)).stdout);
    const again = await Promise.all([frozen('--signals', db), frozen('--signals', 'e.csv')]);
    for (const result of again) expectSameFigures(result, original);
  }
  expect(recorded.notes.join(' ')).toMatch(/no model was called.*come from "rules"/);
  expect([rules, recorded].map(({ notes }) => notes.join().includes('News is missing'))).toEqual([true, false]);

  const both = await cliJson(['compare', 'a.db', 'b.db', '--report', 'runs.html'], options);
  const alone = await cliJson(['compare', '--candles', 'c.csv', '--signals', 'b.db'], options);
  expect(alone.buy_and_hold.max_drawdown_pct).toBeCloseTo(both.buy_and_hold.max_drawdown_pct, 6);
  expect(both.from).toBe(recorded.from);
  expect(both.runs[1].months.map(({ month }) => month)).toEqual(['2025-01', '2025-02']);
  expect(both.runs[1]).toMatchObject({ return_pct: expect.closeTo(recorded.return_pct, 6), trades: recorded.trades });
});

it("tries a wider stop on the bot's own journal, and saves a row that replay and import accept", async () => {
  const options = { cwd: market(2) };
  await cli(['replay', '--candles', 'c.csv', '--frozen', '--db', 'data/looptrader.db'], options);
  const args = ['compare', '--set', 'hard_stop_pct=1,5', '--save', 'p.json', '--row', '2', '--report', 'r.html'];
  const { runs, notes } = await cliJson(args, options);
  expect(notes.join(' ')).toMatch(/hard_stop_pct 5 was used as given, but your bot keeps it from 0.8 to 4/);
  expect(JSON.parse(readFileSync(join(options.cwd, 'p.json'), 'utf8')).params).toMatchObject(runs[1].settings);
  expect(readFileSync(join(options.cwd, 'r.html'), 'utf8')).toContain('Later part, held out');
  expectSameFigures(
    runs[1],
    await cliJson(['replay', '--candles', 'c.csv', '--frozen', '--playbook', 'p.json'], options),
  );
  expect((await cli(['playbook', 'import', join(options.cwd, 'p.json')])).status).toBe(0);
});

it("answers from a paper bot's folder while the bot runs", async () => {
  const bot = await paperDaemon({ startAt: START + 30_000, config: { analyst: { kind: 'rules' } } });
  await bot.runFor(3 * DAY_MS, HOUR_MS);
  const cwd = dirname(bot.config.data_dir);
  const { status, stdout, stderr } = await cli(['compare', '--set', 'hard_stop_pct=2,4'], { cwd });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/^2 variants.*\ntoday .*\nToo few trades to tell/s);
});

it('warns of a model whose cutoff is unknown, misses no news for its signals, and says when nothing beats today', async () => {
  const cwd = market(1);
  const signals = readFileSync(join(cwd, 's.csv'), 'utf8').replace(/$/gm, ',llama').replace('llama', 'analyst');
  writeFileSync(join(cwd, 's.csv'), signals);
  const { stdout } = await cli(['compare', '--candles', 'c.csv', '--signals', 's.csv', '--set', 'hard_stop_pct=2'], {
    cwd,
  });
  expect(stdout).toMatch(/the ranking suggests no change.*cutoff/s);
  expect(stdout).not.toContain('News is missing');
});

it.each([
  [{ set: ['hard_stop_pct=2,'] }, '3'],
  [{ set: ['hard_stop_pct=2,3'] }, 'take_profit_pct=4,6'],
  [{}, 'btc.csv'],
])('explains a stray word %#', async (options, word) => {
  await expect(compare(options, [word])).rejects.toThrow(`"${word}" is not a journal`);
});

const hundred = Array.from({ length: 101 }, (_, index) => 1 + index / 100).join();

it.each([
  [{ set: ['hard_stop=2'] }, /no such setting. Did you mean hard_stop_pct/],
  [{ set: ['limits.leverge=2'] }, /Did you mean limits.leverage/],
  [{ set: ['hard_stop_pct=2,99'] }, /hard_stop_pct.start is 99, but must be a percentage from 0.01 to 50/],
  [{ set: ['hard_stop_pct=10'] }, /One stop-out could lose/],
  [{ set: ['hard_stop_pct'] }, /needs a key and a value/],
  [{ set: ['leverage=1', 'limits.leverage=2'] }, /limits.leverage twice/],
  [{ set: [`hard_stop_pct=${hundred}`, `trail_giveback_pct=${hundred}`] }, /10201 variants, and the limit is 10000/],
  [{ set: ['timeframe=1h,4h'] }, /cannot vary on the same signals/],
  [{ from: START + 99 * DAY_MS }, /No candle can be decided.*2025-01-05 04:00 to 2025-02-05 00:00/],
  [{ signals: 'old.csv' }, /run from 2020-01-01 00:00 .* none falls on the candles/],
])('refuses bad input %#, naming the cause', async (options, message) => {
  const cwd = market(1);
  writeFileSync(join(cwd, 'old.csv'), 'time,direction,confidence\n2020-01-01T00:00Z,long,70');
  await expect(inProcess(compare, cwd, options)).rejects.toThrow(message);
});

describe.skipIf(!hasShared)('on real signals from Claude', () => {
  it('calls two weeks of them too few to tell', async () => {
    const files = ['--candles', shared('market/btc-5m.csv'), '--signals', shared('signals/sonnet-4-5-run-8.csv')];
    const { luck, runs } = await cliJson(['compare', ...files, '--timeframe', '4h']);
    expect(runs[0].trades).toBeGreaterThan(0);
    expect(luck.sentence).toMatch(/^Too few trades to tell/);
  });
});
