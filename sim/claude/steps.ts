// What the simulated API can be told to do with a request.

/** A message with status 200. Whatever is left out is that of an ordinary, valid answer. */
export interface Reply {
  /** These fields replace those of the default answer. */
  answer?: Record<string, unknown>;
  /** The text block, in place of the answer's JSON. */
  text?: string;
  /** Every content block, in place of a thinking block and a text block. */
  content?: unknown[];
  stopReason?: string | null;
  /** Null leaves the usage out. */
  usage?: Record<string, unknown> | null;
}

export interface ErrorStep {
  error: keyof typeof ERRORS;
  message?: string;
  /** In seconds. It is 0 unless told, so that tests do not sit through a client's back-off; null sends none. */
  retryAfter?: number | null;
}

/** What a gateway or captive portal might send. */
export interface RawStep {
  status: number;
  body: string;
  contentType?: string;
}

/** `hang`: never answers. `stall`: sends the headers and then nothing. `cut`: drops the connection. */
export type WireFault = 'hang' | 'stall' | 'cut';

export type Step = Reply | ErrorStep | RawStep | WireFault | 'html';

interface ApiError {
  status: number;
  type: string;
  message: string;
  code?: string;
}

const invalid = { status: 400, type: 'invalid_request_error' };
const limited = { status: 429, type: 'rate_limit_error' };

export const ERRORS = {
  bad_request: { ...invalid, message: 'The request is not valid.' },
  usage_limit: { ...invalid, message: 'You have reached your specified API usage limits.' },
  no_credit: { ...invalid, message: 'Your credit balance is too low to access the API.' },
  wrong_key: { status: 401, type: 'authentication_error', message: 'Invalid API key.' },
  payment_required: { status: 402, type: 'billing_error', message: 'Payment is required.' },
  forbidden: { status: 403, type: 'permission_error', message: 'This key may not use the resource.' },
  not_found: { status: 404, type: 'not_found_error', message: 'No such model or path.' },
  request_timeout: { status: 408, type: 'timeout_error', message: 'The request took too long to arrive.' },
  conflict: { status: 409, type: 'api_error', message: 'The request met a lock.' },
  too_large: { status: 413, type: 'request_too_large', message: 'The request is too large.' },
  rate_limit: { ...limited, message: 'Too many requests.' },
  tier_spend_limit: { ...limited, message: 'Monthly spend limit reached.', code: 'enforced_spend_limit_reached' },
  contract_spend_limit: { ...limited, message: 'Contract limit reached.', code: 'contract_spend_limit_reached' },
  server_error: { status: 500, type: 'api_error', message: 'Internal server error.' },
  gateway_timeout: { status: 504, type: 'timeout_error', message: 'The request timed out.' },
  overloaded: { status: 529, type: 'overloaded_error', message: 'Overloaded.' },
} satisfies Record<string, ApiError>;

export function errorResponse({ error, message, retryAfter = 0 }: ErrorStep): Response {
  const { status, type, code, message: usual }: ApiError = ERRORS[error];
  const body = { type: 'error', error: { type, message: message ?? usual, details: code && { error_code: code } } };
  const headers = retryAfter === null || code ? undefined : { 'retry-after': String(retryAfter) };
  return Response.json({ ...body, request_id: 'req_simulated' }, { status, headers });
}
