import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { expect, test } from 'vitest';
import { askChoices, askSecrets } from '../../src/cli/support/init/interview.ts';
import { draftConfig } from '../../src/cli/support/init/preset.ts';
import { worstStopOutPct } from '../../src/config/coherence.ts';
import { TIMEFRAMES } from '../../src/config/schema.ts';
import { cli, scratch } from '../support/cli.ts';
import { OPEN_LONG, startServices } from './services.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');

test('init, doctor and run take an empty folder to a signal on the phone', async () => {
  const { chat, claude, config, env, divert } = await startServices();
  claude.always('decide', { answer: OPEN_LONG });
  const cwd = scratch();

  const init = await cli(['init', '--base-url', config.exchange.base_url], { cwd, env });
  expect(init.stdout).toMatch(/Next: looptrader doctor\n$/);
  expect(init.stdout).not.toContain(env.ANTHROPIC_API_KEY);
  expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600);
  divert(cwd);

  expect((await cli(['doctor'], { cwd })).stdout).toMatch(/Ready. Next: looptrader run\n$/);
  expect(chat.texts('telegram')).toHaveLength(1);
  expect((await cli(['run', '--once'], { cwd })).status).toBe(0);
  expect(chat.texts('telegram').slice(1).join('\n')).toMatch(/long/i);
});

test.each(['btc', 'gold', 'oil'])('without choices, the configuration is the %s preset word for word', (preset) => {
  expect(draftConfig({ preset }).text).toBe(read(`config/${preset}.yaml`));
});

test('the stops follow the timeframe, and a stop-out never costs more than on hourly candles', () => {
  const stopAt = (timeframe) => draftConfig({ timeframe }).config.playbook.params.hard_stop_pct.start;
  expect(['1m', '15m', '4h', '1d'].map(stopAt)).toEqual([0.26, 1, 4, 9.8]);
  expect(draftConfig({ timeframe: '4h' }).text).toContain('# For 4h candles, init multiplied them by 2 and');
  for (const preset of ['btc', 'gold', 'oil']) {
    const hourly = worstStopOutPct(draftConfig({ preset }).config);
    for (const timeframe of TIMEFRAMES) {
      expect(worstStopOutPct(draftConfig({ preset, timeframe }).config)).toBeLessThan(hourly * 1.05);
    }
  }
});

test('a small account hears what the model would cost, and which key is missing', async () => {
  const { stdout } = await cli(['init', '--analyst', 'openai', '--equity', '50']);
  expect(stdout).toMatch(/gpt-6-luna would cost .* of 50.00 USDT of equity a year.*\nPut OPENAI_API_KEY in/);
});

test('a symbol brings the stops of its kind', () => {
  const { playbook } = draftConfig({ preset: 'gold' }).config;
  expect(draftConfig({ symbol: 'paxg/usdt:usdt' }).config.playbook).toEqual(playbook);
});

test('flags go into the commented preset, and an existing .env is kept', async () => {
  const cwd = scratch({ '.env': 'MINE=1\n' });
  const flags = '--preset oil --exchange binance --analyst rules --language zh --equity 500 --config bots/oil.yaml';
  const { stdout } = await cli(['init', ...flags.split(' ')], { cwd });
  expect(stdout).toContain('Next: looptrader doctor --config bots/oil.yaml');
  expect(read(cwd, '.env')).toBe('MINE=1\n');
  expect(read(cwd, 'bots/oil.yaml')).toBe(
    read('config/oil.yaml')
      .replace('id: okx', 'id: binance')
      .replace('kind: claude', 'kind: rules')
      .replace('language: en', 'language: zh')
      .replace('equity: 10000', 'equity: 500'),
  );
});

test('awkward secrets survive, the live switch is not copied, and a container gets a page token', async () => {
  const cwd = scratch();
  const secrets = {
    EXCHANGE_PASSPHRASE: 'a#b $c "d"',
    EXCHANGE_SECRET: "it's #1",
    WEBHOOK_URL: 'http://a.test/?b=1&c',
  };
  await cli(['init'], { cwd, env: { ...secrets, LOOPTRADER_LIVE: 'yes', LOOPTRADER_WEB_HOST: '0.0.0.0' } });
  const written = parseEnv(read(cwd, '.env'));
  expect(written).toMatchObject({ ...secrets, LOOPTRADER_WEB_TOKEN: expect.stringMatching(/^[\da-f]{48}$/) });
  expect(written).not.toHaveProperty('LOOPTRADER_LIVE');
});

test('an existing configuration is refused untouched', async () => {
  const cwd = scratch({ 'config/looptrader.yaml': '# mine\n' });
  expect(await cli(['init'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('overwrites nothing'),
  });
  expect(read(cwd, 'config/looptrader.yaml')).toBe('# mine\n');
  expect(readdirSync(cwd)).toEqual(['config']);
});

test.each([
  [['--symbol', 'BTCUSDT'], {}, 'BTC/USDT:USDT'],
  [['--equity', 'lots'], {}, 'paper.equity is "lots"'],
  [['--timeframe', '7m'], {}, 'one of 1m, 3m'],
  [[], { WEBHOOK_URL: 'ntfy.sh/mine' }, 'WEBHOOK_URL must be a whole URL'],
  [[], { EXCHANGE_PASSPHRASE: "it's $5" }, 'EXCHANGE_PASSPHRASE holds a mix'],
  [['--config', '.env'], {}, '.env cannot be written'],
])('a mistake in %j %j writes nothing', async (flags, env, message) => {
  const cwd = scratch();
  expect(await cli(['init', ...flags], { cwd, env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test('the interview skips what was given, and hides each secret', async () => {
  const answers = ['Gold', undefined, 'zh', '500', '1:token', '42'];
  const hiddenAnswers = [];
  const prompter = {
    async ask(_question, accept, { hidden = false } = {}) {
      if (hidden) hiddenAnswers.push(answers[0]);
      return accept(answers.shift());
    },
  };
  const choices = await askChoices(prompter, { exchange: 'binance' });
  const env = await askSecrets(prompter, draftConfig(choices).config, { ANTHROPIC_API_KEY: 'given' });
  expect(choices).toEqual({ preset: 'gold', exchange: 'binance', language: 'zh', equity: '500' });
  expect(env).toEqual({ ANTHROPIC_API_KEY: 'given', TELEGRAM_BOT_TOKEN: '1:token', TELEGRAM_CHAT_ID: '42' });
  expect(hiddenAnswers).toEqual(['1:token']);
});
