// HTTP requests to notification services.
import { messageOf } from '../../../lib/errors.ts';
import { readBody } from '../../../lib/http.ts';
import { retryAfterMs } from '../../../lib/retry.ts';
import { basicCredentials } from '../../../lib/secrets.ts';
import { SECOND_MS } from '../../../lib/time.ts';
import { SendError, type SendErrorKind } from './channel.ts';

export type Fetch = typeof globalThis.fetch;

export interface HttpRequest {
  url: URL;
  /** Sent as JSON unless `headers` says otherwise. Without one, the request is a GET. */
  body?: string;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

const TIMEOUT_MS = 10 * SECOND_MS;
/** Room for Telegram's fullest page of updates. */
const MAX_REPLY_BYTES = 8 * 1024 * 1024;

/** Resolves to any reply, and throws `SendError` without one. A redirect would turn a POST into a GET, so none is followed. */
export async function request(fetch: Fetch, wanted: HttpRequest, stopped?: AbortSignal): Promise<Reply> {
  const { body, timeoutMs = TIMEOUT_MS } = wanted;
  const { url, login } = splitLogin(wanted.url);
  const headers = { ...(body !== undefined && { 'content-type': 'application/json' }), ...login, ...wanted.headers };

  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = stopped ? AbortSignal.any([stopped, timeout]) : timeout;
  try {
    const method = body === undefined ? 'GET' : 'POST';
    const response = await fetch(url.href, { method, headers, body, redirect: 'manual', signal });
    // A body that stalls or has no end counts as empty: the status may already say that the message was accepted.
    const bytes = await readBody(response, MAX_REPLY_BYTES).catch(() => undefined);
    return { status: response.status, headers: response.headers, text: new TextDecoder().decode(bytes) };
  } catch (error) {
    if (timeout.aborted) throw new SendError('retry', `no answer in ${timeoutMs / SECOND_MS} s`);
    const cause = (error as { cause?: { code?: unknown } }).cause;
    throw new SendError('retry', typeof cause?.code === 'string' ? cause.code : messageOf(cause ?? error));
  }
}

/** `fetch` refuses a URL that holds a user and password, so they move to a header. */
function splitLogin(given: URL): { url: URL; login?: { authorization: string } } {
  if (!given.username && !given.password) return { url: given };
  const url = Object.assign(new URL(given), { username: '', password: '' });
  return { url, login: { authorization: `Basic ${basicCredentials(given)}` } };
}

export const succeeded = ({ status }: Reply): boolean => status >= 200 && status < 300;

/** Returns the body's top-level fields, or none if it is not a JSON object. */
export function fieldsOf({ text }: Reply): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

/** The error for a reply whose status is not a success. `retryAfter` is the service's own figure, in seconds. */
export function errorOf(reply: Reply, description: string, retryAfter?: unknown): SendError {
  const { status, headers } = reply;
  const waitMs = retryAfterMs(retryAfter ?? headers.get('retry-after'), Date.parse(headers.get('date') ?? ''));
  // A gateway's error page says nothing that its status does not.
  const detail = /^\s*</.test(description) ? '' : description;
  return new SendError(kindOf(status), `HTTP ${status} ${detail}`.trim(), { status, retryAfterMs: waitMs });
}

function kindOf(status: number): SendErrorKind {
  if (status >= 500 || [408, 409, 425, 429].includes(status)) return 'retry';
  return [400, 413, 422].includes(status) ? 'refused' : 'config';
}
