import type { Broker } from '../../execute/broker.ts';
import type { Contract } from '../../execute/sizing.ts';
import type { Market } from '../../loop/ports.ts';
import { VenueBroker } from './broker.ts';
import { connect, type ExchangeParts } from './connect.ts';
import { contractOf, type Listing, loadListing } from './listing.ts';
import { VenueMarket } from './market.ts';
import { requireActive, requireKeys, requireSafeKey, requireUsableModes, useIsolatedLeverage } from './startup.ts';

export { checkExchange } from './check.ts';

export interface Exchange {
  market: Market;
  /** Needs no key, and carries the venue's standard fee. */
  contract(): Promise<Contract>;
  /** Runs the start-up checks, and sets leverage and isolated margin. Safe to call again after a `retry`. */
  broker(): Promise<Broker>;
}

export async function createExchange(parts: ExchangeParts): Promise<Exchange> {
  const { config, env } = parts;
  const link = await connect(parts);

  let loading: Promise<Listing> | undefined;
  const listing = () => {
    loading ??= loadListing(link, config.exchange.symbol).catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };

  return {
    market: new VenueMarket(link, listing),
    contract: async () => contractOf(requireActive(link.venue, await listing())),
    async broker() {
      requireKeys(link.venue, config, env);
      await link.syncClock();
      const ours = requireActive(link.venue, await listing());
      const account = link.venue.account(link, ours);
      await requireSafeKey(link.venue, account);
      await requireUsableModes(link.venue, account);
      await useIsolatedLeverage(account, config.limits.leverage);
      return new VenueBroker(link, account, ours, contractOf(ours, await account.takerFeeRate()));
    },
  };
}
