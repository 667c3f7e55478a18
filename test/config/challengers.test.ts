import { expect, test } from 'vitest';
import { checkChallengerCost, totalModelCost } from '../../src/app/doctor/model-cost.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';

const opus = { name: 'opus', model: 'claude-opus-5-6' };
const deepseek = {
  kind: 'openai',
  model: 'deepseek-flash',
  base_url: 'https://api.deepseek.com',
  api_key_env: 'DEEPSEEK_API_KEY',
  usd_per_million_tokens: { input: 1, output: 2 },
};
const other = { name: 'other', model: 'qwen3.8-max', base_url: 'https://other.example/v1' };

test.each([
  [[opus, { name: 'Opus', effort: 'high' }], /item 2 \(Opus\) has the name of an earlier one/],
  [[{ ...opus, name: 'analyst' }], /reserved for the configured analyst/],
  [[{ ...opus, name: 'claude-sonnet-5-6' }], /reserved for the configured analyst/],
  [[{ ...opus, name: 'rules', kind: 'claude' }], /reserved for the free baseline/],
  [[{ model: 'claude-opus-5-6' }], /challengers item 1.name is missing/],
  [[{ ...opus, name: '<b>' }], /name is "<b>", but must be up to 32 letters/],
  [[{ ...opus, modle: 'x' }], /Did you mean challengers item 1.model/],
  [Array(6).fill(opus), /challengers is a list, but must be a list of up to 5/],
  [{ opus }, /challengers is a group of keys, but must be a list/],
  [['twin'], /is the same as analyst/],
  [[opus, { ...opus, name: 'again', timeout: '5s' }], /is the same as opus/],
  [[other], /needs its kind to be openai/],
  [[{ name: 'lost', kind: 'openai', model: 'x', api_key_env: 'DEEPSEEK_API_KEY' }], /that key would go to OpenAI/],
  [[opus], /is of the kind rules, which asks no model/, { kind: 'rules' }],
  [[{ ...other, model: undefined }], /needs its model to be/, deepseek],
  [[{ ...other, api_key_env: 'DEEPSEEK_API_KEY' }], /would send DEEPSEEK_API_KEY to another host/, deepseek],
  [[{ name: 'gpt', model: 'gpt-6-luna', api_key_env: 'OPENAI_API_KEY' }], /must also set base_url/, deepseek],
])('challengers %j are refused', (challengers, message, analyst = {}) => {
  expect(() => parseConfig({ analyst, challengers })).toThrow(message);
});

test('a challenger inherits a key only with its host, and a price only with its model', () => {
  const { challengers } = parseConfig({
    analyst: { ...deepseek, instructions: 'Be brief.', timeout: '30s' },
    challengers: [
      { name: 'bare', playbook: 'no', instructions: '' },
      { name: 'pro', model: 'deepseek-v4-pro' },
      other,
      { name: 'claude', kind: 'claude' },
    ],
  });
  expect(
    challengers.map(({ base_url, api_key_env, usd_per_million_tokens: price }) => [base_url, api_key_env, price.input]),
  ).toEqual([
    [deepseek.base_url, 'DEEPSEEK_API_KEY', 1],
    [deepseek.base_url, 'DEEPSEEK_API_KEY', undefined],
    [other.base_url, undefined, undefined],
    [undefined, undefined, undefined],
  ]);
  expect(challengers[0]).toMatchObject({ playbook: false, instructions: undefined, timeout: 30_000 });
  expect(challengers[3]).toMatchObject({ model: 'claude-sonnet-5-6', instructions: 'Be brief.' });
});

test('a challenger that is moved into `analyst` keeps the key of its evidence', () => {
  const keys = { model: opus.model, instructions: 'Be brief.' };
  const [challenger] = parseConfig({ challengers: [{ name: 'brief', ...keys }] }).challengers;
  expect(setupOf(parseConfig({ analyst: keys })).analyst).toBe(challenger.key);
});

test('the baseline is on the roster once, and can be promoted only if it is listed', () => {
  const rulesIn = (config) => setupOf(parseConfig(config)).roster.filter(({ analyst }) => analyst === 'rules');
  expect(rulesIn({})).toMatchObject([{ promotable: false }]);
  expect(rulesIn({ challengers: ['rules'] })).toMatchObject([{ promotable: true }]);
  expect(rulesIn({ analyst: { kind: 'rules' }, challengers: ['rules'] })).toHaveLength(1);
});

test('doctor adds up the cost, and fails a challenger whose cap is too low', () => {
  const config = parseConfig({ challengers: [opus, { name: 'bare', playbook: false, max_daily_cost_usd: 0.1 }] });
  // 720 candles of 2,650 tokens in and 600 out, at 4 and 20 USD a million and at 2 and 10.
  const challengersUsd = 720 * (0.0226 + 0.0113);
  expect(totalModelCost(config)).toMatchObject({
    challengersUsd: expect.closeTo(challengersUsd),
    monthlyUsd: expect.closeTo(totalModelCost(parseConfig({})).monthlyUsd + challengersUsd),
  });
  expect(checkChallengerCost(config)).toMatchObject({
    ok: false,
    detail: expect.stringMatching(/24.41 USD a month .*opus 16.27.* capped at 2.10 a day\. bare would be silent/),
  });
});
