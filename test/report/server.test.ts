import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createVenue } from '../../sim/venue/index.ts';
import { parseConfig } from '../../src/config/load.ts';
import { Failure, InputError } from '../../src/lib/errors.ts';
import { HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { accessOf } from '../../src/report/serve/access.ts';
import { startServer } from '../../src/report/serve/server.ts';
import { scratch, start } from '../support/cli.ts';
import { servedDaemon, takePort } from './journals.ts';

const TOKEN = 'a-long-marked-token:0123456789';
const env = { LOOPTRADER_WEB_TOKEN: TOKEN };

const statusOf = async (url, init) => (await fetch(url, init)).status;
const dataOf = async (url) => JSON.parse(gunzipSync(await (await fetch(`${url}data`)).arrayBuffer()).toString());
/** `fetch` does not let a caller set the Host header. */
const statusAs = (url, host) =>
  new Promise((resolve) => get(url, { headers: { host } }, (reply) => resolve(reply.resume().statusCode)));

describe('access to the server', () => {
  const access = (web, variables = {}) => accessOf(parseConfig({ web }), variables);

  it('listens on loopback unless told otherwise, and the environment overrides the configuration', () => {
    expect(access({}).host).toBe('127.0.0.1');
    expect(access({ host: '::1' }).host).toBe('::1');
    expect(access({ host: '127.0.0.1' }, { ...env, LOOPTRADER_WEB_HOST: '0.0.0.0' }).host).toBe('0.0.0.0');
  });

  it.each([
    [{ host: '0.0.0.0' }, {}, /needs a token/],
    [{}, { LOOPTRADER_WEB_HOST: '::' }, /needs a token/],
    [{ hostnames: ['bot.example'] }, {}, /needs a token/],
    [{ host: '0.0.0.0' }, { LOOPTRADER_WEB_TOKEN: 'short' }, /16 characters/],
    [{ host: '0.0.0.0:8787' }, env, /web.host must be an address/],
  ])('refuses %j with %j', (web, variables, message) => {
    expect(() => access(web, variables)).toThrow(InputError);
    expect(() => access(web, variables)).toThrow(message);
  });

  it('knows addresses and listed names when it listens beyond loopback, and no other name', () => {
    const { knowsHost } = access({ host: '0.0.0.0', hostnames: ['Looptrader'] }, env);
    expect(['localhost:9999', '192.0.2.7:8787', 'looptrader:8787'].map(knowsHost)).toEqual([true, true, true]);
    expect(['other.example', '', undefined].map(knowsHost)).toEqual([false, false, false]);
  });

  it('answers to loopback names under any port, as through a tunnel, and to no other host', async () => {
    const { url } = await servedDaemon();
    for (const host of ['localhost:9999', '127.0.0.1', '[::1]:1', 'LOCALHOST'])
      expect(await statusAs(url, host)).toBe(200);
    for (const host of ['other.example', '127.0.0.1.other.example', 'localhost.other.example:8787', '192.0.2.7']) {
      for (const path of ['', 'status', 'data', 'metrics']) expect(await statusAs(url + path, host)).toBe(403);
    }
  });

  it('requires the token on all but /healthz, as a bearer or as a password', async () => {
    const { url } = await servedDaemon({ env });
    const as = (authorization) => ({ headers: { authorization } });
    for (const path of ['', 'status', 'data', 'metrics', 'unknown']) {
      expect(await statusOf(url + path)).toBe(401);
      expect(await statusOf(url + path, as(`Bearer ${TOKEN}x`))).toBe(401);
    }
    expect(await statusOf(`${url}healthz`)).toBe(200);
    expect(await statusOf(`${url}metrics`, as(`Bearer ${TOKEN}`))).toBe(200);
    const page = await fetch(url, as(`Basic ${btoa(`anyone:${TOKEN}`)}`));
    expect([page.status, (await page.text()).includes(TOKEN)]).toEqual([200, false]);
  });

  it('only reads, and sends a strict policy', async () => {
    const { url } = await servedDaemon();
    expect(await statusOf(`${url}status`, { method: 'POST' })).toBe(405);
    expect(await statusOf(`${url}looptrader.db`)).toBe(404);
    const policy = (await fetch(url)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+';.*frame-ancestors 'none'$/);
    expect(policy).not.toMatch(/unsafe|\*|http/);
  });
});

describe('/healthz', () => {
  const health = async (url) => {
    const reply = await fetch(`${url}healthz`);
    return `${reply.status} ${await reply.text()}`;
  };

  it('fails when guard rounds stall, and recovers with them', async () => {
    const { url, clock, turn } = await servedDaemon();
    expect(await health(url)).toBe('200 ok\n');
    clock.advance(3 * MINUTE_MS);
    expect(await health(url)).toBe('503 stalled\n');
    await turn();
    expect(await health(url)).toBe('200 ok\n');
  });

  it('fails when a closed candle stays undecided, though the guard runs', async () => {
    const { url, clock, turn, wired } = await servedDaemon();
    await turn();
    const guardAfter = (ms) => {
      clock.advance(ms);
      return wired().daemon.guard();
    };
    await guardAfter(HOUR_MS + 5 * MINUTE_MS);
    expect(await health(url)).toBe('200 ok\n');
    await guardAfter(6 * MINUTE_MS);
    expect(await health(url)).toBe('503 stalled\n');
  });
});

it('gives Prometheus the status and totals', async () => {
  const { url, turn, status } = await servedDaemon();
  await turn();
  const lines = (await (await fetch(`${url}metrics`)).text()).split('\n');
  expect(lines.pop()).toBe('');
  for (const line of lines)
    expect(line).toMatch(/^# (HELP \w+ .+|TYPE \w+ (gauge|counter))$|^looptrader_\w+(\{.+\})? -?[\d.e-]+$/);
  for (const sample of [`equity ${status().equity}`, 'decisions_total 1', 'model_calls_total 1', 'healthy 1']) {
    expect(lines).toContain(`looptrader_${sample}`);
  }
});

describe("the page's data", () => {
  it('is built once for many readers, and again only when the history changes', async () => {
    const { url, turn, runFor, journal, server } = await servedDaemon();
    const file = `${journal.path}.page`;
    await turn();
    const copies = await Promise.all([dataOf(url), dataOf(url), dataOf(url)]);
    expect(copies.map(({ figures }) => figures.summary.decisions)).toEqual([1, 1, 1]);

    const builtAt = statSync(file).mtimeMs;
    await runFor(2 * MINUTE_MS);
    await dataOf(url);
    expect(statSync(file).mtimeMs).toBe(builtAt);

    await runFor(HOUR_MS, HOUR_MS);
    expect((await dataOf(url)).figures.summary.decisions).toBe(2);
    await server.close();
    expect(existsSync(file)).toBe(false);
  });

  it('fails alone when it cannot be written, and comes back', async () => {
    const { url, journal, clock } = await servedDaemon();
    mkdirSync(`${journal.path}.page.new`);
    expect([await statusOf(`${url}data`), await statusOf(`${url}status`)]).toEqual([503, 200]);
    rmSync(`${journal.path}.page.new`, { recursive: true });
    clock.advance(MINUTE_MS);
    expect((await dataOf(url)).figures.verdict.headline).toBe('Too few trades to tell');
  });

  it('comes back after the system has refused to start the builder', async () => {
    const { url, parts, clock } = await servedDaemon();
    // Too long an argument is refused at once, as a process is when memory is short.
    parts.setup.language = 'x'.repeat(3_000_000);
    expect(await statusOf(`${url}data`)).toBe(503);
    parts.setup.language = 'en';
    clock.advance(MINUTE_MS);
    expect(await statusOf(`${url}data`)).toBe(200);
  });

  it.runIf(process.platform === 'linux')(
    'is built by a process that Linux kills first when memory runs out',
    async () => {
      const { journal, parts } = await servedDaemon();
      const job = { journalPath: journal.path, setup: parts.setup, now: 0, out: `${journal.path}.page` };
      const script = `import('./src/report/serve/builder.ts').then(() => console.log(fs.readFileSync('/proc/self/oom_score_adj', 'utf8')))`;
      const printed = execFileSync(process.execPath, ['-e', script, 'builder', JSON.stringify(job)]);
      expect(Number(printed)).toBe(1000);
    },
  );
});

it('is off with port false, and names a port that is in use', async () => {
  const { parts } = await servedDaemon();
  expect(await startServer({ ...parts, config: parseConfig({ web: { port: false } }) })).toBeNull();
  const { port, close } = await takePort();
  onTestFinished(close);
  const error = await startServer({ ...parts, config: parseConfig({ web: { port } }) }).catch((error) => error);
  expect(error).toBeInstanceOf(Failure);
  expect(error.message).toMatch(`port ${port} on 127.0.0.1 is in use`);
});

it('is served by the built daemon', async () => {
  const venue = await createVenue({ exchange: 'okx' }).listen();
  onTestFinished(() => venue.close());
  const { port, close } = await takePort();
  await close();
  const config = { analyst: { kind: 'rules' }, exchange: { base_url: venue.url }, news: { feeds: [] }, web: { port } };
  const { output } = start(['run'], { cwd: scratch({ 'config/looptrader.yaml': JSON.stringify(config) }) });
  const url = `http://127.0.0.1:${port}/`;
  await vi.waitFor(() => expect(output.stdout + output.stderr).toContain(url), 60_000);
  expect(await (await fetch(url)).text()).toContain('TradingView');
  expect((await dataOf(url)).figures.status).toMatchObject({ mode: 'paper', analyst: 'rules' });
});
