// Sends a request to any provider within a deadline, retries where that is safe, and removes secrets from the response.
import { setTimeout as sleep } from 'node:timers/promises';
import { readBody } from '../../lib/http.ts';
import { backoffMs } from '../../lib/retry.ts';
import type { Redact } from '../../lib/secrets.ts';
import { parseJson } from './answer.ts';
import { httpFault, type ModelFault, networkFault } from './faults.ts';
import type { ModelRequest, Provider, SendOptions } from './provider.ts';

const MAX_REPLY_BYTES = 512 * 1024;
const MAX_RETRIES = 2;
const FIRST_RETRY_MS = 500;

/** The time limit of a whole call, which covers waiting for budget, every try and the pauses between tries. */
export class Deadline {
  readonly signal: AbortSignal;
  readonly ms: number;
  readonly #endsAt: number;

  constructor(ms: number) {
    this.ms = ms;
    this.signal = AbortSignal.timeout(ms);
    this.#endsAt = performance.now() + ms;
  }

  leftMs(): number {
    return this.#endsAt - performance.now();
  }
}

/** The means of reaching one provider. */
export interface Transport {
  provider: Provider;
  redact: Redact;
  fetch?: typeof globalThis.fetch;
}

interface Attempt extends Pick<SendOptions, 'maxTokens' | 'cacheTtl'> {
  request: ModelRequest;
  deadline: Deadline;
}

type BodyOrFault = { body: string; fault?: undefined } | { fault: ModelFault };

/**
 * Retries only failures that cannot have been billed, which an SDK's own retries do not ensure. During a known outage
 * it retries only if the provider names a time, so that a replay does not pause on every candle.
 */
export async function sendWithRetries(transport: Transport, attempt: Attempt, inOutage: boolean): Promise<BodyOrFault> {
  const { deadline } = attempt;
  for (let retries = 0; ; retries++) {
    const result = await sendOnce(transport, attempt);
    const { fault } = result;
    if (fault?.kind !== 'transient' || retries === MAX_RETRIES) return result;
    if (inOutage && fault.waitMs === undefined) return result;
    const waitMs = fault.waitMs ?? backoffMs(retries, FIRST_RETRY_MS);
    // A try that starts with little time left would probably be billed and then abandoned.
    if (deadline.leftMs() - waitMs < deadline.ms / 3) return result;
    await sleep(waitMs);
  }
}

async function sendOnce(
  transport: Transport,
  { request, maxTokens, cacheTtl, deadline }: Attempt,
): Promise<BodyOrFault> {
  const { provider, redact } = transport;
  const { signal, ms: timeoutMs } = deadline;
  // An SDK reports every timeout alike. The original error shows whether it was in connecting, which is never billed.
  let fetchError: unknown;
  // A redirect is not followed, since it could carry the key and the prompt to another host.
  const fetch: typeof globalThis.fetch = (url, init) =>
    (transport.fetch ?? globalThis.fetch)(url, { ...init, redirect: 'manual' }).then(limitSize, (error) => {
      fetchError = error;
      throw error;
    });

  try {
    const response = await provider.send(request, { maxTokens, cacheTtl, signal, timeoutMs, fetch });
    return { body: redactBody(await response.text(), redact) };
  } catch (error) {
    if (signal.aborted) return { fault: { kind: 'lost', detail: `no reply came within ${timeoutMs / 1000} s` } };
    const httpError = provider.parseError(fetchError ?? error);
    const fault = httpError ? httpFault(httpError) : networkFault(fetchError ?? error);
    return { fault: { ...fault, detail: redact(fault.detail) } };
  }
}

/** An SDK would read a body of any size, including that of an error. */
async function limitSize(response: Response): Promise<Response> {
  const text = new TextDecoder().decode(await readBody(response, MAX_REPLY_BYTES));
  return new Response(text || null, response);
}

/** JSON is redacted string by string, so that an escape cannot hide a secret and a mask cannot break the syntax. */
function redactBody(body: string, redact: Redact): string {
  const redacted = parseJson(body, (_key, value) => (typeof value === 'string' ? redact(value) : value));
  return redacted === undefined ? redact(body) : JSON.stringify(redacted);
}
