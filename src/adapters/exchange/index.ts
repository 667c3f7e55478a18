// The exchange adapter: market data and a broker for OKX or Binance. `client/` sends and checks requests, and `venues/`
// holds what differs between exchanges.
import type { Broker } from '../../domain/broker.ts';
import type { Clock, Market } from '../../domain/ports.ts';
import type { Contract } from '../../domain/sizing.ts';
import { ExitBroker, VenueBroker } from './broker.ts';
import { contractOf, loadListing, type MarketListing } from './client/listing.ts';
import { connect, type ExchangeParts } from './connect.ts';
import { VenueMarket } from './market.ts';
import { requireActive, requireKeys, requireSafeKey, requireUsableModes, useIsolatedLeverage } from './startup.ts';

export { checkExchange } from './check.ts';
export type { HoldStore } from './client/holds.ts';

export interface Exchange {
  market: Market;
  /** The venue's time. It is the machine's until the first call to any other member has asked the venue. */
  clock: Clock;
  /** Returns the contract's rules with the venue's standard fee. It needs no key. */
  contract(): Promise<Contract>;
  /** Runs the start-up checks, and sets leverage and isolated margin. Safe to call again after a `retry`. */
  broker(): Promise<Broker>;
  /** A broker that closes and protects a position but opens none. It runs no check on the account or the listing. */
  exitBroker(): Promise<Broker>;
}

export async function createExchange(parts: ExchangeParts): Promise<Exchange> {
  const { config, env } = parts;
  const client = await connect(parts);

  let loading: Promise<MarketListing> | undefined;
  const listing = () => {
    loading ??= loadListing(client, config.exchange.symbol).catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };

  return {
    market: new VenueMarket(client, listing),
    clock: { now: () => client.venueTime() },
    async contract() {
      await client.syncClock();
      return contractOf(requireActive(client.venue, await listing()));
    },
    async broker() {
      requireKeys(client.venue, config, env);
      await client.syncClock();
      const ours = requireActive(client.venue, await listing());
      const account = client.venue.account(client, ours);
      await requireSafeKey(client.venue, account);
      await requireUsableModes(client.venue, account);
      await useIsolatedLeverage(account, config.limits.leverage);
      return new VenueBroker(client, account, ours, config.limits.leverage, await account.takerFeeRate());
    },
    async exitBroker() {
      requireKeys(client.venue, config, env);
      // The machine's clock will usually do, and a request refused for its timestamp asks for the time again.
      await client.syncClock().catch(() => {});
      const ours = await listing();
      return new ExitBroker(client, client.venue.account(client, ours), ours, config.limits.leverage, ours.taker);
    },
  };
}
