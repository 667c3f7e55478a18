import { rmSync } from 'node:fs';
import { createClaudeSim } from '../sim/claude/index.ts';
import { createVenue } from '../sim/venue/index.ts';
import { createLogger } from '../src/adapters/log/logger.ts';
import { openDaemon } from '../src/app/daemon.ts';
import { print } from '../src/cli/support/output.ts';
import { parseConfig } from '../src/config/load.ts';
import { DAY_MS, SECOND_MS } from '../src/lib/time.ts';
import { median, scratchFolder } from './measure.ts';

const TRADES = 30;
const OPEN = {
  action: 'open_long',
  direction: 'long',
  confidence: 70,
  technical_view: 'bullish',
  news_view: 'no_data',
};

/**
 * From the reply that shows a crossed stop to the exit order leaving, when the venue's own stop has failed. In between
 * it reads the position, here with no network delay, and writes the intent to disk.
 */
export async function benchReaction(): Promise<void> {
  const clock = { time: Date.UTC(2025, 0, 1, 0, 0, 2), now: () => clock.time };
  const venue = createVenue({ exchange: 'okx', now: clock.now, price: 50_000, failTriggeredStops: true });
  const claude = createClaudeSim().always('decide', { answer: OPEN });
  const marks = { priceSeen: 0, exitSent: 0 };
  const fetch: typeof globalThis.fetch = async (url, init) => {
    if (String(url).includes('127.0.0.1')) return claude.fetch(url, init);
    if (init?.method === 'POST') marks.exitSent ||= performance.now();
    const response = await venue.fetch(url, init);
    if (String(url).includes('ticker')) marks.priceSeen = performance.now();
    return response;
  };

  const folder = scratchFolder();
  const config = parseConfig({
    mode: 'testnet',
    data_dir: folder,
    limits: { capital: 10_000, max_drawdown_pct: 50 },
    news: { feeds: [] },
  });
  const env = { ...claude.env, EXCHANGE_API_KEY: 'test', EXCHANGE_SECRET: 'test', EXCHANGE_PASSPHRASE: 'test' };
  const { daemon, close } = await openDaemon({
    config,
    env,
    clock,
    fetch,
    log: createLogger({ env: { LOG_LEVEL: 'silent' }, config }),
  });

  const delays: number[] = [];
  for (let trade = 0; trade < TRADES; trade++) {
    const price = 50_000 + trade;
    venue.setPrice(price);
    clock.time += DAY_MS - 5 * SECOND_MS;
    await daemon.guard();
    await daemon.cycle();
    if (!daemon.loop.store.account.position) throw new Error('The benchmark could not open a position.');
    clock.time += 5 * SECOND_MS;
    venue.setPrice(price * 0.97);
    marks.exitSent = 0;
    await daemon.guard();
    if (marks.exitSent === 0) throw new Error('No exit was sent.');
    delays.push(marks.exitSent - marks.priceSeen);
  }
  print(
    `A crossed stop to its exit order: median ${median(delays).toFixed(1)} ms, worst of ${TRADES} ${Math.max(...delays).toFixed(1)} ms.`,
  );
  close();
  rmSync(folder, { recursive: true });
}
