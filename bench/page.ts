// Measures the page on two hourly years: its size, how soon it is usable, and what serving it costs the daemon. Build first.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { createVenue } from '../sim/venue/index.ts';
import { readNews } from '../src/adapters/files/news.ts';
import { print } from '../src/cli/support/output.ts';
import { Journal } from '../src/journal/journal.ts';
import { seededRandom } from '../src/lib/random.ts';
import { chromiumPath, launch } from '../test/report/browser.ts';
import { hasShared, shared } from '../test/support/shared.ts';
import { BIN, scratchFolder } from './measure.ts';

const REASON_CHARS = 400;
const REBUILDS = 10;
const PORT = 18_787;
const HOME = `http://127.0.0.1:${PORT}/`;

const cli = (cwd: string, ...args: string[]) => execFileSync(process.execPath, [BIN, ...args], { cwd });

export async function benchPage(): Promise<void> {
  if (!chromiumPath) return print('Skipped: no chromium on PATH, and CHROMIUM_PATH is not set.');
  const cwd = scratchFolder();
  try {
    cli(cwd, 'demo', '--days', '730', '--db', 'run.db');
    const browser = await launch();
    await measureFiles(browser, cwd).finally(() => browser.close());
    await measureDaemon(cwd);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

async function measureFiles(browser: Browser, cwd: string): Promise<void> {
  const random = seededRandom(1);
  await measureFile(browser, cwd, 'Reasons of the rules analyst');
  if (hasShared) {
    const headlines = readNews(shared('market/btc-news.csv'));
    rewriteReasons(cwd, () => `${headlines[Math.floor(random.next() * headlines.length)]?.title}. `);
    await measureFile(browser, cwd, `${REASON_CHARS} characters of real headlines`);
  }
  rewriteReasons(cwd, () => String.fromCharCode(97 + random.next() * 26));
  await measureFile(browser, cwd, `${REASON_CHARS} random letters`);
}

async function measureFile(browser: Browser, cwd: string, label: string): Promise<void> {
  const began = performance.now();
  cli(cwd, 'report', '--db', 'run.db');
  const savedMs = performance.now() - began;
  const path = join(cwd, 'report.html');
  const page = await browser.newPage();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  await page.goto(pathToFileURL(path).href);
  await page.waitForSelector('h1');
  const drawnMs = await page.evaluate(
    'new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))',
  );
  const { metrics } = await devtools.send('Performance.getMetrics');
  const cpuSeconds = metrics.find(({ name }) => name === 'TaskDuration')?.value;
  const cut = (await page.locator('#decisions .card > .note').textContent()) || 'Nothing left out.';
  await page.close();
  const megabytes = (statSync(path).size / 1e6).toFixed(2);
  print(
    `${label}: ${megabytes} MB, saved in ${savedMs.toFixed(0)} ms, drawn in ${Number(drawnMs).toFixed(0)} ms with ${cpuSeconds?.toFixed(2)} s of CPU. ${cut}`,
  );
}

function rewriteReasons(cwd: string, piece: () => string): void {
  const journal = new Journal(join(cwd, 'run.db'));
  journal.db.function('reason', () => {
    let text = '';
    while (text.length < REASON_CHARS) text += piece();
    return text.slice(0, REASON_CHARS);
  });
  journal.db.exec('UPDATE decisions SET reason = reason()');
  journal.close();
}

/** The slowest answer to /healthz while `work` runs: the longest that a guard round could have been kept waiting. */
async function slowestAnswerMs(work: Promise<unknown>): Promise<string> {
  let slowest = 0;
  const finished = work.then(() => true);
  while (!(await Promise.race([finished, sleep(20, false)]))) {
    const began = performance.now();
    await (await fetch(`${HOME}healthz`)).text();
    slowest = Math.max(slowest, performance.now() - began);
  }
  return slowest.toFixed(0);
}

async function memoryMib(): Promise<string> {
  const [, bytes] = /^looptrader_resident_memory_bytes (\d+)/m.exec(await (await fetch(`${HOME}metrics`)).text()) ?? [];
  return (Number(bytes) / 2 ** 20).toFixed(1);
}

async function measureDaemon(cwd: string): Promise<void> {
  const venue = await createVenue({ exchange: 'okx' }).listen();
  const config = {
    analyst: { kind: 'rules' },
    exchange: { base_url: venue.url },
    news: { feeds: [] },
    web: { port: PORT },
  };
  writeFileSync(join(cwd, 'daemon.yaml'), JSON.stringify(config));
  mkdirSync(join(cwd, 'data'));
  renameSync(join(cwd, 'run.db'), join(cwd, 'data/looptrader.db'));
  const journal = new Journal(join(cwd, 'data/looptrader.db'));
  journal.db.exec("DELETE FROM state WHERE key = 'setup'");
  const daemon = spawn(process.execPath, [BIN, 'run', '--config', 'daemon.yaml'], {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
  });

  const readAgain = async () => {
    for (let build = 0; build < REBUILDS; build++) {
      journal.db.exec('UPDATE equity SET time = time + 1 WHERE time = (SELECT max(time) FROM equity)');
      for (const path of ['', 'status', 'data']) await (await fetch(HOME + path)).arrayBuffer();
    }
  };
  try {
    await sleep(45_000);
    print(`Daemon, unread: ${await memoryMib()} MiB, slowest answer ${await slowestAnswerMs(sleep(10_000))} ms.`);
    const slowest = await slowestAnswerMs(readAgain());
    print(`Daemon, through ${REBUILDS} rebuilds: ${await memoryMib()} MiB, slowest answer ${slowest} ms.`);
  } finally {
    daemon.kill();
    await Promise.all([once(daemon, 'close'), venue.close()]);
    journal.close();
  }
}
