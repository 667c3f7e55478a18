// A simulated Claude API, which the real SDK talks to over loopback or in process.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../src/lib/errors.ts';
import { defaultAnswer } from './answers.ts';
import { type Purpose, readRequest, type SeenRequest } from './request.ts';
import { errorResponse, type Reply, type Step, type WireFault } from './steps.ts';

export type { Purpose, SeenRequest, Step };

/** A step, or a function that picks one. The function may be async, and returns undefined for the default answer. */
export type Script = Step | ((request: SeenRequest) => Step | undefined | Promise<Step | undefined>);

export const SIMULATED_KEY = 'sk-ant-simulated-0123456789';

const CHARS_PER_TOKEN = 3;
const THINKING_TOKENS = 400;
const HTML = { status: 200, contentType: 'text/html', body: '<!doctype html><title>Sign in to continue</title>' };

export const createClaudeSim = (options: { key?: string; record?: boolean } = {}): ClaudeSim =>
  new ClaudeSim(options.key ?? SIMULATED_KEY, options.record ?? true);

/** A simulated Claude API. It answers each request with the next scripted step, or else with a default answer. */
export class ClaudeSim {
  /** Every well-formed request that carried the right key, oldest first. */
  readonly requests: SeenRequest[] = [];
  /** Why each other request was turned away. */
  readonly rejections: string[] = [];
  /** The environment for in-process use with `fetch`. Nothing connects to its address. */
  readonly env: Record<string, string>;
  readonly #queued = new Map<Purpose | 'any', Script[]>();
  readonly #standing = new Map<Purpose | 'any', Script | undefined>();
  readonly key: string;
  readonly #record: boolean;

  constructor(key: string, record: boolean) {
    this.key = key;
    this.#record = record;
    this.env = { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' };
  }

  /** Queues one step for each of the next requests of this kind. A client's retry is a request too. */
  next(purpose: Purpose | 'any', ...steps: Script[]): this {
    this.#queued.set(purpose, [...(this.#queued.get(purpose) ?? []), ...steps]);
    return this;
  }

  /** Sets the step for such requests when none is queued. Omit `step` to restore the default answer. */
  always(purpose: Purpose | 'any', step?: Script): this {
    this.#standing.set(purpose, step);
    return this;
  }

  asked(purpose: Purpose): SeenRequest[] {
    return this.requests.filter((request) => request.purpose === purpose);
  }

  /** Where a socket would keep the client waiting, this fails at once, as if the client's time had run out. */
  readonly fetch: typeof globalThis.fetch = async (url, init) => {
    const request = new Request(url, init);
    const { pathname } = new URL(request.url);
    const outcome = await this.#receive(pathname, request.headers.get('authorization'), await request.text());
    request.signal.throwIfAborted();
    if (outcome instanceof Response) return outcome;
    if (outcome === 'cut') throw new TypeError('fetch failed', { cause: new Error('other side closed') });
    throw new DOMException('This operation was aborted', 'AbortError');
  };

  /** Listens on loopback. The returned `env` points a looptrader process at the simulator. */
  async listen(port = 0): Promise<{ url: string; env: Record<string, string>; close(): Promise<void> }> {
    const server = createServer((request, response) => {
      this.#serve(request, response).catch((error) => response.writeHead(500).end(`simulator error: ${error}`));
    });
    server.keepAliveTimeout = 0;
    await once(server.listen(port, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
    return { url, env: { ...this.env, ANTHROPIC_BASE_URL: url }, close };
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const outcome = await this.#receive(request.url, request.headers.authorization, await text(request));
    if (outcome === 'hang') return;
    if (outcome === 'cut') response.destroy();
    else if (outcome === 'stall') response.writeHead(200, { 'content-type': 'application/json' }).write('{"');
    else response.writeHead(outcome.status, Object.fromEntries(outcome.headers)).end(await outcome.text());
  }

  async #receive(path: unknown, authorization: unknown, body: string): Promise<Response | WireFault> {
    if (path !== '/v1/messages') return this.#reject('not_found', `No such path: ${path}`);
    if (authorization !== `Bearer ${this.key}`) return this.#reject('wrong_key', 'Invalid API key.');
    let request: SeenRequest;
    try {
      request = readRequest(body);
    } catch (error) {
      return this.#reject('bad_request', messageOf(error));
    }
    if (this.#record) this.requests.push(request);

    const script = this.#scriptFor(request.purpose ?? 'any');
    return outcomeOf((typeof script === 'function' ? await script(request) : script) ?? {}, request);
  }

  #scriptFor(purpose: Purpose | 'any'): Script | undefined {
    const queued = this.#queued.get(purpose)?.shift() ?? this.#queued.get('any')?.shift();
    return queued ?? this.#standing.get(purpose) ?? this.#standing.get('any');
  }

  #reject(error: 'not_found' | 'wrong_key' | 'bad_request', message: string): Response {
    if (this.#record) this.rejections.push(message);
    return errorResponse({ error, message });
  }
}

function outcomeOf(step: Step, request: SeenRequest): Response | WireFault {
  if (step === 'html') return outcomeOf(HTML, request);
  if (typeof step === 'string') return step;
  if ('error' in step) return errorResponse(step);
  if (!('status' in step)) return Response.json(messageFor(step, request));
  return new Response(step.body, {
    status: step.status,
    headers: { 'content-type': step.contentType ?? 'text/plain' },
  });
}

/** Like the real model, it never writes more than `max_tokens`, and says so when that cut it short. */
function messageFor(reply: Reply, request: SeenRequest) {
  const { model, max_tokens: maxTokens } = request.body;
  const text = reply.text ?? JSON.stringify({ ...defaultAnswer(request), ...reply.answer });
  const tokensIn = (...texts: string[]) => Math.ceil(texts.join('').length / CHARS_PER_TOKEN);
  const wantedTokens = Number(reply.usage?.output_tokens ?? THINKING_TOKENS + tokensIn(text));
  const usage = {
    input_tokens: tokensIn(request.system, request.user, JSON.stringify(request.schema)),
    cache_creation_input_tokens: null,
    cache_read_input_tokens: null,
    ...reply.usage,
    output_tokens: Math.min(wantedTokens, maxTokens),
  };
  const { stopReason = wantedTokens > maxTokens ? 'max_tokens' : 'end_turn' } = reply;
  return {
    id: 'msg_simulated',
    type: 'message',
    role: 'assistant',
    model,
    content: reply.content ?? [
      { type: 'thinking', thinking: '', signature: 'simulated' },
      { type: 'text', text },
    ],
    stop_reason: stopReason,
    stop_details: stopReason === 'refusal' ? { type: 'refusal', category: 'general_harms', explanation: null } : null,
    usage: reply.usage === null ? undefined : usage,
  };
}
