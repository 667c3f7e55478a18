import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { SECOND_MS } from '../../lib/time.ts';
import type { ClientClass } from './client.ts';
import { clocksOf, type MachineClock } from './clocks.ts';
import type { HoldStore } from './holds.ts';
import { Link } from './link.ts';
import type { Venue } from './venue.ts';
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

const classes = new Map<string, Promise<{ default: ClientClass }>>();

/** ccxt's entry point loads every exchange, about 75 MiB, and it exports no other path. Its version is pinned for this. */
async function clientClass(name: string): Promise<ClientClass> {
  const loading = classes.get(name) ?? import(new URL(`./src/${name}.js`, import.meta.resolve('ccxt')).href);
  classes.set(name, loading);
  return (await loading).default;
}

/** Makes no request. In paper mode the client is given no key, so it cannot sign an order. */
export async function connect(parts: ExchangeParts): Promise<Link> {
  const { config, env, clock, holdStore, timeoutMs = 10 * SECOND_MS } = parts;
  const venue = VENUES[config.exchange.id];
  const baseUrl = config.exchange.base_url === undefined ? undefined : new URL(config.exchange.base_url);
  const keys = { apiKey: env.EXCHANGE_API_KEY, secret: env.EXCHANGE_SECRET, password: env.EXCHANGE_PASSPHRASE };

  const link = new Link(venue, await clientClass(venue.ccxtClass), config.mode === 'paper' ? {} : keys, {
    clock: clocksOf(clock),
    holdStore,
    baseUrl,
    timeoutMs,
    fetch: parts.fetch ?? ((...call) => fetch(...call)),
  });
  venue.configure(link.client, { demo: config.mode === 'testnet', baseUrl });
  return link;
}
