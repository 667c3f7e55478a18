import { onTestFinished } from 'vitest';
import { createVenue } from '../../sim/venue/index.ts';
import { createExchange } from '../../src/adapters/exchange/index.ts';
import { parseConfig } from '../../src/config/load.ts';

export const VENUE_IDS = ['okx', 'binance'] as const;

export const TEST_KEYS = {
  EXCHANGE_API_KEY: 'test',
  EXCHANGE_SECRET: 'test',
  EXCHANGE_PASSPHRASE: 'test',
  LOOPTRADER_LIVE: 'yes',
};

/** A clock that moves only when told. */
export function manualClock(time = Date.UTC(2025, 5, 2, 10, 30, 20)) {
  return {
    now: () => time,
    advance(ms) {
      time += ms;
    },
  };
}

/**
 * The real adapter, in live mode, on a simulated venue whose price is held still. `venue` takes the venue's options,
 * `config` raw configuration, and `wrap` a function around the in-process fetch. With `loopback` it uses a socket.
 * `parts` makes a second adapter on the same venue, as a restart would.
 */
export async function simulatedExchange(id, options = {}) {
  const { clock = manualClock(), price = 50_000, loopback = false, wrap = (fetch) => fetch, timeoutMs } = options;
  const venue = createVenue({ exchange: id, now: clock.now, price, ...options.venue });
  venue.setPrice(price);

  const listener = loopback ? await venue.listen() : undefined;
  if (listener) onTestFinished(() => listener.close());
  const config = parseConfig({
    mode: 'live',
    ...options.config,
    exchange: { id, base_url: listener?.url, ...options.config?.exchange },
    limits: { capital: 10_000, ...options.config?.limits },
  });
  const env = { ...TEST_KEYS, ...options.env };
  const parts = { config, env, clock, timeoutMs, fetch: listener ? undefined : wrap(venue.fetch) };
  return { venue, clock, config, parts, exchange: await createExchange(parts) };
}

export async function simulatedBroker(id, options = {}) {
  const rig = await simulatedExchange(id, options);
  return { ...rig, broker: await rig.exchange.broker() };
}
