import { OrderRefused, type RefusalReason } from '../engine/records.ts';
import { ApiError, type Reply } from '../wire/protocol.ts';

/** Keyed by the code without its minus sign. */
const MESSAGES: Record<number, string> = {
  1000: 'Unknown error, please check your request or try again later.',
  1001: 'Internal error; unable to process your request. Please try again.',
  1003: 'Too many requests; please use the websocket for live updates to avoid polling the API.',
  1006: 'An unexpected response was received from the message bus. Execution status unknown.',
  1007: 'Timeout waiting for response from backend server. Send status unknown; execution status unknown.',
  1008: 'Request throttled by system-level protection. Reduce-only/close-position orders are exempt.',
  1015: 'Too many new orders.',
  1021: 'Timestamp for this request is outside of the recvWindow.',
  1022: 'Signature for this request is not valid.',
  1106: "Parameter 'reduceonly' sent when not required.",
  1111: 'Precision is over the maximum defined for this asset.',
  1116: 'Invalid orderType.',
  1121: 'Invalid symbol.',
  1128: 'Combination of optional parameters invalid.',
  2011: 'Unknown order sent.',
  2013: 'Order does not exist.',
  2014: 'API-key format invalid.',
  2015: 'Invalid API-key, IP, or permissions for action.',
  2019: 'Margin is insufficient.',
  2021: 'Order would immediately trigger.',
  2022: 'ReduceOnly Order is rejected.',
  2027: 'Exceeded the maximum allowable position at current leverage.',
  4003: 'Quantity less than or equal to zero.',
  4005: 'Quantity greater than max quantity.',
  4014: 'Price not increased by tick size.',
  4015: 'Client order id is not valid.',
  4028: 'Leverage is not valid',
  4045: 'Reach max stop order limit.',
  4046: 'No need to change margin type.',
  4047: 'Margin type cannot be changed if there exists open orders.',
  4048: 'Margin type cannot be changed if there exists position.',
  4059: 'No need to change position side.',
  4061: "Order's position side does not match user's setting.",
  4067: 'Position side cannot be changed if there exists open orders.',
  4068: 'Position side cannot be changed if there exists position.',
  4116: 'ClientOrderId is duplicated.',
  4120: 'Order type not supported for this endpoint. Please use the Algo Order API endpoints instead.',
  4130: 'An open stop or take profit order with GTE and closePosition in the direction is existing.',
  4140: 'Invalid symbol status for opening position.',
  4161: 'Leverage reduction is not supported in Isolated Margin Mode with open positions.',
  4164: "Order's notional must be no smaller than the minimum (unless you choose reduce only).",
  4165: 'Maximum time interval is 7 days.',
  4168: 'Unable to adjust to isolated-margin mode under the Multi-Assets mode.',
  4411: 'Please sign TradFi-Perps agreement contract fapi.',
  4509: 'Time in Force (TIF) GTE can only be used with open positions.',
  5000: 'Path or method is invalid.',
};

const REFUSAL_CODES: Record<RefusalReason, number> = {
  'market-closed': -4140,
  'position-mode': -4061,
  'size-not-positive': -4003,
  'size-step': -1111,
  'size-too-large': -4005,
  'value-too-small': -4164,
  'price-step': -4014,
  'duplicate-id': -4116,
  'duplicate-stop-id': -4116,
  margin: -2019,
  'position-limit': -2027,
  'nothing-to-reduce': -2022,
  'reduces-too-much': -2022,
  'no-position': -4509,
  'second-whole-stop': -4130,
  'too-many-stops': -4045,
  'would-trigger': -2021,
};

const STATUSES: Record<number, number> = {
  1000: 503,
  1001: 500,
  1003: 429,
  1007: 408,
  1008: 503,
  1015: 429,
  2014: 401,
  2015: 401,
  5000: 404,
};

export function paramError(name: string, problem: 'missing' | 'invalid'): ApiError {
  if (problem === 'invalid') return new ApiError(-1130, `Data sent for parameter '${name}' is not valid.`);
  return new ApiError(-1102, `Mandatory parameter '${name}' was not sent, was empty/null, or malformed.`);
}

/** Anything but a venue error is a bug in the simulator, and is thrown on. */
export function errorReply(thrown: unknown): Reply {
  const error = thrown instanceof OrderRefused ? new ApiError(REFUSAL_CODES[thrown.reason]) : thrown;
  if (!(error instanceof ApiError)) throw error;
  const msg = error.message || (MESSAGES[-error.code] ?? 'Request failed.');
  return { status: STATUSES[-error.code] ?? 400, body: JSON.stringify({ code: error.code, msg }) };
}
