import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { createModel } from '../../../src/adapters/models/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { Alerts } from '../../../src/domain/events.ts';
import { catalogEntry, isLocal } from '../../../src/domain/model-catalog.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { question, rig, signal } from './support.ts';

const JSON_SIGNAL = JSON.stringify(signal);
const KEYS = { OPENAI_API_KEY: 'key-for-openai', MINE: 'key-for-mine' };
const LOCAL = { base_url: 'http://localhost:8080', model: 'mine' };
const REMOTE = { base_url: 'https://models.example/v1', model: 'gpt-6-luna' };

const completion = (content = JSON_SIGNAL, { finish_reason = 'stop', refusal = null, usage = {} } = {}) =>
  Response.json({
    choices: [{ message: { content, refusal }, finish_reason }],
    usage: { prompt_tokens: 2000, completion_tokens: 100, ...usage },
  });
const failure = (status, message, code = null) => Response.json({ error: { message, code } }, { status });

/** The real adapter and SDK, with a `fetch` that answers in process. */
function openai(analyst = {}, { env = KEYS, respond = () => completion() } = {}) {
  const sent = [];
  const fetch = async (url, { headers, body }) => {
    sent.push({ url: String(url), headers: Object.fromEntries(new Headers(headers)), body: JSON.parse(body) });
    return respond(sent.at(-1));
  };
  const config = parseConfig({ analyst: { kind: 'openai', ...analyst } });
  const alerts = new Alerts(() => {});
  const model = createModel({ config, env, fetch, journal: new Journal(), clock: Date, alerts });
  return { sent, ask: () => model.ask(question()) };
}

describe('the docs', () => {
  const page = readFileSync('docs/models.md', 'utf8');
  const snippets = new Map(
    [...page.matchAll(/^### (.+)\n\n```yaml\n([^`]+)```/gm)].map(([, name, yaml]) => [name, yaml]),
  );
  const schema = { response_format: { type: 'json_schema', json_schema: expect.objectContaining({ strict: true }) } };
  const json = { response_format: { type: 'json_object' } };
  const limit = expect.any(Number);

  it.each([
    ['OpenAI', 'https://api.openai.com/v1', { ...schema, max_completion_tokens: limit, reasoning_effort: 'low' }],
    ['DeepSeek', 'https://api.deepseek.com/v1', { ...json, max_tokens: limit, reasoning_effort: 'low' }],
    [
      'Qwen',
      'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
      { ...json, max_tokens: limit, enable_thinking: false },
    ],
    ['OpenRouter', 'https://openrouter.ai/api/v1', { ...schema, max_tokens: limit, reasoning: { effort: 'low' } }],
    ['Ollama', 'http://localhost:11434/v1', { ...schema, max_tokens: limit }],
    ['llama.cpp', 'http://localhost:8080/v1', { ...schema, max_tokens: limit }],
  ])('have a snippet for %s that sends what the service takes', async (name, base, fields) => {
    const { analyst } = parse(snippets.get(name));
    const { sent, ask } = openai(analyst, { env: { [analyst.api_key_env ?? 'OPENAI_API_KEY']: 'the-right-key' } });
    const answer = await ask();
    expect(answer).toMatchObject({ ok: true, value: signal });
    expect(answer.costUsd === 0).toBe(isLocal(base));
    const [{ url, headers, body }] = sent;
    expect(url).toBe(`${base}/chat/completions`);
    expect(headers.authorization).toBe(isLocal(base) ? undefined : 'Bearer the-right-key');
    expect(body).toEqual({ model: analyst.model, messages: expect.any(Array), ...fields });
    expect(/JSON object.*\n.*"technical_view"/.test(body.messages[0].content)).toBe(name !== 'OpenAI');
  });

  it("list the catalog's prices and cutoffs", () => {
    const rows = [...page.matchAll(/^\| `([\w.-]+)` \| ([\d.]+) \| ([\d.]+) \| (\d{4}-\d\d)?/gm)];
    expect(rows.length).toBeGreaterThan(10);
    for (const [, model, input, output, cutoff] of rows) {
      expect(catalogEntry(model)).toMatchObject({ input: Number(input), output: Number(output) });
      expect(catalogEntry(model).trainedThrough).toBe(cutoff);
    }
  });
});

describe('a key', () => {
  it.each([
    [REMOTE, KEYS, /analyst.api_key_env is missing.*models.example/],
    [{ ...REMOTE, base_url: 'https://api.openai.com.example/v1' }, KEYS, /analyst.api_key_env is missing/],
    [{}, { ...KEYS, OPENAI_BASE_URL: REMOTE.base_url }, /only to the host in OPENAI_BASE_URL/],
    [
      { ...REMOTE, base_url: 'http://models.example', api_key_env: 'MINE' },
      KEYS,
      /analyst.base_url must begin with https/,
    ],
    [{ ...REMOTE, api_key_env: 'UNSET' }, KEYS, /UNSET is not set/],
    [{}, {}, /OPENAI_API_KEY is not set/],
    [{ model: 'gpt-new' }, KEYS, /Set analyst.usd_per_million_tokens/],
  ])('or price that is wrong for %j stops the start', (analyst, env, message) => {
    expect(() => openai(analyst, { env })).toThrow(message);
  });

  it("and the SDK's own variables do not reach a local server", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'private');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-token: private');
    vi.stubEnv('OPENAI_BASE_URL', REMOTE.base_url);
    const { sent, ask } = openai({ ...LOCAL, max_daily_cost_usd: 0 });
    expect(await ask()).toMatchObject({ ok: true, costUsd: 0 });
    expect(sent[0].url).toBe('http://localhost:8080/v1/chat/completions');
    expect(Object.keys(sent[0].headers)).toEqual(['accept', 'content-type']);
  });

  it('is redacted whatever its variable is called', async () => {
    const respond = ({ headers }) => failure(401, `Unknown: ${headers.authorization.slice(7)}`);
    const { detail } = await openai({ ...REMOTE, api_key_env: 'MINE' }, { respond }).ask();
    expect(detail).toBe('the key was refused: check MINE (HTTP 401: Unknown: [redacted])');
  });

  it.each(['claude', 'openai'])('for %s does not follow a redirect', async (kind) => {
    const paths = [];
    const server = createServer((request, response) => {
      paths.push(request.url);
      response.writeHead(307, { location: '/elsewhere' }).end();
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    const analyst = kind === 'claude' ? {} : { kind, base_url: url, model: 'mine', api_key_env: 'MINE' };
    const env = { ...KEYS, ANTHROPIC_API_KEY: 'key-for-claude', ANTHROPIC_BASE_URL: url };
    const answer = await rig({ settings: { analyst }, env }).ask();
    expect(answer).toMatchObject({ ok: false, costUsd: 0, detail: expect.stringContaining('redirects') });
    expect(paths).toHaveLength(1);
  });
});

describe('a reply', () => {
  const fenced = `\`\`\`json\n${JSON_SIGNAL}\n\`\`\``;
  const answerTo = (...reply) => openai(LOCAL, { respond: () => completion(...reply) }).ask();

  it.each([
    fenced,
    `\n\`\`\`\r\n${JSON_SIGNAL}\r\n\`\`\`\n`,
    `<think>Perhaps {"action":"close"}?</think>\n${JSON_SIGNAL}`,
    `The template opened this block.</think>\n\n${fenced}`,
  ])('is taken from %j', async (text) => {
    expect(await answerTo(text)).toMatchObject({ ok: true, value: signal });
  });

  it.each([
    [`Here it is: ${fenced}`],
    [`${fenced} But do not trade on it.`],
    [`${fenced}\n${fenced}`],
    [`<think>${JSON_SIGNAL}`],
    [`<think>${JSON_SIGNAL}</think>`],
    [null],
    [JSON_SIGNAL, { finish_reason: 'length' }],
    [JSON_SIGNAL, { refusal: 'No.' }],
  ])('is unusable in case %#', async (...reply) => {
    expect(await answerTo(...reply)).toMatchObject({ ok: false, failure: 'invalid' });
  });

  it('is billed with a discount for cached tokens only where that is known', async () => {
    const usage = { total_tokens: 2500, prompt_tokens_details: { cached_tokens: 1000, cache_write_tokens: 400 } };
    const costAt = async (analyst) =>
      (await openai(analyst, { respond: () => completion(JSON_SIGNAL, { usage }) }).ask()).costUsd;
    expect((await costAt({})) * 1e6).toBeCloseTo((600 + 400 * 1.25 + 1000 * 0.1) * 0.1 + 500 * 0.5);
    expect((await costAt({ ...REMOTE, api_key_env: 'MINE' })) * 1e6).toBeCloseTo((1600 + 400 * 1.25) * 0.1 + 500 * 0.5);
  });
});

it('a server that refuses a schema is asked in JSON mode from then on', async () => {
  const respond = ({ body }) =>
    body.response_format.type === 'json_object'
      ? completion()
      : failure(400, 'This response_format type is unavailable');
  const { sent, ask } = openai(LOCAL, { respond });
  expect([await ask(), await ask()]).toMatchObject([{ ok: true }, { ok: true }]);
  expect(sent.map(({ body }) => body.response_format.type)).toEqual(['json_schema', 'json_object', 'json_object']);
});

it('an empty balance pauses the calls, although it comes as a 429', async () => {
  const { sent, ask } = openai({}, { respond: () => failure(429, 'Quota exceeded', 'insufficient_quota') });
  expect(await ask()).toMatchObject({ costUsd: 0, detail: expect.stringContaining('credit is used up') });
  expect((await ask()).detail).toMatch(/paused/);
  expect(sent).toHaveLength(1);
});

it('only private hosts count as local', () => {
  const local = ['127.0.0.1', '[::1]', '192.168.1.9', '172.20.0.2', 'ollama', 'host.docker.internal', 'box.local'];
  const remote = ['10.example', '127.0.0.1.example', '172.32.0.1', '[2001:db8::1]', 'localhost.example'];
  expect([...local, ...remote].filter((host) => isLocal(`http://${host}`))).toEqual(local);
});
