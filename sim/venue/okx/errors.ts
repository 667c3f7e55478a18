import { OrderRefused, type RefusalReason } from '../engine/records.ts';
import { ApiError } from '../wire/protocol.ts';

const MESSAGES: Record<number, string> = {
  50001: 'Service temporarily unavailable. Please try again later.',
  50002: 'JSON syntax error',
  50004: 'API endpoint request timeout (does not mean that the request was successful or failed).',
  50011: 'Too Many Requests',
  50013: 'Systems are busy. Please try again later.',
  50026: 'System error. Try again later.',
  50036: "The expTime can't be earlier than the current system time.",
  50072: 'Isolated margin is not available for this order in the current account mode.',
  50101: 'APIKey does not match current environment.',
  50102: 'Timestamp request expired',
  50103: 'Request header OK-ACCESS-KEY can not be empty.',
  50105: 'Request header OK-ACCESS-PASSPHRASE incorrect.',
  50111: 'Invalid OK-ACCESS-KEY',
  50112: 'Invalid OK-ACCESS-TIMESTAMP',
  50113: 'Invalid Sign',
  50120: "This API key doesn't have permission to use this function",
  51001: "Instrument ID doesn't exist.",
  51004: 'Order failed. The position would exceed the limit for the current leverage.',
  51008: 'Order failed. Insufficient USDT margin in account',
  51010: "You can't complete this request under your current account mode.",
  51016: 'Duplicated clOrdId',
  51020: 'Your order should meet or exceed the minimum order amount.',
  51022: 'Contract is not available for trading.',
  51023: "Position doesn't exist.",
  51065: 'algoClOrdId already exists.',
  51088: 'You can only place 1 TP/SL order to close an entire position',
  51112: 'Close order size exceeds your available size.',
  51121: 'Order quantity must be a multiple of the lot size.',
  51155: "You can't trade this pair or borrow this crypto due to local compliance restrictions.",
  51169: "Order failed because you don't have any positions in this direction for this contract to reduce or close.",
  51202: 'Market order amount exceeds the maximum amount.',
  51205: 'Reduce Only is not available.',
  51261: 'Maximum number of pending stop orders reached for this instrument.',
  51277: 'TP trigger price cannot be higher than the last price',
  51278: 'SL trigger price cannot be lower than the last price',
  51279: 'TP trigger price cannot be lower than the last price',
  51280: 'SL trigger price cannot be higher than the last price',
  51300: 'TP trigger price cannot be higher than the mark price',
  51302: 'SL trigger price cannot be lower than the mark price',
  51303: 'TP trigger price cannot be lower than the mark price',
  51304: 'SL trigger price cannot be higher than the mark price',
  51400: 'Order cancellation failed as the order has been filled, canceled or does not exist.',
  51416: 'Order has been triggered and cannot be canceled.',
  51503: 'Order modification failed as the order has been filled, canceled or does not exist.',
  51527: 'Order modification failed. The TP/SL order does not exist.',
  51528: 'The trigger price type cannot be modified.',
  51603: 'Order does not exist',
  54092: 'Accept the TradFi disclaimer before trading this instrument.',
  59000: 'Settings failed. Close any open positions or orders before modifying settings.',
  59102: 'Leverage exceeds the maximum limit. Please lower the leverage.',
};

export const REFUSAL_CODES: Record<RefusalReason, number> = {
  'market-closed': 51022,
  'position-mode': 51000,
  'size-not-positive': 51020,
  'size-step': 51121,
  'size-too-large': 51202,
  'value-too-small': 51020,
  'price-step': 51000,
  'duplicate-id': 51016,
  'duplicate-stop-id': 51065,
  margin: 51008,
  'position-limit': 51004,
  'nothing-to-reduce': 51169,
  'reduces-too-much': 51112,
  'no-position': 51023,
  'second-whole-stop': 51088,
  'too-many-stops': 51261,
  'would-trigger': 51000,
};

const WOULD_TRIGGER_CODES = {
  loss: { last: { buy: 51278, sell: 51280 }, mark: { buy: 51302, sell: 51304 } },
  profit: { last: { buy: 51277, sell: 51279 }, mark: { buy: 51300, sell: 51303 } },
};

export function paramError(name: string, problem: 'missing' | 'invalid'): ApiError {
  if (problem === 'missing') return new ApiError(50014, `Parameter ${name} can not be empty.`);
  return new ApiError(51000, `Parameter ${name} error`);
}

function translate({ reason, stop }: OrderRefused): ApiError {
  if (stop && stop.kind !== 'entry') return new ApiError(WOULD_TRIGGER_CODES[stop.kind][stop.watches][stop.side]);
  const code = REFUSAL_CODES[reason];
  return code === 51000 ? paramError(reason === 'position-mode' ? 'posSide' : 'px', 'invalid') : new ApiError(code);
}

/** Anything but a venue error is a bug in the simulator, and is thrown on. */
export function describe(thrown: unknown): { code: string; msg: string } {
  const error = thrown instanceof OrderRefused ? translate(thrown) : thrown;
  if (!(error instanceof ApiError)) throw error;
  return { code: String(error.code), msg: error.message || (MESSAGES[error.code] ?? 'Operation failed.') };
}

/** OKX sends most errors with HTTP status 200. */
export function statusOf(code: number): number {
  if (code >= 50100 && code <= 50120) return 401;
  if (code === 50011 || code === 50013) return 429;
  const statuses: Record<number, number> = { 50001: 503, 50002: 400, 50004: 400, 50014: 400, 51000: 400 };
  return statuses[code] ?? 200;
}
