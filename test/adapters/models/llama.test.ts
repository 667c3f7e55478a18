// Asks a real llama-server, whose model has random weights: it knows nothing, but is held to each question's schema.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { syntheticMarket } from '../../../src/backtest/synthetic.ts';
import { candleAt } from '../../../src/domain/candles.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { HOUR_MS, iso } from '../../../src/lib/time.ts';
import { cli, scratch } from '../../support/cli.ts';
import { paperDaemon } from '../../support/daemon.ts';
import { shared } from '../../support/shared.ts';

const MODEL_MAKER = shared('../tools/tiny-model.mjs');
const installed = (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, 'llama-server')));

const ALL_ANSWERED = ['decide ok', 'propose ok', 'review ok'];
const outcomesIn = (journal) =>
  journal.db.prepare("SELECT DISTINCT purpose || ' ' || outcome FROM model_calls ORDER BY 1").pluck().all();

/**
 * Returns settings that reach the server through a relay. Random answers seldom pass the conflict rule, so the relay
 * narrows the schemas of the first two decisions to an open and a close, which brings on a review and a proposal.
 */
async function steeredToOneTrade(url) {
  const steps = [
    { action: 'open_long', direction: 'long', technical_view: 'bullish', news_view: 'no_data' },
    { action: 'close' },
  ];
  const relay = createServer(async (request, response) => {
    const body = await json(request);
    const { properties } = body.response_format.json_schema.schema;
    const narrowed = (properties.action && steps.shift()) ?? {};
    for (const [field, value] of Object.entries(narrowed)) properties[field].enum = [value];
    const reply = await fetch(url + request.url, { method: 'POST', body: JSON.stringify(body) });
    response.writeHead(reply.status).end(await reply.text());
  }).listen(0, '127.0.0.1');
  onTestFinished(() => relay.close().closeAllConnections());
  await once(relay, 'listening');
  return {
    analyst: { kind: 'openai', base_url: `http://127.0.0.1:${relay.address().port}`, model: 'tiny' },
    playbook: { update: { reviews: 1 }, params: { min_confidence: { start: 0, min: 0 } } },
  };
}

describe.skipIf(!installed || !existsSync(MODEL_MAKER))('a real llama-server', () => {
  let folder;
  let server;
  let url;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'looptrader-'));
    const model = join(folder, 'tiny.gguf');
    execFileSync(process.execPath, [MODEL_MAKER, model]);
    const flags = '--host 127.0.0.1 --port 0 --ctx-size 16384 --threads 1 --parallel 1 --seed 1';
    server = spawn('llama-server', ['--model', model, ...flags.split(' ')], { stdio: ['ignore', 'ignore', 'pipe'] });
    const { promise: listening, resolve, reject } = Promise.withResolvers();
    let log = '';
    server.on('exit', () => reject(new Error(`llama-server stopped:\n${log}`)));
    server.stderr.on('data', (text) => {
      log += text;
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(log)?.[1];
      if (address) resolve(address);
    });
    url = await listening;
  });

  afterAll(() => {
    server?.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });

  it("answers a replay's decisions, review and proposal", async () => {
    const { series } = syntheticMarket({ seed: 9, days: 5, stepMs: HOUR_MS });
    const rows = Array.from(series.time.subarray(0, 103), (time, index) =>
      Object.values({ ...candleAt(series, index), time: iso(time) }).join(','),
    );
    const cwd = scratch({
      'config/looptrader.yaml': stringify(await steeredToOneTrade(url)),
      'c.csv': ['time,open,high,low,close,volume', ...rows].join('\n'),
    });
    const run = (line) => cli(line.split(' '), { cwd });
    expect(await run('replay --candles c.csv --analyst openai --db r.db')).toMatchObject({ status: 0 });
    const journal = new Journal(join(cwd, 'r.db'));
    onTestFinished(() => journal.close());
    expect(outcomesIn(journal)).toEqual(ALL_ANSWERED);
    expect((await run('decisions show 1 --db r.db')).stdout).toMatch(
      /stop reason +stop\ntokens +\d+ in.*\ncost +0.0000/,
    );
  });

  it("answers a paper daemon's decisions, review and proposal", async () => {
    const config = await steeredToOneTrade(url);
    const rig = await paperDaemon({
      startAt: Date.UTC(2025, 5, 2, 12, 0, 2),
      config,
      services: { '127.0.0.1': fetch },
    });
    await rig.turn();
    await rig.runFor(2 * HOUR_MS, HOUR_MS);
    expect(outcomesIn(rig.wired().journal)).toEqual(ALL_ANSWERED);
  });

  it('answers the gate, with no relay and no question about cost', async () => {
    const cwd = scratch({
      'config/looptrader.yaml': stringify({ analyst: { kind: 'openai', base_url: url, model: 'tiny' } }),
    });
    const { stdout } = await cli('gate --analyst openai --tries 1 --json'.split(' '), { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ analyst: 'tiny', turns: [{ short_window: expect.any(Number) }] });
  });
});
