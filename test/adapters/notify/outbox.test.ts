import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_WAITING } from '../../../src/journal/outbox.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../src/lib/time.ts';
import { blocked, close, decision, entry, trouble } from './fixtures.ts';
import { harness } from './harness.ts';

const tradeIds = (texts) => texts.flatMap((text) => /trade (\d+)/.exec(text)?.[1] ?? []).map(Number);
const upTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
const rows = (journal) => journal.db.prepare('SELECT * FROM outbox').all();

test('holds are not sent, and blocked signals are', async () => {
  const { chat, send } = await harness();
  await send(decision({ action: 'hold' }), blocked('conflict'));
  expect(chat.texts('telegram')).toEqual([expect.stringContaining('NO TRADE: the technical and news views')]);
});

test.each([
  ['a server error', { status: 502, body: '<html>Bad Gateway</html>' }],
  ['cut connections', 'cut'],
  ['a wrong token', { status: 401, body: { ok: false, description: 'Unauthorized' } }],
  ['a lost chat', { status: 400, body: { ok: false, description: 'Bad Request: chat not found' } }],
  ["a captive portal's page", { status: 200, body: '<html>Sign in</html>' }],
])('an hour of %s, with a restart in it, loses no trade message', async (_name, fault) => {
  const { chat, clock, send, pass, restart, warnings } = await harness();
  chat.fail(fault);
  for (const id of upTo(30)) {
    await send(close({ id, closedAt: clock.time }));
    await pass(2 * MINUTE_MS, 10 * SECOND_MS);
    if (id === 15) await restart();
  }
  expect(chat.calls.length).toBeLessThan(50);
  expect(warnings()).toHaveLength(2);

  chat.fail();
  await pass(6 * MINUTE_MS, 10 * SECOND_MS);
  expect(tradeIds(chat.texts('telegram'))).toEqual(upTo(30));
  expect(chat.texts('telegram')[0]).toMatch(/^looptrader BTC paper · happened 2025-03-01 14:00 UTC\n/);
});

test('a channel that hangs holds up neither the caller nor the other channel, and stop frees it', async () => {
  const { chat, notifier } = await harness({ services: ['telegram', 'json'] });
  chat.fail((_call, service) => (service === 'telegram' ? 'hang' : undefined));
  notifier.enqueue(entry(1));
  const delivering = notifier.deliver();
  notifier.enqueue(entry(2));
  await vi.waitFor(() => expect(chat.calls).toHaveLength(3), 10_000);
  await notifier.stop();
  await delivering;

  chat.fail();
  await notifier.deliver();
  expect(tradeIds(chat.texts('telegram'))).toEqual([1, 2]);
  expect(new Set(tradeIds(chat.texts('json')))).toEqual(new Set([1, 2]));
});

test('a webhook that takes a message and then answers without end is hung up on, and gets it once', async () => {
  let posts = 0;
  const server = createServer((_request, response) => {
    posts++;
    const pour = () => response.write(Buffer.alloc(1 << 20), (error) => error || pour());
    pour();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = { WEBHOOK_URL: `http://127.0.0.1:${server.address().port}/hook` };
  const { send, pass, warnings } = await harness({ services: ['json'], env });
  await send(entry(1));
  await pass(HOUR_MS);
  expect([posts, warnings()]).toEqual([1, []]);
});

test('deliveries that overlap send each message once', async () => {
  const { chat, send } = await harness();
  await Promise.all(upTo(5).map((id) => send(entry(id))));
  expect(tradeIds(chat.texts('telegram'))).toEqual(upTo(5));
});

test.each([
  ['telegram', { body: { ok: false, description: 'Too Many Requests', parameters: { retry_after: 300 } } }],
  ['discord', { body: { retry_after: 299.5 } }],
  ['slack', { headers: { 'retry-after': '300' } }],
  ['json', { headers: { 'retry-after': 'Sat, 01 Mar 2025 14:05:00 GMT' } }],
])('the wait that %s asks for is kept', async (service, reply) => {
  const { chat, send, pass } = await harness({ services: [service] });
  chat.fail({ status: 429, ...reply });
  await send(entry());
  chat.fail();
  await pass(290 * SECOND_MS, 10 * SECOND_MS);
  expect(chat.calls).toHaveLength(1);
  await pass(10 * SECOND_MS);
  expect(chat.received).toHaveLength(1);
});

test('a burst is spread over minutes', async () => {
  const { chat, send, pass } = await harness({ services: ['dingtalk'] });
  await send(...upTo(25).map(entry));
  await pass(50 * SECOND_MS, 10 * SECOND_MS);
  expect(chat.received).toHaveLength(15);
  await pass(10 * SECOND_MS);
  expect(tradeIds(chat.texts('dingtalk'))).toEqual(upTo(25));
});

test('a refused message lets the rest pass, and is given up after a few tries', async () => {
  const { chat, send, pass, warnings } = await harness({ services: ['json'] });
  chat.fail(({ body }) => (body.includes('trade 1') ? { status: 400 } : undefined));
  await send(entry(1), entry(2));
  expect(tradeIds(chat.texts('json'))).toEqual([2]);
  await pass(5 * HOUR_MS, MINUTE_MS);
  expect(chat.calls).toHaveLength(5);
  expect(warnings().at(-1)).toContain('given up');
});

test('an hour in which every message is refused loses no trade message either', async () => {
  const { chat, send, pass } = await harness({ services: ['json'] });
  chat.fail({ status: 400 });
  await send(entry(1), entry(2));
  await pass(HOUR_MS, MINUTE_MS);
  chat.fail();
  await pass(2 * HOUR_MS, MINUTE_MS);
  expect(tradeIds(chat.texts('json'))).toEqual([1, 2]);
});

test.each([true, false])(
  'a flapping service is folded, and the last word is its present state (down: %s)',
  async (down) => {
    const { chat, send, pass } = await harness();
    for (let flap = 0; flap < 20; flap++) {
      await send(trouble('venue', flap % 2 === 0));
      await pass(MINUTE_MS);
    }
    if (down) await send(trouble('venue', true));
    await send(entry());
    expect(chat.received).toHaveLength(3);

    await pass(HOUR_MS, MINUTE_MS);
    expect(chat.received).toHaveLength(5);
    expect(chat.texts('telegram').at(-1)).toMatch(
      down ? /10 times.*\n.*cannot be reached/ : /9 times.*\n.*answers again/,
    );
  },
);

test('a signal blocked again and again is folded, but entries that read alike never are', async () => {
  const { chat, send } = await harness();
  await send(blocked('paused'), blocked('paused'), blocked('conflict'), entry(), entry());
  expect(chat.received).toHaveLength(4);
  expect(chat.texts('telegram')[0]).toContain('2 times');
});

test('a message whose transaction is rolled back is never sent', async () => {
  const { chat, journal, notifier } = await harness();
  let delivering;
  const work = () => {
    notifier.enqueue(entry());
    delivering = notifier.deliver();
    throw new Error('rolled back');
  };
  expect(() => journal.transaction(work)).toThrow('rolled back');
  await delivering;
  expect(chat.calls).toEqual([]);
});

test('the outbox is bounded, drops trade messages last, and is pruned', async () => {
  const { chat, journal, notifier, pass } = await harness({ given: { notify: { daily_summary: false } } });
  for (const event of [
    entry(1),
    entry(2),
    trouble('news', true),
    ...upTo(MAX_WAITING + 1)
      .slice(2)
      .map(entry),
  ]) {
    notifier.enqueue(event);
  }
  expect(tradeIds(rows(journal).map(({ text }) => text))).toEqual(upTo(MAX_WAITING + 1).slice(1));

  await pass(MINUTE_MS);
  chat.fail({ status: 500 });
  await pass(2 * DAY_MS);
  expect(rows(journal)).toHaveLength(MAX_WAITING - chat.received.length);
  await pass(30 * DAY_MS);
  expect(rows(journal)).toEqual([]);
});

test('a journal that cannot be written still gets its alarm out, and nothing is sent twice', async () => {
  const { chat, journal, notifier, send, pass } = await harness();
  notifier.enqueue(entry());
  journal.db.pragma('query_only = ON');
  await send(trouble('journal', true, 'database or disk is full'));
  await pass(5 * MINUTE_MS, MINUTE_MS);
  journal.db.pragma('query_only = OFF');
  await pass(MINUTE_MS);
  expect(chat.texts('telegram')).toEqual([expect.stringContaining('trade 3'), expect.stringContaining('disk is full')]);
});

test('no secret reaches the outbox, a message or the log, even from a service that echoes its URL', async () => {
  const { chat, env, journal, logged, send, pass } = await harness({
    services: ['telegram', 'dingtalk'],
    secret: 'MARKED-signing',
    env: { ANTHROPIC_API_KEY: 'MARKED-key' },
  });
  chat.fail(({ url }) => ({ status: 500, body: { ok: false, description: `no route ${url.pathname}${url.search}` } }));
  await send(blocked('venue', Object.values(env).join(' ')), trouble('model', true, `${'x'.repeat(4015)} MARKED-key`));
  chat.fail();
  await pass(MINUTE_MS);
  expect(chat.received).toHaveLength(4);
  const everything = JSON.stringify([rows(journal), chat.received.map(({ text }) => text), logged.lines]);
  expect(everything).toContain('no route');
  expect(everything).not.toMatch(/MARK|simulated-(?:bot|hook)|sign=\w/);
});

test('without a channel nothing is stored', async () => {
  const { journal, send } = await harness({ services: [] });
  await send(entry());
  expect(rows(journal)).toEqual([]);
});
