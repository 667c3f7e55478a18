import { createHmac } from 'node:crypto';
import type { View, World } from '../engine/world.ts';
import { MINUTE_MS } from '../numbers.ts';
import { Params } from '../wire/params.ts';
import { ApiError, Meter, type Protocol, type Reply, type VenueRequest } from '../wire/protocol.ts';
import { accountRoutes } from './account.ts';
import { algoRoutes } from './algos.ts';
import { errorReply, paramError } from './errors.ts';
import { historyRoutes } from './history.ts';
import { marketRoutes } from './market.ts';
import { orderRoutes } from './orders.ts';
import type { Routes } from './route.ts';
import { binanceRules } from './rules.ts';

const ROUTES: Routes = { ...marketRoutes, ...accountRoutes, ...historyRoutes, ...orderRoutes, ...algoRoutes };
const WEIGHT_A_MINUTE = 2400;
const MAX_RECV_WINDOW_MS = 60_000;
const MAX_AHEAD_MS = 1000;

function weightOf(route: string, params: Readonly<Record<string, unknown>>): number {
  if (/open(Algo)?Orders$/.test(route) && !params.symbol) return 40;
  if (/income|positionSide/.test(route)) return 30;
  if (/forceOrders|commissionRate/.test(route)) return 20;
  if (/klines/i.test(route)) return Number(params.limit) < 500 ? 2 : 5;
  return /account|balance|positionRisk|userTrades|symbolConfig|GET v1\/all/.test(route) ? 5 : 1;
}

function authenticate({ method, query, body, headers }: VenueRequest, params: Params, world: World): void {
  const { settings, timeMs } = world;
  if (!headers['x-mbx-apikey']) throw new ApiError(-2014);
  if (headers['x-mbx-apikey'] !== settings.apiKey) throw new ApiError(-2015);
  const signature = params.text('signature') ?? params.missing('signature');
  const timestamp = params.number('timestamp') ?? params.missing('timestamp');
  const windowMs = params.number('recvWindow') ?? 5000;
  if (windowMs > MAX_RECV_WINDOW_MS) throw params.invalid('recvWindow');
  if (timestamp >= timeMs + MAX_AHEAD_MS) {
    throw new ApiError(-1021, "Timestamp for this request was 1000ms ahead of the server's time.");
  }
  if (timeMs - timestamp > windowMs) throw new ApiError(-1021);
  const signed = [query, body].map((part) => part.replace(/&?signature=\w*/, '')).join('');
  if (signature !== createHmac('sha256', settings.secret).update(signed).digest('hex')) throw new ApiError(-1022);
  if (method !== 'GET' && !settings.canTrade) throw new ApiError(-2015);
}

/** These ids are bare JSON numbers on the wire, and some are too long for `JSON.stringify` to write. */
function toJson(value: unknown): string {
  return JSON.stringify(value).replace(/"(orderId|algoId|tranId)":"(\d+)"/g, '"$1":$2');
}

function dispatch(route: string, request: VenueRequest, view: View): Reply {
  try {
    const handler = ROUTES[route];
    // The demo service has no spot API.
    if (!handler || (route.includes('/sapi/') && view.world.settings.environment === 'demo')) throw new ApiError(-5000);
    const params = new Params(request.params, paramError);
    if (!(route in marketRoutes)) authenticate(request, params, view.world);
    return { status: 200, body: toJson(handler(view, params)) };
  } catch (error) {
    return errorReply(error);
  }
}

export function createBinance(): Protocol {
  const meter = new Meter();
  return {
    rules: binanceRules,
    answer(request, view) {
      const { settings, timeMs } = view.world;
      const route = `${request.method} ${request.path.replace(/^\/fapi\//, '')}`;
      const used = meter.add('weight', weightOf(route, request.params), MINUTE_MS, timeMs);
      const headers = { 'x-mbx-used-weight-1m': String(used) };
      if (!settings.rateLimits || used <= WEIGHT_A_MINUTE) return { ...dispatch(route, request, view), headers };
      const waitSeconds = Math.ceil((MINUTE_MS - (timeMs % MINUTE_MS)) / 1000);
      return { ...errorReply(new ApiError(-1003)), headers: { ...headers, 'retry-after': String(waitSeconds) } };
    },
    limitsEverything: (status) => [403, 418, 429].includes(status),
    failure(status, code) {
      const usualCodes: Record<number, number> = { 408: -1007, 418: -1003, 429: -1003, 500: -1001, 504: -1007 };
      return errorReply(new ApiError(code ?? usualCodes[status] ?? -1000));
    },
  };
}
