import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/load.ts';
import { redactor } from '../../src/lib/secrets.ts';

const config = parseConfig({});
const NAMES = ['ANTHROPIC_API_KEY', 'EXCHANGE_API_KEY', 'EXCHANGE_SECRET', 'EXCHANGE_PASSPHRASE', 'WEBHOOK_SECRET'];

test('a secret is removed as it is, URL-encoded and JSON-escaped', async () => {
  const secrets = fc.string({ minLength: 8, maxLength: 40 });
  const property = fc.property(fc.constantFrom(...NAMES), secrets, (name, secret) => {
    const redact = redactor({ [name]: secret }, config);
    const inForm = new URLSearchParams({ a: secret }).toString().slice(2);
    for (const spelling of [secret, encodeURIComponent(secret), inForm, JSON.stringify(secret).slice(1, -1)]) {
      expect(redact(`«${spelling}»`)).toBe('«[redacted]»');
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  ['https://discord.com/api/webhooks/1234567890123/AbC-dEf_123456', 'AbC-dEf_123456'],
  ['https://hooks.slack.com/services/T0001/B0001/XXXXyyyyZZZZ', 'XXXXyyyyZZZZ'],
  ['https://oapi.dingtalk.com/robot/send?access_token=0a1b2c3d4e5f', '0a1b2c3d4e5f'],
  ['https://hc-ping.com/5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278', '5bf66975-d4c7-4bf5-bcc8-b8d8a82ea278'],
  ['https://ntfy.sh/my-trades-81', 'my-trades-81'],
])('the secret part of %s is removed, in the URL or alone', (url, part) => {
  for (const name of ['WEBHOOK_URL', 'HEARTBEAT_URL']) {
    expect(redactor({ [name]: url }, config)(`POST ${url} failed; no such ${part}`)).toBe(
      'POST [redacted] failed; no such [redacted]',
    );
  }
});

test("a webhook URL's plain words are left in sentences", () => {
  const redact = redactor({ WEBHOOK_URL: 'https://ntfy.sh/looptrader' }, config);
  expect(redact('looptrader posted to ntfy.sh/looptrader')).toBe('looptrader posted to [redacted]');
});

test('a bot token is removed from a URL, and so is its second half alone', () => {
  const redact = redactor({ TELEGRAM_BOT_TOKEN: '123456:AAH-secret_half' }, config);
  expect(redact('/bot123456:AAH-secret_half/getMe AAH-secret_half')).toBe('/bot[redacted]/getMe [redacted]');
});

test('URL passwords and signatures are removed, configured or not', () => {
  const redact = redactor({}, parseConfig({ proxy: 'http://me:p%40ss-word@proxy.example:3128' }));
  expect(redact('407 for p@ss-word')).toBe('407 for [redacted]');
  expect(redact('via http://you:ot@her@host/x')).toBe('via http://[redacted]@host/x');
  expect(redact('GET /order?symbol=BTC&signature=ab12&auth_token=cd34 failed')).toBe(
    'GET /order?symbol=BTC&signature=[redacted]&auth_token=[redacted] failed',
  );
});

test('a trivially short secret leaves ordinary words and figures alone', () => {
  const redact = redactor({ EXCHANGE_SECRET: 'test', EXCHANGE_PASSPHRASE: '6000' }, config);
  const sentence = 'The latest testnet test bought at 6000.';
  expect(redact(sentence)).toBe(sentence);
  expect(redact('{"apiKey":"test"} passphrase: 6000')).toBe('{"apiKey":"[redacted]"} passphrase: [redacted]');
});

test('a short secret that is no word is removed wherever it stands alone', () => {
  expect(redactor({ EXCHANGE_PASSPHRASE: 'Ab1!x' }, config)('refused Ab1!x.')).toBe('refused [redacted].');
});
