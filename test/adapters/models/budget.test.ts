import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import * as z from 'zod';
import { createClaudeSim } from '../../../sim/claude/index.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { ReplyStore } from '../../../src/journal/replies.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { DAY_MS, HOUR_MS } from '../../../src/lib/time.ts';
import { reviewQuestion } from '../../../src/review/prompt.ts';
import { scratch } from '../../support/cli.ts';
import { MIDNIGHT, question, reviewInput, rig, setup } from './support.ts';

const ONE_CENT = { usage: { input_tokens: 2000, output_tokens: 600 } };
const capped = (usd, more = {}) => ({ analyst: { max_daily_cost_usd: usd, ...more } });

async function askMany(ask, times) {
  const answers = [];
  for (let index = 0; index < times; index++) answers.push(await ask(question({ fundingRate: index / 1e5 })));
  return answers;
}

const answered = (answers) => answers.filter(({ ok }) => ok).length;

describe('the daily cap', () => {
  it('stops runaway calls, alerts once, and resets at midnight', async () => {
    const { sim, ask, calls, clock, told } = rig({ settings: capped(0.1) });
    sim.always('any', ONE_CENT);
    const answers = await askMany(ask, 50);

    expect(sim.requests).toHaveLength(9);
    expect(answers.at(-1)).toMatchObject({ failure: 'budget', costUsd: 0, callId: null });
    clock.time += DAY_MS - 1;
    expect((await ask()).failure).toBe('budget');
    expect(told()).toEqual(['budget on']);

    clock.time += 1;
    expect((await ask()).ok).toBe(true);
    expect(told()).toEqual(['budget on', 'budget off']);
    expect(calls.totalCostUsd()).toBeCloseTo(0.1);
  });

  it.each([
    [0, 0],
    [0.02, 1],
    [0.05, 4],
    [1, 99],
  ])('of %d USD allows %d calls of a cent', async (cap, allowed) => {
    const { sim, ask } = rig({ settings: capped(cap) });
    sim.always('any', ONE_CENT);
    expect(answered(await askMany(ask, allowed + 2))).toBe(allowed);
  });

  it('allows a busy day at the default, with timeouts, reviews and a whole update', async () => {
    const { sim, ask, clock, told } = rig();
    const schema = z.object({ rules: z.array(z.object({})), params: z.object({}) });
    const proposal = { purpose: 'propose', system: 'word '.repeat(800), user: 'word '.repeat(1600), schema };
    sim.always('any', ONE_CENT).always('propose', { usage: { input_tokens: 4000, output_tokens: 2000 } });
    sim.next('decide', 'hang', 'hang', 'hang');
    const answers = [];
    for (clock.time = MIDNIGHT; clock.time < MIDNIGHT + DAY_MS; clock.time += HOUR_MS) answers.push(await ask());
    clock.time -= 1;
    for (let review = 0; review < 6; review++) answers.push(await ask(reviewQuestion(reviewInput, setup)));
    for (let tries = 0; tries < 5; tries++) answers.push(await ask(proposal));

    expect(answered(answers)).toBe(21 + 6 + 5);
    expect(told()).not.toContain('budget on');
  });

  it('is not drained by reviews retried through hours of timeouts', async () => {
    const { sim, ask, clock, told } = rig();
    const review = () => ask(reviewQuestion(reviewInput, setup));
    sim.always('any', 'hang');
    for (let hour = 0; hour < 16; hour++, clock.time += HOUR_MS) {
      for (const call of [ask, review, review, review]) await call();
    }
    sim.always('any');
    expect([(await ask()).ok, (await review()).ok]).toEqual([true, true]);
    expect(sim.asked('review')).toHaveLength(3);
    expect(told()).toEqual(['model on', 'model off']);
  });

  it('survives a restart, and a crash in mid-call', async () => {
    const path = join(scratch(), 'journal.db');
    const before = rig({ settings: capped(0.05), journal: new Journal(path) });
    before.sim.next('decide', ONE_CENT, () => new Promise(() => {}));
    await before.ask();
    void before.ask();
    await vi.waitUntil(() => before.sim.requests.length === 2, { timeout: 30_000 });
    before.journal.close();

    const after = rig({ settings: capped(0.05), journal: new Journal(path) });
    expect(after.calls.get(2)).toMatchObject({ outcome: 'pending', estimated: true });
    expect((await after.ask()).failure).toBe('budget');
    expect(after.sim.requests).toEqual([]);
  });

  it('lets calls made at once share it, as far as it goes', async () => {
    const { sim, ask, calls } = rig({ settings: capped(0.05) });
    sim.always('any', ONE_CENT);
    const answers = await Promise.all(Array.from({ length: 10 }, () => ask()));
    expect(answered(answers)).toBe(4);
    expect(calls.totalCostUsd()).toBeCloseTo(0.04);
  });

  it('reports a reply that it cut short as a budget failure', async () => {
    const { sim, ask, calls } = rig({ settings: capped(0.02) });
    sim.next('decide', { usage: { output_tokens: 2500 } });
    expect(await ask()).toMatchObject({ failure: 'budget', callId: 1 });
    expect(calls.totalCostUsd()).toBeLessThanOrEqual(0.02);
  });

  it.each([
    ['no usage', null],
    ['usage of zero', { input_tokens: 0, output_tokens: 0 }],
    ['negative usage', { input_tokens: -5000 }],
  ])('holds when replies carry %s', async (_name, usage) => {
    const { sim, ask, calls } = rig({ settings: capped(0.1) });
    sim.always('any', { usage });
    expect(answered(await askMany(ask, 10))).toBe(3);
    expect(calls.get(1)).toMatchObject({ outcome: 'ok', tokens: null, estimated: true });
  });

  it('holds for a model whose price is unknown', async () => {
    const { sim, ask } = rig({ settings: capped(0.3, { model: 'claude-next' }) });
    sim.always('any', ONE_CENT);
    const answers = await askMany(ask, 10);
    expect(answers[0].costUsd).toBe(0.05);
    expect(answered(answers)).toBe(5);
  });

  it.each([
    [0.01, 'claude-sonnet-5-6', 0.003],
    [0.05, 'claude-next', 0.015],
  ])('of %d USD still pays for a short call to %s', async (cap, model, costUsd) => {
    const { sim, ask } = rig({ settings: capped(cap, { model }) });
    sim.always('any', { usage: { input_tokens: 1000, output_tokens: 100 } });
    expect(await ask()).toMatchObject({ ok: true, costUsd });
  });

  it('holds behind a gateway that adds a long prompt of its own, and tries again the next day', async () => {
    const { sim, ask, calls, clock } = rig({ settings: capped(0.1) });
    sim.always('any', { usage: { input_tokens: 20_000, output_tokens: 100 } });
    await askMany(ask, 5);
    expect(calls.totalCostUsd()).toBeCloseTo(0.082, 5);
    clock.time += DAY_MS;
    expect((await ask()).ok).toBe(true);
  });

  it('counts at the prices that the configuration gives', async () => {
    const { sim, ask } = rig({ settings: capped(1, { usd_per_million_tokens: { input: 1, output: 0 } }) });
    sim.always('any', ONE_CENT);
    expect((await ask()).costUsd).toBe(0.002);
  });

  it('is never overshot, however calls overlap and end', async () => {
    const ending = fc.constantFrom('answer', 'longest', 'hang', 'cut', 'html', 'overloaded');
    const bursts = fc.array(fc.array(ending, { minLength: 1, maxLength: 4 }), { maxLength: 6 });
    const property = fc.property(fc.integer({ min: 1, max: 30 }), bursts, async (cents, given) => {
      const { sim, ask, calls } = rig({ settings: capped(cents / 100) });
      const endings = given.flat();
      let billedUsd = 0;
      sim.always('any', ({ body }) => {
        const next = endings.pop() ?? 'answer';
        if (next === 'overloaded') return { error: next };
        const usage = { input_tokens: 2200, output_tokens: next === 'answer' ? 500 : body.max_tokens };
        billedUsd += (usage.input_tokens * 2 + usage.output_tokens * 10) / 1e6;
        return next === 'answer' || next === 'longest' ? { usage } : next;
      });
      for (const burst of given) await Promise.all(burst.map(() => ask()));
      expect(billedUsd).toBeLessThanOrEqual(calls.totalCostUsd() + 1e-9);
      expect(calls.totalCostUsd()).toBeLessThanOrEqual(cents / 100 + 1e-9);
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });
});

describe("the provider's prompt cache", () => {
  it.each([
    ['1m', '5m'],
    ['5m', '1h'],
    ['30m', '1h'],
    ['1h', undefined],
    ['4h', undefined],
  ])('on %s candles is asked to last %s, and only for decisions', async (timeframe, ttl) => {
    const { sim, ask } = rig({ settings: { timeframe } });
    await ask();
    await ask(reviewQuestion(reviewInput, setup));
    expect(sim.requests.map(({ body }) => body.system[0].cache_control?.ttl)).toEqual([ttl, undefined]);
  });

  it('is billed at its own rates', async () => {
    const { sim, ask } = rig({ settings: { timeframe: '15m' } });
    const usage = { input_tokens: 500, output_tokens: 0 };
    sim.next('decide', { usage: { ...usage, cache_creation_input_tokens: 1000 } });
    sim.next('decide', { usage: { ...usage, cache_read_input_tokens: 1000 } });
    expect([(await ask()).costUsd, (await ask()).costUsd]).toEqual([0.005, 0.0012]);
  });
});

describe('a replay', () => {
  const replaying = (cachePath, budgetUsd, settings = {}) =>
    rig({ replay: { cachePath, budgetUsd }, settings, sim: createClaudeSim().always('any', ONE_CENT) });
  const newPath = () => join(scratch(), 'data', 'replies.db');

  it('keeps to one budget over all its days, whatever the daily cap', async () => {
    const { ask, clock, told } = replaying(newPath(), 0.1, capped(0));
    const nextDay = (asked) => {
      clock.time += DAY_MS;
      return ask(asked);
    };
    const answers = await askMany(nextDay, 15);
    expect(answered(answers)).toBe(9);
    expect(answers.at(-1)).toMatchObject({ failure: 'budget', detail: expect.stringContaining('budget of 0.1 USD') });
    expect(told()).toEqual(['budget on']);
  });

  it('pays nothing on a rerun, even with no budget, and gets the same answers at the same cost', async () => {
    const path = newPath();
    const first = replaying(path, 1);
    first.sim.next('decide', { answer: { confidence: 12 } }, { stopReason: 'refusal' });
    const paid = await askMany(first.ask, 5);

    const second = replaying(path, 0);
    expect(await askMany(second.ask, 5)).toEqual(paid);
    expect(second.calls.paidUsd()).toBe(0);
    expect(second.sim.requests).toEqual([]);
    expect(second.calls.get(1)).toMatchObject({ reused: true, reply: first.calls.get(1).reply });
  });

  it.each([
    ['claude-sonnet-5-6', '8402cbfbfa608d9e3bfb2872fdf429436ae498c08fe1ac6030c215506deba77c/0'],
    ['claude-haiku-4-5', 'b80b987933f55be10d7623269741fb293f53c1455bdd04529a2414baef5a6271/0'],
  ])('finds a reply of %s under the key that earlier releases gave it', async (model, key) => {
    const path = newPath();
    const content = [{ type: 'text', text: JSON.stringify({ short_window: 7, long_window: 33 }) }];
    new ReplyStore(path).add(key, JSON.stringify({ content, stop_reason: 'end_turn' }));
    const schema = z.object({ short_window: z.number(), long_window: z.number() });
    const answer = await replaying(path, 0, { analyst: { model } }).ask({
      purpose: 'windows',
      system: 'Choose.',
      user: 'Begin.',
      schema,
    });
    expect(answer).toMatchObject({ ok: true, value: { short_window: 7, long_window: 33 } });
  });

  it('resumes by paying only for what failed or was never asked', async () => {
    const path = newPath();
    const first = replaying(path, 1);
    first.sim.next('decide', ONE_CENT, 'html', ONE_CENT);
    await askMany(first.ask, 3);

    const second = replaying(path, 1);
    await askMany(second.ask, 4);
    expect([1, 2, 3, 4].map((id) => second.calls.get(id).reused)).toEqual([true, false, true, false]);
    expect(second.calls.paidUsd()).toBeCloseTo(0.02, 9);
  });

  it('asks a refused question afresh, and a rerun repeats both tries for nothing', async () => {
    const path = newPath();
    const first = replaying(path, 1);
    first.sim.next('decide', { stopReason: 'refusal' });
    for (const { ask } of [first, replaying(path, 0)]) {
      expect([(await ask()).failure, (await ask()).ok]).toEqual(['invalid', true]);
    }
  });

  it('asks again for a reply that a small budget cut short', async () => {
    const path = newPath();
    const first = replaying(path, 0.02);
    first.sim.next('decide', { usage: { output_tokens: 2500 } });
    expect((await first.ask()).failure).toBe('budget');
    expect((await replaying(path, 1).ask()).ok).toBe(true);
  });

  it('asks again when the model, effort, prompt or schema differs', async () => {
    const path = newPath();
    await replaying(path, 1).ask();
    for (const [settings, change] of [
      [{ analyst: { model: 'claude-opus-5-6' } }, {}],
      [{ analyst: { effort: 'high' } }, {}],
      [{}, { system: 'Other words.' }],
      [{}, { schema: question().schema.extend({ more: z.string() }) }],
    ]) {
      const { ask, sim } = replaying(path, 1, settings);
      await ask({ ...question(), ...change });
      expect(sim.requests).toHaveLength(1);
    }
  });

  it('leaves alone a file that is not its store of replies', () => {
    const folder = scratch({ 'notes.txt': 'not a database, but long enough to be read as one' });
    new Journal(join(folder, 'journal.db')).close();
    for (const path of [join(folder, 'notes.txt'), join(folder, 'journal.db')]) {
      const before = readFileSync(path);
      expect(() => replaying(path, 1)).toThrow(InputError);
      expect(readFileSync(path).equals(before)).toBe(true);
    }
  });
});
