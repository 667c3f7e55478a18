import { setTimeout as sleep } from 'node:timers/promises';
import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { type MessageCreateParamsNonStreaming, Messages } from '@anthropic-ai/sdk/resources/messages/messages';
import type { Env } from '../../config/env.ts';
import { InputError } from '../../lib/errors.ts';
import { readBody } from '../../lib/http.ts';
import type { Redact } from '../../lib/secrets.ts';
import { type Fault, faultOf } from './faults.ts';
import { parseJson } from './reply.ts';

const ANTHROPIC_HOST = 'api.anthropic.com';
const MAX_REPLY_BYTES = 512 * 1024;
const RETRY_WAITS_MS = [500, 1500];

/** One limit on a whole call: waiting for its turn, every try, and the pauses between them. */
export class Deadline {
  readonly signal: AbortSignal;
  readonly #endsAt: number;
  readonly ms: number;

  constructor(ms: number) {
    this.ms = ms;
    this.signal = AbortSignal.timeout(ms);
    this.#endsAt = performance.now() + ms;
  }

  leftMs(): number {
    return this.#endsAt - performance.now();
  }
}

export type Sent = { body: string; fault?: undefined } | { fault: Fault };

/** The wire. Its retries are its own, since the SDK's would also resend a call that may have been billed. */
export class Client {
  readonly host: string;
  readonly #sdk: BaseAnthropic;
  readonly #redact: Redact;
  readonly #fetch: typeof globalThis.fetch | undefined;

  constructor(env: Env, redact: Redact, fetch?: typeof globalThis.fetch) {
    this.#redact = redact;
    this.#fetch = fetch;
    const baseURL = baseUrlOf(env);
    this.host = new URL(baseURL).hostname;
    const apiKey = keyOf(env);
    // The base class and one resource, so that a bundler can leave the rest of the SDK out.
    this.#sdk = new BaseAnthropic({
      apiKey,
      baseURL,
      defaultHeaders: {
        // The SDK sends the key as a bearer token, and some gateways read only this older header.
        'x-api-key': this.host === ANTHROPIC_HOST ? undefined : apiKey,
        'anthropic-workspace-id': workspaceOf(env),
      },
      maxRetries: 0,
      logLevel: 'off',
      openTelemetry: false,
    });
  }

  /** In a known outage it tries again only when the provider says when, so that a replay does not crawl through it. */
  async send(params: MessageCreateParamsNonStreaming, deadline: Deadline, inOutage: boolean): Promise<Sent> {
    let sent = await this.#sendOnce(params, deadline);
    for (const usualWaitMs of RETRY_WAITS_MS) {
      if (sent.fault?.kind !== 'passing' || (inOutage && sent.fault.waitMs === undefined)) break;
      const waitMs = sent.fault.waitMs ?? usualWaitMs;
      // A try begun with little time left would likely be paid for and then dropped.
      if (deadline.leftMs() - waitMs < deadline.ms / 3) break;
      await sleep(waitMs);
      sent = await this.#sendOnce(params, deadline);
    }
    return sent;
  }

  async #sendOnce(params: MessageCreateParamsNonStreaming, { signal, ms }: Deadline): Promise<Sent> {
    // The SDK reports every timeout alike, but one in connecting cannot have been billed, so the original is kept.
    let wireError: unknown;
    const fetch: typeof globalThis.fetch = (url, init) =>
      (this.#fetch ?? globalThis.fetch)(url, init).then(bounded, (error) => {
        wireError = error;
        throw error;
      });

    try {
      const messages = new Messages(this.#sdk.withOptions({ fetch }));
      // Without a timeout of its own, the SDK refuses to send a large max_tokens. The signal comes first.
      const response = await messages.create(params, { signal, timeout: 2 * ms }).asResponse();
      return { body: this.#withoutSecrets(await response.text()) };
    } catch (error) {
      if (signal.aborted) return { fault: { kind: 'lost', detail: `no reply came within ${ms / 1000} s` } };
      const fault = faultOf(wireError ?? error);
      return { fault: { ...fault, detail: this.#redact(fault.detail) } };
    }
  }

  /** JSON is cleared string by string, so that an escape cannot hide a secret and a mask cannot break the syntax. */
  #withoutSecrets(body: string): string {
    const cleared = parseJson(body, (_key, value) => (typeof value === 'string' ? this.#redact(value) : value));
    return cleared === undefined ? this.#redact(body) : JSON.stringify(cleared);
  }
}

/** The SDK would read a body of any size, an error's too. */
async function bounded(response: Response): Promise<Response> {
  const text = new TextDecoder().decode(await readBody(response, MAX_REPLY_BYTES));
  return new Response(text || null, response);
}

function keyOf({ ANTHROPIC_API_KEY: key }: Env): string {
  if (!key) {
    throw new InputError(
      'ANTHROPIC_API_KEY is not set. Put it in .env or the environment, or use the free rules analyst (analyst.kind: rules).',
    );
  }
  if (/[^!-~]/.test(key)) {
    throw new InputError('ANTHROPIC_API_KEY holds a space or a character that no key has. Paste it again.');
  }
  return key;
}

/** A key that spans several workspaces must say which one a call is for. */
function workspaceOf({ ANTHROPIC_WORKSPACE_ID: id }: Env): string | undefined {
  if (!id || /^[\w-]+$/.test(id)) return id;
  throw new InputError('ANTHROPIC_WORKSPACE_ID must be the id of a workspace, such as wrkspc_01AbC, and not its name.');
}

/** Gateways often print their address with the /v1 that the SDK adds by itself. */
function baseUrlOf({ ANTHROPIC_BASE_URL: given = `https://${ANTHROPIC_HOST}` }: Env): string {
  const url = URL.canParse(given) ? new URL(given) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError('ANTHROPIC_BASE_URL must be an http:// or https:// URL, with no password or query in it.');
  }
  return url.origin + url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
}
