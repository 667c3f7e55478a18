import Anthropic from '@anthropic-ai/sdk';
import { expect, it } from 'vitest';
import { createClaudeSim } from '../../../sim/claude/index.ts';

const objectOf = (properties) => ({ type: 'object', properties, additionalProperties: false });
const formatOf = (schema) => ({ output_config: { format: { type: 'json_schema', schema } } });
const withField = (field) => formatOf(objectOf({ field }));

function create(sim, overrides = {}, apiKey = sim.key) {
  const client = new Anthropic({ apiKey, baseURL: sim.env.ANTHROPIC_BASE_URL, fetch: sim.fetch, maxRetries: 0 });
  const messages = [{ role: 'user', content: 'Hello.' }];
  const usual = { model: 'claude-sonnet-5-6', max_tokens: 1000, messages, ...withField({ type: 'string' }) };
  return client.messages.create({ ...usual, ...overrides });
}

it.each([
  ['a temperature', { temperature: 1 }],
  ['disabled thinking', { thinking: { type: 'disabled' } }],
  ['a prefilled reply', { messages: [{ role: 'assistant', content: '{' }] }],
  ['a numeric bound', withField({ type: 'number', minimum: 0 })],
  ['a length bound in a list', withField({ type: 'array', items: { type: 'string', maxLength: 5 } })],
  ['oneOf', withField({ oneOf: [] })],
  ['an open object', withField({ type: 'object' })],
])('rejects %s, as the API does', async (_name, overrides) => {
  const sim = createClaudeSim();
  await expect(create(sim, overrides)).rejects.toBeInstanceOf(Anthropic.BadRequestError);
  expect(sim.rejections).toHaveLength(1);
});

it('checks the key', async () => {
  await expect(create(createClaudeSim(), {}, 'wrong')).rejects.toBeInstanceOf(Anthropic.AuthenticationError);
});

it("tells questions apart by their schemas' keys, and keeps a script for each", async () => {
  const sim = createClaudeSim().next('propose', { error: 'overloaded' });
  const windows = formatOf(objectOf({ short_window: { type: 'integer' }, long_window: { type: 'integer' } }));
  const { content } = await create(sim, windows);
  expect(JSON.parse(content.at(-1).text)).toEqual({ short_window: 5, long_window: 20 });

  const proposal = formatOf(objectOf({ rules: { type: 'array' }, params: objectOf({}) }));
  await expect(create(sim, proposal)).rejects.toBeInstanceOf(Anthropic.OverloadedError);
  expect(sim.requests.map(({ purpose }) => purpose)).toEqual(['windows', 'propose']);
});
