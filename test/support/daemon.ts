import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { createVenue } from '../../sim/venue/index.ts';
import { createLogger } from '../../src/adapters/log/logger.ts';
import { openDaemon } from '../../src/app/daemon.ts';
import { parseConfig } from '../../src/config/load.ts';
import { MINUTE_MS } from '../../src/lib/time.ts';
import { decisionsOf } from '../../src/report/views/decisions.ts';
import { statusOf } from '../../src/report/views/status.ts';
import { tradesOf } from '../../src/report/views/trades.ts';
import { scratch } from './cli.ts';
import { manualClock } from './exchange.ts';

/**
 * The whole paper daemon on a clock that the test moves, with ccxt, the SDK and SQLite real and the services simulated
 * in process. `services` answers for other hosts, by name.
 */
export async function paperDaemon({ startAt, venue: venueOptions = {}, config: given = {}, services = {}, env = {} }) {
  const clock = manualClock(startAt);
  const venue = createVenue({ exchange: given.exchange?.id ?? 'okx', now: clock.now, ...venueOptions });
  const claude = createClaudeSim();
  const config = parseConfig({ data_dir: join(scratch(), 'data'), news: { feeds: [] }, ...given });
  const logs = [];
  const out = { write: (line) => logs.push(JSON.parse(line)), on() {}, writableLength: 0 };
  const fetch = (url, init) => {
    const { hostname } = new URL(url.url ?? url);
    return (services[hostname] ?? (hostname === '127.0.0.1' ? claude.fetch : venue.fetch))(url, init);
  };
  const around = { config, env: { ...claude.env, ...env }, clock, fetch, log: createLogger({ env: {}, config, out }) };
  let wired = await openDaemon(around);
  onTestFinished(() => wired.close());

  const rig = {
    clock,
    venue,
    claude,
    logs,
    config,
    wired: () => wired,
    status: () => statusOf(wired.journal, wired.setup, clock.now()),
    trades: () => tradesOf(wired.journal),
    decisions: () => decisionsOf(wired.journal),
    /** Every job once, in the order in which cron would reach them. */
    async turn() {
      const { daemon } = wired;
      await daemon.guard();
      await daemon.recordMarket();
      await daemon.learn();
      await daemon.cycle();
    },
    async runFor(ms, stepMs = MINUTE_MS) {
      for (let elapsed = 0; elapsed < ms; elapsed += stepMs) {
        clock.advance(stepMs);
        await rig.turn();
      }
    },
    /** As after a crash: nothing is said or saved on the way down. */
    async restart(downMs = 0) {
      wired.close();
      clock.advance(downMs);
      wired = await openDaemon(around);
    },
  };
  return rig;
}
