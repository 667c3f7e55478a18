// The ways in which a request to a model can fail, classed by what the caller should do next.
import { messageOf } from '../../lib/errors.ts';
import { retryAfterMs } from '../../lib/retry.ts';
import { HOUR_MS } from '../../lib/time.ts';
import type { ProviderError } from './provider.ts';

export interface ModelFault {
  /**
   * - `transient`: the request was not billed, and another try may succeed.
   * - `rejected`: it was not billed, and the same request would fail again.
   * - `account`: it was not billed, and every request will fail until the owner acts.
   * - `lost`: the model may have done the work and billed it, so the request is not sent again.
   */
  kind: 'transient' | 'rejected' | 'account' | 'lost';
  detail: string;
  /** How long to wait before the next request. */
  waitMs?: number;
}

const ACCOUNT_WAIT_MS = 3 * HOUR_MS;
const MAX_RETRY_AFTER_MS = HOUR_MS;

/** These statuses mean that a gateway stopped waiting, while the model behind it may have carried on. */
const GATEWAY_TIMEOUTS = new Set([504, 524]);

/** The error codes of a connection that was never made. */
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO/;

export function httpFault({ status, message, headers, advice }: ProviderError): ModelFault {
  const cause = message === undefined ? `HTTP ${status}` : `HTTP ${status}: ${message}`;
  if (advice) return { kind: 'account', detail: `${advice} (${cause})`, waitMs: ACCOUNT_WAIT_MS };
  if (status < 400) {
    return { kind: 'rejected', detail: `the address redirects elsewhere, so set the final one (HTTP ${status})` };
  }
  if (GATEWAY_TIMEOUTS.has(status)) return { kind: 'lost', detail: `the provider timed out (${cause})` };
  if (status < 500 && ![408, 409, 429].includes(status)) {
    return { kind: 'rejected', detail: `the provider rejected the request (${cause})` };
  }
  const askedMs = retryAfterMs(headers?.get('retry-after'));
  const waitMs = askedMs && Math.min(askedMs, MAX_RETRY_AFTER_MS);
  return { kind: 'transient', detail: `the provider is busy or failing (${cause})`, waitMs };
}

export function networkFault(error: unknown): ModelFault {
  let root = error;
  for (let depth = 0; depth < 5 && root instanceof Error && root.cause; depth++) root = root.cause;
  const { code = '', syscall } = (root ?? {}) as NodeJS.ErrnoException;
  const cause = messageOf(root) || code;
  return syscall === 'connect' || NEVER_CONNECTED.test(code)
    ? { kind: 'transient', detail: `the provider cannot be reached (${cause})` }
    : { kind: 'lost', detail: `the reply was lost (${cause})` };
}
