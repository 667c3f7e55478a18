import type { Broker } from '../../execute/broker.ts';
import type { Contract } from '../../execute/sizing.ts';
import type { Clock, Market } from '../../loop/ports.ts';
import { ExitBroker, VenueBroker } from './broker.ts';
import { connect, type ExchangeParts } from './connect.ts';
import { contractOf, type Listing, loadListing } from './listing.ts';
import { VenueMarket } from './market.ts';
import { requireActive, requireKeys, requireSafeKey, requireUsableModes, useIsolatedLeverage } from './startup.ts';

export { checkExchange } from './check.ts';
export type { HoldStore } from './holds.ts';

export interface Exchange {
  market: Market;
  /** The venue's time. It is the machine's until the first call to any other member has asked the venue. */
  clock: Clock;
  /** Needs no key, and carries the venue's standard fee. */
  contract(): Promise<Contract>;
  /** Runs the start-up checks, and sets leverage and isolated margin. Safe to call again after a `retry`. */
  broker(): Promise<Broker>;
  /** A broker that closes and protects a position but opens none. It runs no check on the account or the listing. */
  exitBroker(): Promise<Broker>;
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
    clock: { now: () => link.venueTime() },
    async contract() {
      await link.syncClock();
      return contractOf(requireActive(link.venue, await listing()));
    },
    async broker() {
      requireKeys(link.venue, config, env);
      await link.syncClock();
      const ours = requireActive(link.venue, await listing());
      const account = link.venue.account(link, ours);
      await requireSafeKey(link.venue, account);
      await requireUsableModes(link.venue, account);
      await useIsolatedLeverage(account, config.limits.leverage);
      return new VenueBroker(link, account, ours, config.limits.leverage, await account.takerFeeRate());
    },
    async exitBroker() {
      requireKeys(link.venue, config, env);
      // The machine's clock will usually do, and a request refused for its timestamp asks for the time again.
      await link.syncClock().catch(() => {});
      const ours = await listing();
      return new ExitBroker(link, link.venue.account(link, ours), ours, config.limits.leverage, ours.taker);
    },
  };
}
