import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { parseConfig } from '../../src/config/load.ts';
import { HOUR_MS } from '../../src/lib/time.ts';
import { startServer } from '../../src/report/serve/server.ts';
import { paperDaemon } from '../support/daemon.ts';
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

/** A paper daemon, flat at 50,000, with its page served on a free loopback port. */
export async function servedDaemon({ web = {}, env = {} } = {}) {
  const rig = await paperDaemon({ startAt: Date.UTC(2025, 5, 2, 10, 0, 20), venue: { price: 50_000 } });
  rig.venue.setPrice(50_000);
  const { journal, setup, daemon } = rig.wired();
  const config = parseConfig({ web });
  config.web.port = 0;
  const parts = { config, env, journal, setup, clock: rig.clock, pulse: () => daemon.pulse };
  const server = await startServer(parts);
  onTestFinished(() => server.close());
  return { ...rig, journal, parts, server, url: server.url };
}
