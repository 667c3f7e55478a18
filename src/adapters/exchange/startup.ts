// Checks of the key, the market and the account. All run at start-up, and all but the key's run again before each
// entry. `doctor` runs every one except `useIsolatedLeverage`, which changes a setting.
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { VenueError } from '../../domain/broker.ts';
import { InputError } from '../../lib/errors.ts';
import type { MarketListing } from './client/listing.ts';
import type { Venue, VenueAccount } from './client/venue.ts';

export function requireKeys(venue: Venue, { mode }: Config, env: Env): void {
  if (mode === 'paper') throw new InputError('mode is paper, which places no orders. Set it to testnet or live.');
  if (mode === 'live' && env.LOOPTRADER_LIVE !== 'yes') {
    throw new InputError('mode live trades real money, and also needs LOOPTRADER_LIVE=yes in the environment or .env.');
  }
  const inHeaders = ['EXCHANGE_API_KEY', ...(venue.needsPassphrase ? ['EXCHANGE_PASSPHRASE'] : [])];
  const missing = [...inHeaders, 'EXCHANGE_SECRET'].filter((name) => !env[name]);
  if (missing.length > 0) {
    throw new InputError(`mode ${mode} on ${venue.name} needs ${missing.join(' and ')} in the environment or .env.`);
  }
  const garbled = inHeaders.find((name) => /[^ -~]/.test(env[name] ?? ''));
  if (garbled) throw new InputError(`${garbled} holds a line break or a character that no key has. Paste it again.`);
}

export function requireActive(venue: Venue, listing: MarketListing): MarketListing {
  if (listing.active) return listing;
  const fix = 'Wait until it trades again, or change exchange.symbol.';
  throw new VenueError('config', `${listing.symbol} is suspended or delisted on ${venue.name}. ${fix}`);
}

/** Refuses a key that may withdraw or may not trade. Returns false if the venue does not show a key's rights. */
export async function requireSafeKey(venue: Venue, account: VenueAccount): Promise<boolean> {
  const rights = await account.keyRights();
  if (rights?.withdraw) {
    throw new VenueError('config', `This ${venue.name} key may withdraw. Use a key that may only read and trade.`);
  }
  if (rights && !rights.trade) {
    throw new VenueError('config', `This ${venue.name} key may not trade futures. Give it that permission.`);
  }
  return rights !== null;
}

export async function requireUsableModes(venue: Venue, account: VenueAccount): Promise<void> {
  const { hedged, unusable } = await account.modes();
  if (unusable) throw new VenueError('config', unusable);
  if (hedged) {
    const fix = 'In its futures settings, set Position mode to One-way.';
    throw new VenueError('config', `The ${venue.name} account is in hedge mode. ${fix}`);
  }
}

/** Sets leverage and isolated margin only if they differ, since a venue locks both while a position is open. */
export async function useIsolatedLeverage(account: VenueAccount, leverage: number): Promise<void> {
  const before = await account.isolatedLeverage();
  if (before === leverage) return;

  const wanted = `${leverage}x on isolated margin`;
  try {
    await account.setIsolatedLeverage(leverage);
  } catch (error) {
    if (!(error instanceof VenueError) || error.kind === 'config') throw error;
    // Setting it twice does no harm, so an unknown outcome needs no look-up.
    if (error.kind !== 'rejected') throw new VenueError('retry', error.message);
    const orKeep = before === null ? '' : `, or set limits.leverage to the ${before} in force`;
    const fix = `Close any position and orders on the symbol${orKeep}.`;
    throw new VenueError('config', `The symbol could not be set to ${wanted} (${error.message}). ${fix}`);
  }

  const after = await account.isolatedLeverage();
  if (after === leverage) return;
  const found = after === null ? 'cross margin' : `${after}x`;
  throw new VenueError('config', `The symbol was set to ${wanted} but reads back as ${found}. Set it in the app.`);
}
