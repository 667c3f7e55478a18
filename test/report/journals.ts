import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { parseConfig } from '../../src/config/load.ts';
import { candleAt } from '../../src/domain/candles.ts';
import { Journal } from '../../src/journal/journal.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { startServer } from '../../src/report/serve/server.ts';
import { cli, scratch } from '../support/cli.ts';
import { paperDaemon } from '../support/daemon.ts';
import { TEST_KEYS } from '../support/exchange.ts';
import { FIRST, NO_COSTS, replayOf, signal, warmedUp } from '../support/replay.ts';

export const NOW = Date.UTC(2026, 0, 1);

export const syntheticReplay = (days, overrides = {}) =>
  replayOf({ ...syntheticMarket({ seed: 3, days, stepMs: HOUR_MS }), mode: 'demo', ...overrides });

/** A long from 100 that is added to at 101 and closed by signal at 101.5, with `text` as its reason, headline and lesson. */
export async function oneTrade(text = 'Bitcoin rallies', url = 'https://news.example/story') {
  const run = await replayOf({
    series: warmedUp([100, 101, 101, 101.5, 101.5, 101.5]),
    script: [signal('open_long', { reason: text, confidence: 80 }), 'hold', 'add_long', 'close'],
    headlines: [{ time: FIRST - HOUR_MS, title: 'Bitcoin rallies', source: 'wire', url: '' }],
    config: NO_COSTS,
  });
  // Written past the readers of news and reviews, which clean their input, so that the page is tested on its own.
  const { db } = run.journal;
  db.prepare('UPDATE reviews SET lesson = ?, tags = ?').run(text, JSON.stringify([text]));
  const headline = JSON.stringify([{ time: FIRST - HOUR_MS, title: text, source: text, url }]);
  db.prepare("UPDATE decision_inputs SET input = json_set(input, '$.news.headlines', json(?))").run(headline);
  return run;
}

/** Holds a loopback port until `close` is awaited. */
export async function takePort() {
  const holder = createServer();
  await new Promise((resolve) => holder.listen(0, '127.0.0.1', resolve));
  return { port: holder.address().port, close: () => new Promise((resolve) => holder.close(resolve)) };
}

/** A daemon, on paper unless `config` says otherwise and flat at 50,000, with its page on a free loopback port. */
export async function servedDaemon({ web = {}, env = {}, config: given = {} } = {}) {
  const startAt = Date.UTC(2025, 5, 2, 10, 0, 20);
  const rig = await paperDaemon({ startAt, venue: { price: 50_000 }, config: given, env: TEST_KEYS });
  rig.venue.setPrice(50_000);
  const config = parseConfig({ web });
  config.web.port = 0;
  const partsNow = () => {
    const { journal, setup, daemon } = rig.wired();
    return { config, env, journal, setup, clock: rig.clock, jobTimes: () => daemon.jobTimes };
  };
  const parts = partsNow();
  let server = await startServer(parts);
  onTestFinished(() => server.close());

  /** Restarts the daemon and its server on the same port, after any change to `rig.config` or `env`. */
  async function restart() {
    config.web.port = Number(new URL(server.url).port);
    await server.close();
    await rig.restart();
    server = await startServer(partsNow());
  }
  return { ...rig, restart, journal: parts.journal, parts, server: { close: () => server.close() }, url: server.url };
}

export const LONG_PROSE = `The fast average has crossed the slow one, and volume is a third above its mean. ${'Momentum agrees, but the upper band is near and funding is rich, so the edge is thin. '.repeat(3)}`;

/** Replays 12 synthetic days through the CLI with the simulated Claude, which is wordy and fails every ninth call. */
export async function claudeReplay() {
  const claude = createClaudeSim({ record: false });
  let asked = 0;
  claude.always('decide', () => (++asked % 9 === 0 ? { error: 'bad_request' } : { answer: { reason: LONG_PROSE } }));
  claude.always('review', { answer: { lesson: LONG_PROSE } });
  const { env, close } = await claude.listen();
  const { series } = syntheticMarket({ seed: 3, days: 12, stepMs: HOUR_MS });
  const rows = Array.from(series.time, (_, index) => Object.values(candleAt(series, index)).join());
  const cwd = scratch({ 'candles.csv': ['time,open,high,low,close,volume', ...rows].join('\n') });
  const flags = ['--candles', 'candles.csv', '--analyst', 'claude', '--yes', '--db', 'run.db', '--report', 'run.html'];
  const { status, stderr } = await cli(['replay', ...flags], { cwd, env }).finally(close);
  if (status !== 0) throw new Error(stderr);
  return { page: join(cwd, 'run.html'), journal: new Journal(join(cwd, 'run.db')) };
}
