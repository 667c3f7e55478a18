import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { createVenue } from '../../../sim/venue/index.ts';

export const S = 'BTC/USDT:USDT';
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = Date.UTC(2026, 5, 10, 9, 30, 20);
export const EXCHANGES = ['okx', 'binance'] as const;

const ccxtEntry = pathToFileURL(createRequire(import.meta.url).resolve('ccxt'));
const load = async (name) => (await import(new URL(`../js/src/${name}.js`, ccxtEntry).href)).default;
const classes = { okx: await load('okx'), binance: await load('binanceusdm') };

/** The real ccxt client, with its defaults, sending through `send` instead of to the venue's host. */
export function clientOf(exchange, send, config = {}) {
  const credentials = { apiKey: 'test', secret: 'test', password: 'test' };
  return new classes[exchange]({ ...credentials, enableRateLimit: false, fetchImplementation: send, ...config });
}

export const overLoopback = (base) => (url, init) => fetch(url.replace(/^https:\/\/[^/]+/, base), init);

/** A venue on a virtual clock, and a client that reaches it over loopback or in-process. */
export async function connect(exchange, options = {}, transport = 'loopback') {
  const clock = { ms: START };
  const venue = createVenue({ exchange, now: () => clock.ms, ...options });
  let send = venue.fetch;
  if (transport === 'loopback') {
    const listener = await venue.listen();
    onTestFinished(() => listener.close());
    send = overLoopback(listener.url);
  }
  const client = clientOf(exchange, send);
  client.milliseconds = () => clock.ms;
  await client.loadMarkets();
  return { venue, client, clock, send };
}

/** As `connect`, holding at 60,000 with isolated margin at 10x, and with orders sized in coins. */
export async function connectTrader(exchange, options = {}, transport = 'loopback') {
  const connection = await connect(exchange, options, transport);
  const { venue, client } = connection;
  const okx = exchange === 'okx';
  const mode = okx ? { marginMode: 'isolated' } : {};
  const size = (coins) => Number((coins / client.market(S).contractSize).toFixed(8));
  venue.setPrice(60_000);
  if (!okx) await client.setMarginMode('isolated', S);
  await client.setLeverage(10, S, mode);
  return {
    ...connection,
    size,
    mode,
    order: (side, coins, params = {}) =>
      client.createOrder(S, 'market', side, size(coins), undefined, { ...mode, ...params }),
    stop: (side, coins, stopLossPrice, clientOrderId, params = {}) =>
      client.createOrder(S, 'market', side, coins && size(coins), undefined, {
        ...(okx ? { ...mode, algoClOrdId: clientOrderId } : {}),
        ...(params.closePosition ? {} : { reduceOnly: true }),
        stopLossPrice,
        clientOrderId,
        ...params,
      }),
    openStops: () =>
      client.fetchOpenOrders(S, undefined, undefined, { trigger: true, ...(okx && { ordType: 'conditional,oco' }) }),
    /** Picks the venue's own code, to match in an error message. */
    code: (onOkx, onBinance) => String(okx ? onOkx : onBinance),
  };
}
