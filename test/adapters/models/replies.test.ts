import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { signalSchema } from '../../../src/domain/signal.ts';
import { loopbackRig, question, rig, signal } from './support.ts';

const text = (value) => ({ type: 'text', text: value });

describe('a good reply', () => {
  it('comes back checked, and is stored with its prompt, tokens and cost', async () => {
    const { sim, ask, calls } = await loopbackRig();
    sim.next('decide', { answer: signal, usage: { input_tokens: 2000, output_tokens: 600 } });
    const answer = await ask();

    expect(answer).toEqual({ ok: true, value: signal, costUsd: 0.01, callId: 1 });
    const [{ system, user }] = sim.requests;
    expect(calls.get(1)).toMatchObject({ system, user, outcome: 'ok', costUsd: 0.01, estimated: false });
    expect(calls.get(1).tokens).toEqual({ input: 2000, output: 600, cacheWrite: 0, cacheRead: 0 });
    expect(calls.get(1).reply).toContain(signal.reason);
  });

  it('is asked for with a schema and an effort, and nothing that the API rejects', async () => {
    const { sim, ask } = rig();
    await ask();
    const [{ body, schema }] = sim.requests;
    expect(Object.keys(body).sort()).toEqual(['max_tokens', 'messages', 'model', 'output_config', 'system']);
    expect(body).toMatchObject({ model: 'claude-sonnet-5-6', output_config: { effort: 'low' } });
    expect(schema.required.toSorted()).toEqual(Object.keys(signal).sort());
    expect(schema.required[0]).toBe('reason');
  });

  it('is asked for without an effort from a model that has none', async () => {
    const { ask } = rig({ settings: { analyst: { model: 'claude-haiku-4-5-20251001' } } });
    expect((await ask()).ok).toBe(true);
  });

  it('is given room to think at the highest effort', async () => {
    const { sim, ask } = rig({ settings: { analyst: { effort: 'max' } } });
    sim.next('decide', { usage: { output_tokens: 25_000 } });
    expect((await ask()).ok).toBe(true);
  });

  it('may write its choices in any case', async () => {
    const { sim, ask } = rig();
    sim.next('decide', { answer: { ...signal, action: 'OPEN_LONG', direction: 'Long', news_view: ' Neutral' } });
    expect((await ask()).value).toEqual(signal);
  });

  it('may have a block of prose beside it', async () => {
    const { sim, ask } = rig();
    sim.next('decide', { content: [text('Here it is.'), text(JSON.stringify(signal))] });
    expect((await ask()).value).toEqual(signal);
  });

  it('has its text made one harmless line', async () => {
    const { sim, ask } = rig();
    sim.next('decide', { answer: { reason: 'up\n\u001b[2Jand \u202eaway' } });
    expect((await ask()).value.reason).toBe('up and away');
  });

  it('shares one stored copy of the system prompt with the others', async () => {
    const { ask, journal, calls } = rig();
    for (const fundingRate of [0, 0.001, 0.002]) await ask(question({ fundingRate }));
    expect(journal.db.prepare('SELECT count(*) FROM system_prompts').pluck().get()).toBe(1);
    expect(calls.get(3).system).toBe(question().system);
  });
});

describe('a reply that is cut off, refused or not JSON', () => {
  it.each([
    ['cut off', { stopReason: 'max_tokens', text: '{"action": "open_l' }, /cut off/],
    ['cut off after valid JSON', { stopReason: 'max_tokens' }, /cut off/],
    ['refused in prose', { stopReason: 'refusal', text: 'I cannot help.' }, /refused.*general_harms/],
    ['refused with valid JSON', { stopReason: 'refusal' }, /refused/],
    ['stopped at a sequence', { stopReason: 'stop_sequence' }, /stop_sequence/],
    ['asking for a tool', { stopReason: 'tool_use' }, /tool_use/],
    ['paused', { stopReason: 'pause_turn' }, /pause_turn/],
    ['past the context window', { stopReason: 'model_context_window_exceeded' }, /context window/],
    ['not held to its schema', { stopReason: 'schema_enforcement_failed' }, /could not hold/],
    ['stopped for a new reason', { stopReason: 'constructor' }, /stop reason constructor/],
    ['without a stop reason', { stopReason: null }, /missing/],
    ['prose', { text: 'Buy, I think.' }, /not JSON/],
    ['empty', { content: [] }, /no text/],
    ['only thinking', { content: [{ type: 'thinking', thinking: JSON.stringify(signal) }] }, /no text/],
    ['two answers', { content: [text(JSON.stringify(signal)), text('{}')] }, /more than one/],
    ['out of range', { answer: { confidence: 140 } }, /confidence/],
    ['an unknown action', { answer: { action: 'buy' } }, /action/],
    ['short of a field', { answer: { news_view: undefined } }, /news_view/],
    ['null', { text: 'null' }, /does not fit/],
  ])('is a recorded and billed failure: %s', async (_name, step, detail) => {
    const { sim, ask, calls } = rig();
    sim.next('decide', { ...step, usage: { input_tokens: 1000, output_tokens: 100 } });

    expect(await ask()).toMatchObject({ failure: 'invalid', detail: expect.stringMatching(detail), costUsd: 0.003 });
    expect(calls.get(1)).toMatchObject({ outcome: 'invalid', costUsd: 0.003, reply: expect.any(String) });
    expect(calls.counts()).toEqual({ calls: 1, failed: 1 });
    expect(sim.requests).toHaveLength(1);
  });

  it('raises an alert when it keeps happening', async () => {
    const { sim, ask, told } = rig();
    sim.always('decide', { stopReason: 'refusal' });
    await ask();
    await ask();
    expect(told()).toEqual([]);
    await ask();
    await ask();
    sim.always('decide');
    await ask();
    expect(told()).toEqual(['model on', 'model off']);
  });
});

it('gives a valid signal or a failure, whatever the reply holds', async () => {
  const { sim, ask } = rig({ settings: { analyst: { max_daily_cost_usd: 1000 } } });
  const steps = fc.oneof(
    fc.record({ answer: fc.dictionary(fc.constantFrom(...Object.keys(signal)), fc.jsonValue()) }),
    fc.record({ content: fc.array(fc.jsonValue()) }),
    fc.record({ status: fc.constant(200), body: fc.json() }),
  );
  const property = fc.property(steps, async (step) => {
    sim.next('decide', step);
    const answer = await ask();
    expect(answer.callId).not.toBeNull();
    expect(answer.costUsd).toBeGreaterThan(0);
    expect(signalSchema.safeParse(answer.value).success).toBe(answer.ok);
  });
  await fc.assert(property, { seed: 5, numRuns: 150 });
});
