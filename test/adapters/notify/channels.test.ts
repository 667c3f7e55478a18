import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { byteLength, fit } from '../../../src/adapters/notify/channels/channel.ts';
import { request } from '../../../src/adapters/notify/channels/http.ts';
import { formatOfHost } from '../../../src/adapters/notify/channels/webhook.ts';
import { MINUTE_MS } from '../../../src/lib/time.ts';
import { describeInLines } from '../../../src/messages/describe.ts';
import { entry, opening } from './fixtures.ts';
import { harness } from './harness.ts';

const MARKUP = '*b* _i_ `c` <!channel> <at user_id="all">x</at> [l](http://x.example/a) & @everyone /flatten';

async function arrival(service, reason) {
  const { chat, send } = await harness({ services: [service] });
  await send({ ...entry(), decision: opening({ reason }).decision });
  expect(chat.received).toHaveLength(1);
  return chat.received[0];
}

describe.each(['telegram', 'discord', 'slack', 'feishu', 'dingtalk', 'ntfy', 'json'])('%s', (service) => {
  test('an entry arrives under a heading, signed if the service asks for that', async () => {
    const { chat, send, setup } = await harness({ services: [service], secret: 'SEC-signing-1' });
    await send(entry());
    expect(chat.texts(service)).toEqual([['looptrader BTC paper', ...describeInLines(entry(), setup)].join('\n')]);
  });

  test('markup, mentions and terminal escapes arrive as plain text', async () => {
    const { text } = await arrival(service, `\u001b[31m${MARKUP}\u001b]0;title\u0007\u202e`);
    const readable = service === 'feishu' ? text.replaceAll('＜', '<').replaceAll('（', '(') : text;
    expect(readable.split('\n').at(-1)).toBe(`Reason: ${MARKUP}`);
  });

  test.each(['*<&', '涨', '📈'])('a long text of %s is cut to the limit and keeps its figures', async (unit) => {
    const { text } = await arrival(service, unit.repeat(9000));
    expect(text).toContain('buy 0.02 BTC at 60000, stop 58800');
    expect(text.endsWith('…') && text.isWellFormed()).toBe(true);
  });
});

describe('on the wire', () => {
  const sent = async (service) => JSON.parse((await arrival(service, MARKUP)).body);

  test('Telegram gets no parse mode, and what it would make live is inside code spans', async () => {
    const { parse_mode, text, entities } = await sent('telegram');
    expect(parse_mode).toBeUndefined();
    const spans = entities.map(({ offset, length }) => text.slice(offset, offset + length));
    expect(spans).toEqual(expect.arrayContaining(['http://x.example/a)', '@everyone', '/flatten']));
    expect(spans.join()).not.toContain('0.02');
  });

  test('Discord may ping no one, and every mark is escaped', async () => {
    const { content, allowed_mentions } = await sent('discord');
    expect(allowed_mentions).toEqual({ parse: [] });
    expect(content).not.toMatch(/(?<!\\)[*_`<[@]/);
  });

  test('Slack, Feishu and DingTalk get nothing that they read as a mention or a link', async () => {
    expect(await sent('slack')).toMatchObject({ mrkdwn: false, text: expect.not.stringContaining('<') });
    expect((await sent('feishu')).content.text).not.toMatch(/<at|\]\(/);
    expect(Object.keys(await sent('dingtalk'))).toEqual(['msgtype', 'text']);
  });

  test('plain JSON names the event and its time', async () => {
    expect(await sent('json')).toEqual({ event: 'fill', time: '2025-03-01T14:00:00Z', text: expect.any(String) });
  });

  test("a URL's login goes in a header", async () => {
    const env = (chat) => ({ WEBHOOK_URL: chat.urlOf('json').replace('//', '//me:p%40ss@') });
    const { chat, send } = await harness({ services: ['json'], env });
    await send(entry());
    expect(chat.received[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });
});

test.each(['feishu', 'dingtalk'])('a failure inside an HTTP 200 from %s does not count as sent', async (service) => {
  const { chat, env, send, pass, restart, warnings } = await harness({
    services: [service],
    secret: 'the-right-one',
    env: { WEBHOOK_SECRET: 'the-wrong-one' },
  });
  await send(entry());
  expect(warnings()).toEqual([expect.stringMatching(/doctor.*sign/)]);
  env.WEBHOOK_SECRET = 'the-right-one';
  await restart();
  await pass(MINUTE_MS);
  expect(chat.received).toHaveLength(1);
});

test.each([
  ['https://discord.com/api/webhooks/1/a', 'discord'],
  ['https://hooks.slack.com/services/a', 'slack'],
  ['https://open.feishu.cn/open-apis/bot/v2/hook/a', 'feishu'],
  ['https://open.larksuite.com/open-apis/bot/v2/hook/a', 'feishu'],
  ['https://oapi.dingtalk.com/robot/send?access_token=a', 'dingtalk'],
  ['https://ntfy.sh/a', 'ntfy'],
  ['https://notdiscord.com/discord.com', 'json'],
])('%s speaks %s', (url, format) => {
  expect(formatOfHost(new URL(url))).toBe(format);
});

test('a cut text fits its limit, in whole characters and whole escapes', async () => {
  const texts = fc.string({ unit: fc.constantFrom('a', '&', '涨', '📈'), maxLength: 200, size: 'max' });
  const property = fc.property(texts, fc.integer({ min: 20, max: 300 }), (text, limit) => {
    const cut = fit(text, limit, (plain) => plain.replaceAll('&', '&amp;'), byteLength);
    expect(byteLength(cut)).toBeLessThanOrEqual(limit);
    expect(cut).toMatch(/^(?:a|&amp;|涨|📈)*…?$/u);
  });
  await fc.assert(property, { seed: 1 });
});

test('a service that never answers is given up on, to be tried again', async () => {
  const { chat } = await harness();
  chat.fail('hang');
  const hanging = request(fetch, { url: new URL(chat.urlOf('json')), body: '{}', timeoutMs: 50 });
  await expect(hanging).rejects.toMatchObject({ kind: 'retry', message: 'no answer in 0.05 s' });
});
