// Each way a request can fail, classed by what the caller should do next.
import { APIError } from '@anthropic-ai/sdk/core/error';
import { messageOf } from '../../lib/errors.ts';
import { HOUR_MS, SECOND_MS } from '../../lib/time.ts';

export interface Fault {
  /**
   * `passing`: not billed, and worth another try soon. `rejected`: not billed, and the same request would fail again.
   * `lasting`: not billed, and every request will fail until a person acts. `lost`: the model may have done the work
   * and billed it, so it is not sent again.
   */
  kind: 'passing' | 'rejected' | 'lasting' | 'lost';
  detail: string;
  /** How long the provider asked us to wait, or how long we choose to. */
  waitMs?: number;
}

const LASTING_WAIT_MS = 3 * HOUR_MS;

/** A `retry-after` may name any span; we look again after this one at the latest. */
const LONGEST_WAIT_MS = HOUR_MS;

/** A gateway gave up waiting, while the model behind it may have gone on. */
const GATEWAY_TIMEOUTS = new Set([504, 524]);

/** Failures of a connection that was never made. */
const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|^UNABLE_TO/;

const ADVICE = new Map([
  [401, 'the key was refused: check ANTHROPIC_API_KEY'],
  [403, 'the key may not use this model, or not from here'],
  [404, 'no such model or address: check analyst.model and ANTHROPIC_BASE_URL'],
]);

export function faultOf(error: unknown): Fault {
  return error instanceof APIError && error.status !== undefined ? httpFault(error, error.status) : networkFault(error);
}

function httpFault(error: APIError, status: number): Fault {
  const said = typeof error.apiMessage === 'string' ? `HTTP ${status}: ${error.apiMessage}` : `HTTP ${status}`;
  const advice = adviceFor(error, status);
  if (advice) return { kind: 'lasting', detail: `${advice} (${said})`, waitMs: LASTING_WAIT_MS };
  if (GATEWAY_TIMEOUTS.has(status)) return { kind: 'lost', detail: `the provider timed out (${said})` };

  if (status >= 500 || [408, 409, 429].includes(status)) {
    return { kind: 'passing', detail: `the provider is busy or failing (${said})`, waitMs: askedWaitMs(error.headers) };
  }
  return { kind: 'rejected', detail: `the provider rejected the request (${said})` };
}

/** What a person must do, if no request will succeed until they do. */
function adviceFor(error: APIError, status: number): string | undefined {
  if (outOfCredit(error)) return "the provider's spend limit or credit is used up";
  if (status < 500 && /anthropic-workspace-id/i.test(error.message))
    return 'the key needs the id of a workspace: check ANTHROPIC_WORKSPACE_ID';
  return ADVICE.get(status);
}

/** A limit that the customer set, and an empty balance, come as a plain 400 that only its words give away. */
function outOfCredit({ status, errorCode, message }: APIError): boolean {
  if (status === 402 || errorCode?.endsWith('spend_limit_reached')) return true;
  return status === 400 && /API usage limits|credit balance/i.test(message);
}

function askedWaitMs(headers: Headers | undefined): number | undefined {
  const waitMs = Number.parseFloat(headers?.get('retry-after') ?? '') * SECOND_MS;
  return waitMs >= 0 ? Math.min(waitMs, LONGEST_WAIT_MS) : undefined;
}

function networkFault(error: unknown): Fault {
  let root = error;
  for (let depth = 0; depth < 5 && root instanceof Error && root.cause; depth++) root = root.cause;
  const { code = '', syscall } = (root ?? {}) as NodeJS.ErrnoException;
  const cause = messageOf(root) || code;
  return syscall === 'connect' || NEVER_CONNECTED.test(code)
    ? { kind: 'passing', detail: `the provider cannot be reached (${cause})` }
    : { kind: 'lost', detail: `the reply was lost (${cause})` };
}
