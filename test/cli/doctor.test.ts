import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkLocally } from '../../src/app/doctor/local.ts';
import { checkModelCost } from '../../src/app/doctor/model-cost.ts';
import { checkStopDistance } from '../../src/app/doctor/stop-distance.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { Journal } from '../../src/journal/journal.ts';
import { cli, scratch } from '../support/cli.ts';
import { TEST_KEYS } from '../support/exchange.ts';
import { startFeed } from '../support/feed.ts';
import { startServices } from './services.ts';

async function doctor(cwd, env) {
  const { status, stdout } = await cli(['doctor', '--json'], { cwd, env });
  const report = JSON.parse(stdout);
  const failures = report.checks.filter(({ ok }) => !ok).map(({ name, detail }) => [name, detail]);
  return { status, ...report, failures: Object.fromEntries(failures) };
}

test.each(['okx', 'binance'])('a sound live setup on %s passes, and is only read', async (exchange) => {
  const { venue, feed, env, folder } = await startServices({ venue: { exchange } });
  const dead = await startFeed();
  dead.fail(503);
  const cwd = folder({ mode: 'live', limits: { capital: 5000 }, news: { feeds: [feed.url, dead.url] } });

  const report = await doctor(cwd, { ...env, ...TEST_KEYS });
  expect(report).toMatchObject({ status: 0, ok: true, worst_stop_out_pct: expect.closeTo(0.4 * 4.14) });
  expect(report.monthly_model_cost_usd).toBeGreaterThan(1);
  expect(report.checks.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'database',
      'exchange clock',
      'symbol',
      'exchange key',
      'order size',
      'stop distance',
      'model cost',
      'claude',
      'telegram',
    ]),
  );
  expect(report.checks.filter(({ warning }) => warning)).toMatchObject([{ name: `news ${dead.host}` }]);
  expect(new Set(venue.requests().map(({ method }) => method))).toEqual(new Set(['GET']));
  expect(readdirSync(cwd)).toEqual(['config']);
});

test('every mistake is shown at once, each with its fix', async () => {
  const { config, feed, env, folder } = await startServices();
  feed.fail(404);
  const cwd = folder({ exchange: { ...config.exchange, symbol: 'BTX/USDT:USDT' }, web: {} });
  const wrong = { ANTHROPIC_API_KEY: 'sk-ant-wrong', TELEGRAM_BOT_TOKEN: '1:wrong', LOOPTRADER_WEB_HOST: '0.0.0.0' };

  const { status, failures } = await doctor(cwd, { ...env, ...wrong });
  expect(status).toBe(1);
  expect(failures).toEqual({
    page: expect.stringContaining('LOOPTRADER_WEB_TOKEN'),
    symbol: expect.stringContaining('such as BTC/USDT:USDT'),
    claude: expect.stringContaining('ANTHROPIC_API_KEY'),
    [`news ${feed.host}`]: expect.stringContaining('news.feeds'),
    telegram: expect.stringContaining('@BotFather'),
  });
});

test('an account too small for the smallest order is told how much it needs', async () => {
  const { env, folder } = await startServices({ venue: { exchange: 'binance', balance: 200 } });
  const { failures } = await doctor(folder({ mode: 'live', limits: { capital: 5000 } }), { ...env, ...TEST_KEYS });
  // 100 USDT of value, from 10% × 0.65 of equity at 2x.
  expect(failures).toEqual({ 'order size': expect.stringMatching(/^200.00 USDT.* to 770 USDT/) });
});

test.each(['okx', 'binance'])('a capital above what the %s account holds is a warning', async (exchange) => {
  const { env, folder } = await startServices({ venue: { exchange, balance: 5000 } });
  const { status, checks } = await doctor(folder({ mode: 'live', limits: { capital: 10_000 } }), {
    ...env,
    ...TEST_KEYS,
  });
  expect(status).toBe(0);
  expect(checks.filter(({ warning }) => warning)).toMatchObject([
    { name: 'capital', detail: expect.stringMatching(/limits\.capital is 10000.00 USDT.*holds 5000.00/) },
  ]);
});

test.each([
  [{}, true, undefined, /That is 1\.\d% of 10000.00 USDT of equity a year\.$/],
  [{ paper: { equity: 500 } }, true, true, /use analyst.model: claude-haiku-5-5 \(1\.\d%\), or timeframe: (6|12)h/],
  [{ paper: { equity: 5 } }, true, true, /or a local server/],
  [{ timeframe: '5m' }, false, undefined, /raise analyst.max_daily_cost_usd/],
  [{ analyst: { model: 'claude-new' } }, false, undefined, /set analyst.usd_per_million_tokens/],
  [{ analyst: { kind: 'openai', model: 'mine', base_url: 'http://localhost:8080' } }, true, undefined, /^none/],
])('the cost of %j is weighed against the account', (settings, ok, warning, detail) => {
  const name = 'model cost';
  expect(checkModelCost(parseConfig(settings))).toEqual({ name, ok, warning, detail: expect.stringMatching(detail) });
});

test.each([
  [0.5, undefined, /4.0 times the median range/],
  [0.11, true, /18.2 times.*hard_stop_pct near 0.41,/],
  [3, true, /One ordinary candle would hit it/],
  [0, undefined, /not judged/],
])('a 2%% stop is judged against candles with a range of %d%%', (range, warning, detail) => {
  const candle = (size) => ({ open: 100, high: 100 + size, low: 100, close: 100 });
  const check = checkStopDistance('stop', parseConfig({}), [candle(range), candle(40), candle(range)]);
  expect(check).toEqual({ name: 'stop', ok: true, warning, detail: expect.stringMatching(detail) });
});

test('a venue that is down is one failure', async () => {
  const { venue, env, folder } = await startServices();
  venue.setFault(() => ({ kind: 'drop-request' }));
  expect((await doctor(folder(), env)).failures).toEqual({ exchange: expect.stringContaining('exchange.base_url') });
});

test('a bad configuration exits 2 before any request', async () => {
  const { venue, env, folder } = await startServices();
  const result = await cli(['doctor'], { cwd: folder({ limits: { leverage: 'high' } }), env });
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('limits.leverage') });
  expect(venue.requests()).toEqual([]);
});

test.each([
  ['its own', true, /is sound/, () => {}],
  ['an older', true, /older format/, (journal) => journal.db.pragma('user_version = 1')],
  ['a newer', false, /newer looptrader/, (journal) => journal.db.pragma('user_version = 999')],
  ["another bot's", false, /own data_dir/, (journal) => journal.claim(setupOf(parseConfig({}), { mode: 'live' }))],
  ["another program's", false, /not a looptrader journal/, (journal) => journal.db.pragma('application_id = 7')],
])('%s journal is judged and left as it was', async (_, ok, detail, alter) => {
  const folder = scratch();
  const journal = new Journal(join(folder, 'looptrader.db'));
  alter(journal);
  journal.close();
  const before = readFileSync(journal.path);

  const findings = await checkLocally({ config: parseConfig({ data_dir: folder }), env: {} }, undefined);
  expect(findings).toContainEqual({ name: 'database', ok, detail: expect.stringMatching(detail) });
  expect(readFileSync(journal.path).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(['looptrader.db']);
});

test('a damaged journal, and a file where the folder should be, both fail', async () => {
  const folder = scratch();
  const path = join(folder, 'looptrader.db');
  new Journal(path).close();
  writeFileSync(path, readFileSync(path).fill(0xff, 8192, 16_384));
  const failing = async (data_dir) =>
    (await checkLocally({ config: parseConfig({ data_dir }), env: {} }, undefined)).filter(({ ok }) => !ok);

  expect(await failing(folder)).toMatchObject([{ name: 'database', detail: expect.stringContaining('Restore') }]);
  expect(await failing(path)).toMatchObject([{ name: 'data folder' }]);
});
