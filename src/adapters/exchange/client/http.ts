import { VenueError } from '../../../domain/broker.ts';
import { Failure } from '../../../lib/errors.ts';
import { readBody } from '../../../lib/http.ts';

/** Binance's list of markets, the largest reply, is about 1 MiB. */
const MAX_REPLY_BYTES = 16 * 1024 * 1024;

export interface HttpReply {
  status: number;
  headers: Headers;
  text: string;
}

/** Sends one request and reads its whole body within the timeout. After any failure, the outcome is unknown. */
export async function roundTrip(
  send: typeof fetch,
  url: URL,
  init: RequestInit,
  timeoutMs: number,
): Promise<HttpReply> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    // Following a redirect would hand the key to another host.
    const response = await send(url.href, { ...init, redirect: 'manual', signal: deadline.signal });
    const text = new TextDecoder().decode(await readBody(response, MAX_REPLY_BYTES));
    return { status: response.status, headers: response.headers, text };
  } catch (error) {
    throw new VenueError('unknown', `no answer from ${url.host} (${causeOf(error)})`);
  } finally {
    clearTimeout(timer);
  }
}

/** Describes a network error without its message, which can quote the signed URL or a header. */
function causeOf(error: unknown): string {
  if (error instanceof Failure) return 'the reply is larger than the limit of 16 MiB';
  const { name, cause } = Object(error) as { name?: string; cause?: { code?: unknown } };
  if (name === 'AbortError' || name === 'TimeoutError') return 'timed out';
  return typeof cause?.code === 'string' ? cause.code : 'the connection failed';
}
