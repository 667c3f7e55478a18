import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Journal } from '../../../src/journal/journal.ts';
import { HOUR_MS } from '../../../src/lib/time.ts';
import { cli, cliJson, scratch } from '../../support/cli.ts';
import { decisionWith, MIDNIGHT, question, rig, setup, signal, trade } from './support.ts';

const ESCAPES = 'up\u001b[2J\u009b\u202e\nWhat code did';

/** 1 is Claude's and opened a trade, 2 is a refusal, 3 was blocked, 4 had no data, and 5 to 25 are holds. */
async function journalFile() {
  const path = join(scratch(), 'replay.db');
  const { sim, ask, journal } = rig({ journal: new Journal(path) });
  journal.claim(setup);
  let time = MIDNIGHT - HOUR_MS;
  const add = (overrides) => {
    time += HOUR_MS;
    journal.decisions.add(decisionWith({ time, ...overrides }), HOUR_MS);
  };
  const hold = { ...signal, action: 'hold' };

  sim.next('decide', { answer: signal }, { stopReason: 'refusal', text: ESCAPES });
  add({ analyst: 'claude-sonnet-5-6', executed: true, callId: (await ask()).callId });
  const { callId, detail } = await ask();
  add({ answered: false, signal: hold, callId, block: { rule: 'analyst_failed', detail } });
  add({ signal: { ...signal, reason: ESCAPES }, block: { rule: 'min_confidence', detail: '70 is below 75' } });
  add({ answered: false, signal: hold, input: null, block: { rule: 'stale_data' } });
  for (let holds = 0; holds < 21; holds++) add({ signal: hold });

  journal.trades.save(trade);
  journal.orders.save({
    ...{ id: 1, clientId: 'a', venueId: 'b', role: 'entry', side: 'buy', status: 'done', exitReason: null },
    ...{ quantity: 0.02, filled: 0.02, booked: 0.02, price: 60_000, tradeId: 1 },
    ...{ createdAt: MIDNIGHT, sentAt: MIDNIGHT, decisionTime: MIDNIGHT },
  });
  journal.close();
  return path;
}

const run = async (...args) => (await cli(['decisions', ...args, '--db', await journalFile()])).stdout;
const withoutMargin = (output) => output.replace(/^│ /gm, '');

describe('decisions', () => {
  it('shows a person the newest 20, and a script all of them', async () => {
    const table = await run();
    expect(table.match(/^ ?\d+ {2}2026/gm)).toHaveLength(20);
    expect(table).toContain('The newest 20 of 25, by rules');

    const all = JSON.parse(await run('--json'));
    expect(all).toHaveLength(25);
    expect(all[0]).toMatchObject({ ...signal, time: '2026-12-01T00:00:00Z', executed: true, blocked_by: null });
    expect(JSON.parse(await run('--json', '--limit', '2')).map(({ id }) => id)).toEqual([24, 25]);
  });

  it('shows each outcome, and prints no control characters', async () => {
    const table = await run('--limit', '25');
    expect(table).toMatch(/open_long +70 +bullish +neutral +executed/);
    expect(table).toMatch(/hold +- +- +- +analyst_failed/);
    expect(table.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  });

  it('is empty before the first run', async () => {
    expect((await cli(['decisions'])).stdout).toBe('No decisions yet.\n');
    expect(await cliJson(['decisions'])).toEqual([]);
  });
});

describe('decisions show', () => {
  it('prints exactly what the model saw and said, and the order that followed', async () => {
    const output = withoutMargin(await run('show', '1'));
    for (const text of [question().system, question().user, JSON.stringify(signal)]) expect(output).toContain(text);
    expect(output).toMatch(/Executed open_long\.\nTrade 1: sent an order to buy 0\.02 at a quote of 60000/);
  });

  it('spells out the control characters of a refused reply', async () => {
    const output = await run('show', '2');
    expect(output).toContain('│ up\\u{1b}[2J\\u{9b}\\u{202e}\n│ What code did\n');
    expect(output).toMatch(/Held under the rule analyst_failed: .*refused/);
  });

  it("prints the rules analyst's stored inputs, and the rule that blocked it", async () => {
    const output = await run('show', '3');
    expect(output).toContain('"rsi14": 58.27');
    expect(output).toContain('Blocked open_long under the rule min_confidence: confidence is below the floor (70 is');
    expect(await run('show', '4')).toContain('no sound market data');
  });

  it('gives a script the whole record', async () => {
    expect(JSON.parse(await run('show', '1', '--json'))).toMatchObject({
      action: 'open_long',
      input: { time: '2026-12-01T00:00:00Z', funding_rate: 0.0001 },
      call: { user: question().user, reply: expect.stringContaining('end_turn'), cost_usd: expect.any(Number) },
      orders: [{ trade_id: 1, filled: 0.02, sent_at: '2026-12-01T00:00:00Z' }],
    });
  });

  it.each([
    ['26', /no decision 26: the newest is 25/],
    ['first', /whole number/],
  ])('refuses the id %s', async (id, message) => {
    const result = await cli(['decisions', 'show', id, '--db', await journalFile()]);
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  });
});
