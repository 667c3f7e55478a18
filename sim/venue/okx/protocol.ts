import { createHmac } from 'node:crypto';
import type { View, World } from '../engine/world.ts';
import { Params } from '../wire/params.ts';
import { ApiError, Meter, type Protocol, type Reply, type VenueRequest } from '../wire/protocol.ts';
import { accountRoutes } from './account.ts';
import { algoRoutes, algoWrites } from './algos.ts';
import { describe, paramError, statusOf } from './errors.ts';
import { historyRoutes } from './history.ts';
import { marketRoutes } from './market.ts';
import { orderRoutes, orderWrites } from './orders.ts';
import type { OrderRoutes, Routes } from './route.ts';
import { okxRules } from './rules.ts';

const ROUTES: Routes = { ...marketRoutes, ...accountRoutes, ...historyRoutes, ...orderRoutes, ...algoRoutes };
const WRITES: OrderRoutes = { ...orderWrites, ...algoWrites };
const TIMESTAMP_WINDOW_MS = 30_000;
const MAX_BATCH = 20;
const HONOURS_EXP_TIME = /^POST trade\/(order|batch-orders|amend-order)$/;
const TAKES_ARRAY = /batch-orders|cancel-algos/;

/** Requests allowed to one endpoint in two seconds. */
function allowanceOf(route: string): number {
  if (/bills|account\/config|trade-fee|position-mode/.test(route)) return 5;
  if (/balance|positions|fills-history|public\/time/.test(route)) return 10;
  if (/trade\/(order|batch-orders|cancel-order|orders-pending|fills)$/.test(route)) return 60;
  return route.endsWith('market/candles') ? 40 : 20;
}

function authenticate({ method, path, query, body, headers }: VenueRequest, { settings, timeMs }: World): void {
  const timestamp = headers['ok-access-timestamp'] ?? '';
  if (!headers['ok-access-key']) throw new ApiError(50103);
  if (headers['ok-access-key'] !== settings.apiKey) throw new ApiError(50111);
  if (settings.environment === (headers['x-simulated-trading'] === '1' ? 'live' : 'demo')) throw new ApiError(50101);
  if (headers['ok-access-passphrase'] !== settings.passphrase) throw new ApiError(50105);
  if (Number.isNaN(Date.parse(timestamp))) throw new ApiError(50112);
  if (Math.abs(Date.parse(timestamp) - timeMs) > TIMESTAMP_WINDOW_MS) throw new ApiError(50102);
  const signed = `${timestamp}${method}${path}${query && `?${query}`}${body}`;
  const signature = createHmac('sha256', settings.secret).update(signed).digest('base64');
  if (headers['ok-access-sign'] !== signature) throw new ApiError(50113);
  if (method === 'POST' && !settings.canTrade) throw new ApiError(50120);
}

function parseBody(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    throw new ApiError(50002);
  }
}

function envelope(code: string, msg: string, data: unknown[]): Reply {
  return { status: statusOf(Number(code)), body: JSON.stringify({ code, msg, data }) };
}

function errorReply(error: unknown): Reply {
  const { code, msg } = describe(error);
  return envelope(code, msg, []);
}

/** Each item succeeds or fails by itself, under HTTP 200. */
function writeEach(route: string, write: OrderRoutes[string], request: VenueRequest, world: World): Reply {
  const body = parseBody(request.body);
  const items = [body].flat();
  if (Array.isArray(body) !== TAKES_ARRAY.test(route)) throw new ApiError(50002);
  if (items.length === 0 || items.length > MAX_BATCH) throw paramError('batch size', 'invalid');
  if (HONOURS_EXP_TIME.test(route) && Number(request.headers.exptime) < world.timeMs) throw new ApiError(50036);

  const data = items.map((item) => {
    const params = new Params(item, paramError);
    try {
      return { ...write(world, params), sCode: '0', sMsg: '' };
    } catch (error) {
      const { code, msg } = describe(error);
      const ids = route.includes('algo') ? ['algoId', 'algoClOrdId'] : ['ordId', 'clOrdId'];
      return { ...Object.fromEntries(ids.map((name) => [name, params.text(name) ?? ''])), sCode: code, sMsg: msg };
    }
  });
  const failed = data.filter(({ sCode }) => sCode !== '0').length;
  if (failed === data.length) return envelope('1', 'All operations failed', data);
  return failed === 0 ? envelope('0', '', data) : envelope('2', 'Bulk operation partially successful', data);
}

export function createOkx(): Protocol {
  const meter = new Meter();

  function dispatch(request: VenueRequest, view: View): Reply {
    const { world } = view;
    const route = `${request.method} ${request.path.replace(/^\/api\/v5\//, '')}`;
    const [handler, write] = [ROUTES[route], WRITES[route]];
    if (!handler && !write) return { status: 404, body: '{"code":404,"data":{},"msg":"Not Found"}' };
    if (world.settings.rateLimits && meter.add(route, 1, 2000, world.timeMs) > allowanceOf(route)) {
      throw new ApiError(50011);
    }
    if (!(route in marketRoutes)) authenticate(request, world);
    if (write) return writeEach(route, write, request, world);
    const values = request.method === 'GET' ? request.params : parseBody(request.body);
    return envelope('0', '', handler?.(view, new Params(values, paramError)) ?? []);
  }

  return {
    rules: okxRules,
    answer(request, view) {
      try {
        return dispatch(request, view);
      } catch (error) {
        return errorReply(error);
      }
    },
    limitsEverything: () => false,
    failure(status, code) {
      const usualCodes: Record<number, number> = { 418: 50011, 429: 50011, 503: 50001, 504: 50004 };
      return errorReply(new ApiError(code ?? usualCodes[status] ?? 50026));
    },
  };
}
