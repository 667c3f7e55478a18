// Builds the client for the configured venue. Every supported venue is listed here.
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { SECOND_MS } from '../../lib/time.ts';
import type { CcxtClass } from './client/ccxt.ts';
import { ExchangeClient } from './client/client.ts';
import { clocksOf, type MachineClock } from './client/clocks.ts';
import type { HoldStore } from './client/holds.ts';
import type { Venue } from './client/venue.ts';
import { binance } from './venues/binance/index.ts';
import { okx } from './venues/okx/index.ts';

const VENUES: Record<Config['exchange']['id'], Venue> = { okx, binance };

export interface ExchangeParts {
  config: Config;
  env: Env;
  clock: MachineClock;
  /** Where a ban or a `Retry-After` is kept, so that it outlasts a restart. */
  holdStore?: HoldStore;
  fetch?: typeof fetch;
  timeoutMs?: number;
}

/**
 * Loads one exchange's class by its file path. ccxt's entry point would load them all, about 75 MiB. The path is not a
 * public export, so ccxt's version is pinned.
 */
async function loadCcxtClass(name: string): Promise<CcxtClass> {
  return (await import(new URL(`./src/${name}.js`, import.meta.resolve('ccxt')).href)).default;
}

/** Creates the client without sending a request. In paper mode it gets no key, so it cannot sign an order. */
export async function connect(parts: ExchangeParts): Promise<ExchangeClient> {
  const { config, env, clock, holdStore, timeoutMs = 10 * SECOND_MS } = parts;
  const venue = VENUES[config.exchange.id];
  const baseUrl = config.exchange.base_url === undefined ? undefined : new URL(config.exchange.base_url);
  const keys = { apiKey: env.EXCHANGE_API_KEY, secret: env.EXCHANGE_SECRET, password: env.EXCHANGE_PASSPHRASE };

  const client = new ExchangeClient(venue, await loadCcxtClass(venue.ccxtClass), config.mode === 'paper' ? {} : keys, {
    clock: clocksOf(clock),
    holdStore,
    baseUrl,
    timeoutMs,
    fetch: parts.fetch ?? ((...call) => fetch(...call)),
  });
  venue.configure(client.ccxt, { demo: config.mode === 'testnet', baseUrl });
  return client;
}
