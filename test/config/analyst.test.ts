import { expect, test } from 'vitest';
import { withKind } from '../../src/config/analyst.ts';
import { parseConfig } from '../../src/config/load.ts';

const analystOf = (analyst) => parseConfig({ analyst }).analyst;
const local = { base_url: 'http://localhost:8080/v1', model: 'mine' };

test.each([
  [{ instructions: 'a '.repeat(1001) }, /analyst.instructions is .* at most 2000 characters/],
  [local, /analyst.kind is missing, but must be openai where base_url/],
  [{ kind: 'openai', base_url: local.base_url }, /analyst.model is missing/],
  [{ kind: 'openai', ...local, base_url: 'http://me:word@localhost/v1' }, /analyst.base_url .* no password/],
  [{ kind: 'openai', api_key_env: 'sk-0123456789abcdef0123456789' }, /analyst.api_key_env is a text that is not shown/],
  [{ kind: 'openai', model: 'deepseek-flash', api_key_env: 'DEEPSEEK_API_KEY' }, /analyst.base_url is missing.*OpenAI/],
  [{ kind: 'openai', api_key_env: 'EXCHANGE_SECRET' }, /analyst.api_key_env .* another service's secret/],
  [{ api_key: 'x' }, /Secrets belong in the environment/],
  [{ modle: 'x' }, /Did you mean analyst.model\?/],
  [{ max_daily_cost: 1 }, /Did you mean analyst.max_daily_cost_usd\?/],
  [{ temperature: 1 }, /analyst.temperature is not a known key. The keys here/],
  [{ prompt: 'x' }, /analyst.prompt is not a known key. The keys here/],
])('mistake %# in the analyst section names its key', (analyst, message) => {
  expect(() => analystOf(analyst)).toThrow(message);
});

test("another kind of analyst keeps the instructions, and drops the first provider's model, address and price", () => {
  const openai = analystOf({ kind: 'openai', ...local, instructions: 'Wait.', usd_per_million_tokens: { input: 0 } });
  expect(withKind(openai, 'claude')).toEqual(analystOf({ instructions: 'Wait.' }));
  expect(withKind(analystOf({}), 'openai')).toEqual(analystOf({ kind: 'openai' }));
  expect(withKind(analystOf({ kind: 'rules', ...local }), 'openai')).toMatchObject(local);
  expect(withKind(analystOf({ kind: 'rules', model: 'via-gateway' }), 'claude').model).toBe('via-gateway');
});
