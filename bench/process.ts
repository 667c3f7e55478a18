import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createChat } from '../sim/chat/index.ts';
import { createClaudeSim } from '../sim/claude/index.ts';
import { createVenue } from '../sim/venue/index.ts';
import { print, table } from '../src/cli/support/output.ts';
import { MINUTE_MS } from '../src/lib/time.ts';
import { BIN, scratchFolder } from './measure.ts';
import { feedAt } from './mock-feed.ts';

const SAMPLES = 6;

const HOLD = {
  reason: 'No trend.',
  technical_view: 'neutral',
  news_view: 'neutral',
  direction: 'none',
  confidence: 50,
  action: 'hold',
};
const LOCAL_REPLY = JSON.stringify({
  choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: JSON.stringify(HOLD) } }],
});

/**
 * A real daemon with everything switched on: real orders on a simulated venue, Claude, three challengers, news, Telegram and the page.
 * It decides every minute and guards every second, so an hour here is days at the defaults. It reads /proc, so Linux only.
 */
export async function benchProcess({
  minutes,
  exchange,
}: {
  minutes: number;
  exchange: 'okx' | 'binance';
}): Promise<void> {
  const venue = await createVenue({ exchange, logRequests: false }).listen();
  const claude = await createClaudeSim({ record: false }).listen();
  const chat = await createChat();
  // The feed's server also stands in for a local model, so that the daemon loads both SDKs.
  const feed = createServer(({ method }, response) =>
    response.end(method === 'POST' ? LOCAL_REPLY : feedAt(Date.now())),
  ).listen(0, '127.0.0.1');
  await once(feed, 'listening');
  const feedPort = (feed.address() as AddressInfo).port;

  const cwd = scratchFolder();
  const config = {
    mode: 'live',
    timeframe: '1m',
    guard_interval: '1s',
    exchange: { id: exchange, base_url: venue.url },
    analyst: { max_daily_cost_usd: 100 },
    challengers: [
      { name: 'opus', model: 'claude-opus-5-6' },
      { name: 'bare', playbook: false },
      { name: 'local', kind: 'openai', model: 'local', base_url: `http://127.0.0.1:${feedPort}/v1` },
    ],
    limits: { capital: 5000, loss_streak: { pause: '1m' } },
    playbook: { update: { reviews: 1 } },
    news: { feeds: [`http://127.0.0.1:${feedPort}/rss`], every: '1m' },
    notify: { telegram: { api_root: chat.url } },
    web: { port: feedPort + 1 },
  };
  writeFileSync(join(cwd, 'config.yaml'), JSON.stringify(config));
  const keys = {
    EXCHANGE_API_KEY: 'test',
    EXCHANGE_SECRET: 'test',
    EXCHANGE_PASSPHRASE: 'test',
    LOOPTRADER_LIVE: 'yes',
  };
  const env = { ...keys, ...claude.env, ...chat.telegramEnv, LOG_LEVEL: 'warn' };
  const daemon = spawn(process.execPath, [BIN, 'run', '--config', 'config.yaml'], { cwd, env, stdio: 'inherit' });

  const rows: string[][] = [];
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await sleep((minutes * MINUTE_MS) / SAMPLES);
    const health = await fetch(`http://127.0.0.1:${config.web.port}/healthz`);
    const status = readFileSync(`/proc/${daemon.pid}/status`, 'utf8');
    const mib = (name: string) => (Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]) / 1024).toFixed(1);
    const handles = readdirSync(`/proc/${daemon.pid}/fd`).length;
    rows.push([
      ((minutes * sample) / SAMPLES).toFixed(1),
      mib('VmRSS'),
      mib('VmHWM'),
      String(handles),
      String(chat.received.length),
      String(health.status),
    ]);
  }
  print(...table([`minute (${exchange})`, 'resident MiB', 'peak MiB', 'open files', 'messages', '/healthz'], rows));

  daemon.kill('SIGTERM');
  await once(daemon, 'exit');
  feed.close();
  await Promise.all([venue.close(), claude.close(), chat.close()]);
  rmSync(cwd, { recursive: true });
}
