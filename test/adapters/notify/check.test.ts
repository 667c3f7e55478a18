import { expect, test } from 'vitest';
import { CHANNEL_ID, GROUP_ID } from '../../../sim/chat/telegram.ts';
import { checkNotifiers } from '../../../src/adapters/notify/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../../../src/lib/time.ts';
import { harness } from './harness.ts';

const withHeartbeat = (chat) => ({ HEARTBEAT_URL: chat.urlOf('heartbeat') });

test('each channel gets a test message, and the monitor a ping', async () => {
  const { chat, config, env } = await harness({ services: ['telegram', 'slack'], env: withHeartbeat });
  const checks = await checkNotifiers({ config, env });
  expect(checks).toMatchObject(['telegram', 'webhook', 'heartbeat'].map((name) => ({ name, ok: true })));
  expect([...chat.texts('telegram'), ...chat.texts('slack')]).toEqual(Array(2).fill(expect.stringContaining('a test')));
  expect(chat.texts('heartbeat')).toHaveLength(1);
});

test.each([
  [{ TELEGRAM_BOT_TOKEN: '999:MARKED-token' }, /TELEGRAM_BOT_TOKEN again from @BotFather/],
  [{ TELEGRAM_BOT_TOKEN: 'Use this token: 999:MARKED' }, /the token alone/],
  [{ TELEGRAM_CHAT_ID: '7' }, /press Start.*chat not found/],
  [{ TELEGRAM_CHAT_ID: 'my chat' }, /must be a chat's number/],
  [{ TELEGRAM_CHAT_ID: undefined }, /Send the bot any message/],
  [{ TELEGRAM_BOT_TOKEN: undefined }, /a chat id but no token/],
  [{ WEBHOOK_URL: 'hooks.example/MARKED' }, /WEBHOOK_URL must be a whole URL/],
])('%o fails with its fix, and shows no secret', async (wrong, fix) => {
  const { config, env } = await harness();
  const failures = (await checkNotifiers({ config, env: { ...env, ...wrong } })).filter(({ ok }) => !ok);
  expect(failures.map(({ detail }) => detail)).toEqual([expect.stringMatching(fix)]);
  expect(failures[0].detail).not.toContain('MARKED');
});

test('a deleted webhook and an unreachable one get different advice', async () => {
  const { chat, config, env } = await harness({ services: ['json'] });
  chat.fail({ status: 404 });
  expect((await checkNotifiers({ config, env }))[0].detail).toContain('Copy WEBHOOK_URL again');
  chat.fail('cut');
  expect((await checkNotifiers({ config, env }))[0].detail).toContain('set `proxy`');
});

test('with a token but no chat id, the chats that wrote to the bot are listed', async () => {
  const { chat, config, env, notifier, warnings } = await harness({ env: { TELEGRAM_CHAT_ID: undefined } });
  notifier.listen();
  chat.telegram.write('hello');
  chat.telegram.write('/start');
  chat.telegram.write('hi', { chat: { id: -100123, title: 'Desk\u001b[31m' } });
  expect((await checkNotifiers({ config, env }))[0].detail).toMatch(/: 424242 \(Owner\), -100123 \(Desk\)\.$/);
  expect(warnings()).toEqual([expect.stringContaining('no chat id')]);
});

test.each([
  [{ chat_id: GROUP_ID }, true, /notify\.telegram\.user_ids.*are: 424242 \(Owner\)\.$/],
  [{ chat_id: GROUP_ID, user_ids: [7, '8'] }, false, /may steer: 7, 8\.$/],
  [{ chat_id: GROUP_ID, user_ids: '7, 8' }, false, /may steer: 7, 8\.$/],
  [{ chat_id: GROUP_ID, user_ids: 7 }, false, /may steer: 7\.$/],
  [{ chat_id: GROUP_ID, commands: false }, false, /went to chat -\d+\.$/],
  [{ chat_id: CHANNEL_ID }, false, /takes no commands/],
])('the check of %o says who may steer', async (telegram, warns, detail) => {
  const { config, env } = await harness({ given: { notify: { telegram } } });
  const [check] = await checkNotifiers({ config, env });
  expect({ warning: false, ...check }).toMatchObject({
    ok: true,
    warning: warns,
    detail: expect.stringMatching(detail),
  });
});

test.each(['@owner', GROUP_ID])('%s is refused as a user id', (id) => {
  expect(() => parseConfig({ notify: { telegram: { user_ids: [id] } } })).toThrow(/user_ids.*a Telegram user's number/);
});

test('having no channel is said, and is no failure', async () => {
  expect(await checkNotifiers({ config: parseConfig({}), env: {} })).toMatchObject([
    { name: 'notifications', ok: true },
  ]);
});

test('a malformed setting is refused at the start', async () => {
  expect(parseConfig({ notify: { telegram: { chat_id: -1001234567890 } } }).notify.telegram.chat_id).toBe(
    '-1001234567890',
  );
  expect(() => parseConfig({ notify: { daily_summary: '8am' } })).toThrow(
    /daily_summary is "8am", but must be a UTC time/,
  );
  const { env, restart } = await harness();
  env.HEARTBEAT_URL = 'hc-ping.com/abc';
  await expect(restart()).rejects.toThrow(InputError);
});

test('the heartbeat pings about once a minute, however often it is called', async () => {
  const { chat, clock, notifier } = await harness({ services: [], env: withHeartbeat });
  for (let round = 0; round < 24; round++, clock.time += 5 * SECOND_MS) await notifier.heartbeat();
  expect(chat.calls).toHaveLength(3);
});

test.each(['cut', { status: 500 }, { status: 200, body: 'OK (not found)' }])(
  'a heartbeat that meets %o warns once',
  async (fault) => {
    const { chat, clock, notifier, warnings } = await harness({ services: [], env: withHeartbeat });
    chat.fail(fault);
    for (let round = 0; round < 3; round++, clock.time += MINUTE_MS) await notifier.heartbeat();
    expect(warnings()).toEqual([expect.stringContaining('heartbeat does not get through')]);
  },
);
