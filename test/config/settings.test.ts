import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadEnv } from '../../src/config/env.ts';
import { parseConfig } from '../../src/config/load.ts';
import { readYaml } from '../../src/config/yaml.ts';
import { InputError } from '../../src/lib/errors.ts';
import { scratch } from '../support/cli.ts';

const saved = (content) => join(scratch({ file: content }), 'file');
const configOf = (content) => parseConfig(readYaml(saved(content)));
const envOf = (content) => loadEnv(saved(content));

function refusal(read, content) {
  try {
    read(content);
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message;
  }
  throw new Error('it was accepted');
}

describe('a configuration', () => {
  const CLEAN = 'exchange:\n  id: binance\nlimits:\n  max_daily_loss_pct: 2\n';

  test.each([
    ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', CLEAN.replaceAll('\n', '\r')],
    ['no-break spaces from a web page', CLEAN.replaceAll(' ', '\u00a0')],
    ['a percent sign', CLEAN.replace('2', '2%')],
    ['a quoted number and a capital', CLEAN.replace('2', '"2"').replace('binance', 'Binance')],
    ['empty sections', `${CLEAN}news:\n  # feeds: []\nweb:\n`],
    ['a list of nothing but a dash', `${CLEAN}news:\n  feeds:\n    -\n`],
    ['a list with every item commented out', `${CLEAN}news:\n  feeds:\n    # - https://example.com/rss\n`],
  ])('reads the same with %s', (_, content) => {
    expect(configOf(content)).toEqual(configOf(CLEAN));
  });

  test('skips an empty list item, and keeps an empty list', () => {
    expect(configOf('news:\n  feeds:\n    -\n    - http://a.test/\n    -\n').news.feeds).toEqual(['http://a.test/']);
    expect(configOf('news:\n  feeds: []\n').news.feeds).toEqual([]);
  });

  test('takes no and off for false', () => {
    expect(configOf('notify: { telegram: { commands: Off } }').notify.telegram.commands).toBe(false);
  });

  test.each([
    ['a tab', 'limits:\n\tleverage: 3\n', /line 2: .*tab/],
    ['a Markdown fence', '```yaml\nmode: paper\n```\n', /line 1: remove the ``` lines/],
    ['BTCUSDT', 'exchange:\n  symbol: BTCUSDT\n', /exchange.symbol is "BTCUSDT".*BTC\/USDT:USDT/],
    ["OKX's name for a symbol", 'exchange:\n  symbol: ETH-USDT-SWAP\n', /ETH\/USDT:USDT/],
    ['an unknown key', 'limits:\n  levrage: 3\n', /limits.levrage is not a known key. Did you mean limits.leverage\?/],
    ['a duplicate section', 'limits:\n  leverage: 3\nlimits:\n  capital: 5\n', /line 3: this key is given twice/],
    ['a missing space', 'limits:\n  leverage:3\n', /a space after it/],
    ['a thousands comma', 'paper:\n  equity: 10,000\n', /paper.equity is "10,000", but must be a number/],
    ['a duration without a unit', 'guard_interval: 5\n', /guard_interval is 5.*with a unit/],
    ['a bad list item', 'news:\n  feeds: [http://a.test/, b.test]\n', /news.feeds item 2 is "b.test"/],
    ['UTF-16', Buffer.from('\ufeffmode: paper', 'utf16le'), /Save it as UTF-8/],
    ['too many bytes', '#'.repeat(1024 * 1024 + 1), /limit of 1 MiB/],
  ])('with %s is refused with the cause', (_, content, message) => {
    expect(refusal(configOf, content)).toMatch(message);
  });

  const KEY = 'sk-ant-api03-MARKED0123456789abcdefghij';
  test.each([
    `analyst:\n  api_key: ${KEY}`,
    `analyst:\n  model: ${KEY}`,
    `analyst: ${KEY}`,
    `analyst:\n  - ${KEY}`,
    `mode: { key: MARKED }`,
    `${KEY}: true`,
    `ANTHROPIC_API_KEY=${KEY}`,
    `mode: paper\n${KEY}`,
    `mode: *${KEY}`,
    `mode: !${KEY} paper`,
    `mode: |${KEY}`,
    `mode: "paper" ${KEY}`,
    'exchange:\n  symbol: MARKED0123456789abcdefghij',
    'exchange:\n  passphrase: MARKED',
    'notify:\n  telegram:\n    chat_id: 123456789:MARKED-0123456789_abcdefghij',
    'notify:\n  webhook: https://discord.com/api/webhooks/1/MARKED',
    'proxy: socks5://me:MARKED@h:1',
    'proxy: me:MARKED@h:1',
    'news:\n  feeds: [a.test/?token=MARKED]',
  ])('is refused without echoing the secret in %j', (content) => {
    expect(refusal(configOf, content)).not.toMatch(/marked/i);
  });

  test.each(['btc', 'gold', 'oil'])('preset %s is valid, and trades on paper', (name) => {
    expect(parseConfig(readYaml(`config/${name}.yaml`)).mode).toBe('paper');
  });

  test('preset btc spells out the defaults', () => {
    expect(parseConfig(readYaml('config/btc.yaml'))).toEqual(parseConfig({}));
  });
});

describe('a .env', () => {
  test.each([
    ['saved on Windows', '\ufeffLT_ONE=a1\r\nLT_TWO=b2\r\n'],
    ['with export, spaces and quotes', 'export LT_ONE = "a1"\n  LT_TWO=\'b2\'  \n'],
    ['with comments', '# it\'s "mine"\nLT_ONE=a1 # first\n\n  # LT_ONE=old\nLT_TWO="b2"# second'],
    ['with blanks left below the values', 'LT_ONE=a1\nLT_TWO=b2\nLT_ONE=\nLT_TWO=""\nLT_TWO= # none\n'],
    ['with values appended', 'LT_ONE=\nLT_TWO=old\nLT_ONE=a1\nLT_TWO=b2\n'],
  ])('%s gives its values', (_, content) => {
    expect(envOf(content)).toMatchObject({ LT_ONE: 'a1', LT_TWO: 'b2' });
  });

  test('keeps a quoted # and a value of several lines', () => {
    expect(envOf('LT_ONE=\'a#1$b\'\nLT_TWO="first\nsecond=="\n')).toMatchObject({
      LT_ONE: 'a#1$b',
      LT_TWO: 'first\nsecond==',
    });
  });

  test.each([
    ['LT_ONE=MARKED#1', /would cut the value short/],
    ['LT_ONE=#MARKED', /would cut the value short/],
    ['LT_ONE=“MARKED”', /curly/],
    ['LT_ONE="MARKED', /quotes do not match/],
    ['MARKED', /must be NAME=value/],
    ['set LT_ONE=MARKED', /must be NAME=value/],
  ])('names the line of %s, and does not quote it', (line, cause) => {
    const message = refusal(envOf, `# mine\r\nLT_TWO=b2\r\n${line}\r\n`);
    expect(message).toMatch(cause);
    expect(message).toContain('line 3');
    expect(message).not.toContain('MARKED');
  });

  test('as shipped sets nothing', () => {
    expect(envOf(readFileSync('.env.example'))).toEqual(envOf(''));
  });
});

test.each(['off', false, 0])('a take-profit of %s is off', (take_profit_pct) => {
  const { playbook } = parseConfig({ playbook: { params: { take_profit_pct } } });
  expect(playbook.params.take_profit_pct).toEqual({ start: 0, min: 0, max: 0 });
});
