import { rmSync } from 'node:fs';
import { createClaudeSim } from '../sim/claude/index.ts';
import { createVenue } from '../sim/venue/index.ts';
import { createLogger } from '../src/adapters/log/logger.ts';
import { openDaemon, type Wired } from '../src/app/daemon.ts';
import { print, table } from '../src/cli/support/output.ts';
import { parseConfig } from '../src/config/load.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../src/lib/time.ts';
import { command } from '../src/loop/control.ts';
import { median, quantile, scratchFolder } from './measure.ts';
import { feedAt } from './mock-feed.ts';

const MONTH_MS = 30 * DAY_MS;
const STEP_MS = 20 * MINUTE_MS;

/**
 * The whole paper daemon at the defaults, on a clock that runs fast: ccxt, the SDK, the feed parser and SQLite are
 * real. "Own" time leaves out the time that the simulated services take to answer.
 */
export async function benchSoak({ months }: { months: number }): Promise<void> {
  const clock = { time: Date.UTC(2021, 0, 1, 0, 0, 2), now: () => clock.time };
  const venue = createVenue({ exchange: 'okx', now: clock.now, logRequests: false });
  const claude = createClaudeSim({ record: false });
  let outsideMs = 0;
  const fetch: typeof globalThis.fetch = async (url, init) => {
    const started = performance.now();
    const { hostname } = new URL(url instanceof Request ? url.url : url);
    const service = hostname === '127.0.0.1' ? claude.fetch : venue.fetch;
    const response = hostname === 'news.test' ? new Response(feedAt(clock.time)) : await service(url, init);
    outsideMs += performance.now() - started;
    return response;
  };
  const ownMs = async (job: () => Promise<void>) => {
    const [started, outsideBefore] = [performance.now(), outsideMs];
    await job();
    return performance.now() - started - (outsideMs - outsideBefore);
  };

  const folder = scratchFolder();
  const config = parseConfig({ data_dir: folder, news: { feeds: ['https://news.test/rss'] } });
  const log = createLogger({ env: { LOG_LEVEL: 'silent' }, config });
  const wired = await openDaemon({ config, env: claude.env, clock, fetch, log });
  const { daemon, journal } = wired;

  const rows: string[][] = [];
  for (let month = 1; month <= months; month++) {
    const times = { cycle: [] as number[], guard: [] as number[] };
    for (let elapsed = 0; elapsed < MONTH_MS; elapsed += STEP_MS, clock.time += STEP_MS) {
      // The first round catches up on the minutes that this coarse clock skips; the second is an ordinary one.
      await daemon.guard();
      times.guard.push(await ownMs(() => daemon.guard()));
      await daemon.recordMarket();
      await daemon.refreshNews();
      if (elapsed % HOUR_MS === 0) times.cycle.push(await ownMs(() => daemon.cycle()));
      await daemon.learn();
    }
    command(journal, 'resume');
    if (month === 1 || month % Math.ceil(months / 6) === 0) rows.push([String(month), ...sample(wired, times)]);
  }
  const header = ['month', 'trades', 'cycle ms', 'its 99th', 'guard ms', 'heap MiB', 'handles', 'journal MB'];
  print(...table(header, rows));
  wired.close();
  rmSync(folder, { recursive: true });
}

function sample({ journal }: Wired, times: { cycle: number[]; guard: number[] }): string[] {
  globalThis.gc?.();
  const bytes =
    Number(journal.db.pragma('page_count', { simple: true })) *
    Number(journal.db.pragma('page_size', { simple: true }));
  return [
    String(journal.trades.totals().closed),
    median(times.cycle).toFixed(2),
    quantile(times.cycle, 0.99).toFixed(2),
    median(times.guard).toFixed(2),
    (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1),
    String(process.getActiveResourcesInfo().length),
    (bytes / 1e6).toFixed(1),
  ];
}
