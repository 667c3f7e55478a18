import { describe, expect, it } from 'vitest';
import { createClaudeSim, SIMULATED_KEY } from '../../../sim/claude/index.ts';
import { checkModel } from '../../../src/adapters/models/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { loopbackRig, rig } from './support.ts';

describe.each(['request_timeout', 'conflict', 'rate_limit', 'server_error', 'overloaded'])('%s', (error) => {
  it('is tried again within the call', async () => {
    const { sim, ask, told } = rig();
    sim.next('decide', { error }, { error });
    expect((await ask()).ok).toBe(true);
    expect(told()).toEqual([]);
  });

  it('is a free failure after three tries', async () => {
    const { sim, ask, calls } = rig();
    sim.always('decide', { error });
    expect(await ask()).toMatchObject({ failure: 'unavailable', costUsd: 0 });
    expect(sim.requests).toHaveLength(3);
    expect(calls.get(1)).toMatchObject({ outcome: 'unavailable', costUsd: 0, estimated: false });
  });
});

it.each([
  ['wrong_key', /ANTHROPIC_API_KEY/],
  ['forbidden', /may not use/],
  ['not_found', /analyst\.model/],
  ['payment_required', /spend limit or credit/],
  ['no_credit', /spend limit or credit/],
  ['usage_limit', /spend limit or credit/],
  ['tier_spend_limit', /spend limit or credit/],
  ['contract_spend_limit', /spend limit or credit/],
])('%s alerts, stops calls for three hours, and is then tried again', async (error, advice) => {
  const { sim, ask, clock, events, told } = rig();
  sim.next('decide', { error });
  for (let hour = 0; hour < 3; hour++, clock.time += HOUR_MS) {
    expect(await ask()).toMatchObject({ failure: 'unavailable', costUsd: 0, detail: expect.stringMatching(advice) });
  }
  expect(sim.requests).toHaveLength(1);
  expect(events[0].detail).toMatch(advice);
  expect((await ask()).ok).toBe(true);
  expect(told()).toEqual(['model on', 'model off']);
});

it.each(['bad_request', 'too_large'])('%s is not sent again, and does not hold up other questions', async (error) => {
  const { sim, ask } = rig();
  sim.next('decide', { error });
  expect(await ask()).toMatchObject({ failure: 'unavailable', costUsd: 0, detail: expect.stringMatching(/rejected/) });
  expect(sim.requests).toHaveLength(1);
  expect((await ask()).ok).toBe(true);
});

it('pauses calls for only an hour after a retry-after of weeks', async () => {
  const { sim, ask, clock } = rig();
  sim.next('decide', { error: 'rate_limit', retryAfter: 2_000_000 });
  expect((await ask()).failure).toBe('unavailable');
  clock.time += 59 * MINUTE_MS;
  expect((await ask()).failure).toBe('unavailable');
  expect(sim.requests).toHaveLength(1);
  clock.time += MINUTE_MS;
  expect((await ask()).ok).toBe(true);
});

it.each([
  ['UND_ERR_CONNECT_TIMEOUT', 'Connect Timeout Error'],
  ['ENOTFOUND', 'getaddrinfo ENOTFOUND'],
  ['CERT_HAS_EXPIRED', 'certificate has expired'],
])('counts nothing for a connection that was never made: %s', async (code, message) => {
  const fetch = () => Promise.reject(new TypeError('fetch failed', { cause: Object.assign(Error(message), { code }) }));
  const { ask } = rig({ sim: { env: createClaudeSim().env, fetch }, settings: { analyst: { timeout: '1s' } } });
  expect(await ask()).toMatchObject({ failure: 'unavailable', costUsd: 0, detail: expect.stringContaining(message) });
});

it('alerts once when a long outage begins and once when it ends', async () => {
  const { sim, ask, clock, told } = rig();
  sim.always('any', { error: 'overloaded' });
  for (let hour = 0; hour < 9; hour++, clock.time += HOUR_MS) await ask();
  sim.always('any');
  await ask();
  expect(told()).toEqual(['model on', 'model off']);
});

describe('over a real socket', () => {
  it.each([
    ['no answer', 'hang', /within 1 s/],
    ['a body that stalls', 'stall', /within 1 s/],
    ['a cut connection', 'cut', /lost/],
    ['an HTML page with status 200', 'html', /not a message/],
    ['an empty 200', { status: 200, body: '' }, /not a message/],
    ['a gateway timeout', { error: 'gateway_timeout' }, /timed out/],
    ['a reply past the size limit', { text: 'x'.repeat(600_000) }, /larger than/],
    ['an error page past the size limit', { status: 502, body: 'x'.repeat(600_000) }, /larger than/],
  ])('%s may have been billed, so it is counted in full and not sent again', async (_name, step, detail) => {
    const timeout = step === 'hang' || step === 'stall' ? '1s' : '2m';
    const { sim, ask, calls } = await loopbackRig({ settings: { analyst: { timeout } } });
    sim.next('decide', step);
    const answer = await ask();

    expect(answer).toMatchObject({ failure: 'unavailable', detail: expect.stringMatching(detail) });
    expect(answer.costUsd).toBeGreaterThan(0.02);
    expect(calls.get(1)).toMatchObject({ costUsd: answer.costUsd, estimated: true });
    expect(sim.requests.length).toBeLessThanOrEqual(1);
  });

  it('a refused connection costs nothing', async () => {
    const { ask, close } = await loopbackRig();
    await close();
    expect(await ask()).toMatchObject({ costUsd: 0, detail: expect.stringMatching(/cannot be reached.*ECONNREFUSED/) });
  });

  it('a base URL may end in /v1', async () => {
    const { env } = await loopbackRig();
    const { ask } = rig({ env: { ...env, ANTHROPIC_BASE_URL: `${env.ANTHROPIC_BASE_URL}/v1/` } });
    expect((await ask()).ok).toBe(true);
  });
});

it.each([
  ['an error message', { error: 'bad_request', message: `bad header: Bearer ${SIMULATED_KEY}` }],
  ['a message cut at the key', { error: 'bad_request', message: `${'x '.repeat(117)}${SIMULATED_KEY}` }],
  ['a page', { status: 200, body: `<pre>authorization: Bearer ${SIMULATED_KEY}</pre>` }],
  ['escaped JSON', { status: 200, body: `{"echo":"${SIMULATED_KEY.replace('s', '\\u0073')}"}` }],
  ['the answer', { answer: { reason: `the key is ${SIMULATED_KEY}` } }],
  ['a stop reason', { stopReason: SIMULATED_KEY }],
])('a key echoed in %s reaches no answer, event or journal', async (_name, step) => {
  const { sim, ask, calls, events } = rig();
  sim.next('decide', step);
  const everything = JSON.stringify([await ask(), events, calls.get(1)]);
  expect(everything).toContain('[redacted]');
  expect(everything).not.toContain(SIMULATED_KEY.slice(1, 12));
});

it('makes no call that the journal cannot record, and does not throw', async () => {
  const { sim, ask, journal } = rig();
  journal.db.pragma('query_only = ON');
  expect(await ask()).toMatchObject({ failure: 'unavailable', costUsd: 0, callId: null });
  expect(sim.requests).toEqual([]);
});

it.each([
  [{ ANTHROPIC_API_KEY: undefined }, /ANTHROPIC_API_KEY is not set/],
  [{ ANTHROPIC_API_KEY: '“sk-ant-pasted”' }, /^ANTHROPIC_API_KEY holds a space or a character/],
  [{ ANTHROPIC_BASE_URL: '127.0.0.1:9' }, /ANTHROPIC_BASE_URL must be/],
  [{ ANTHROPIC_BASE_URL: 'http://me:word@127.0.0.1:9' }, /no password/],
])('refuses to start with %o', (given, message) => {
  const start = () => rig({ env: { ...createClaudeSim().env, ...given } });
  expect(start).toThrow(InputError);
  expect(start).toThrow(message);
});

describe("doctor's checks", () => {
  const check = (settings = {}, env = {}) => {
    const sim = createClaudeSim();
    return checkModel({ config: parseConfig(settings), env: { ...sim.env, ...env }, fetch: sim.fetch });
  };

  it('pass at the defaults', async () => {
    expect(await check()).toMatchObject({ ok: true });
  });

  it.each([undefined, 'sk-ant-some-other-key'])('name the variable when the key is %s', async (key) => {
    const call = await check({}, { ANTHROPIC_API_KEY: key });
    expect(call).toMatchObject({ ok: false, detail: expect.stringContaining('ANTHROPIC_API_KEY') });
  });
});
