import { isCommodity } from '../engine/rules.ts';
import type { World } from '../engine/world.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { listingIn, marginModeOf } from './route.ts';

/** The fields that plain and algo orders share. */
export function readInstruction(world: World, params: Params, clientIdName: string) {
  const listing = listingIn(world, params);
  const clientId = params.text(clientIdName) ?? '';
  const leg = params.choice('positionSide', { BOTH: 'net', LONG: 'long', SHORT: 'short' } as const) ?? 'net';
  if (!/^[.A-Za-z0-9:/_-]{0,36}$/.test(clientId)) throw new ApiError(-4015);
  if (isCommodity(listing) && !world.settings.tradFiAgreed) throw new ApiError(-4411);
  if (leg !== 'net' && params.flag('reduceOnly')) throw new ApiError(-1106);
  if (world.settings.entryRefusalCode && !params.flag('reduceOnly'))
    throw new ApiError(world.settings.entryRefusalCode);
  return {
    clientId,
    leg,
    coin: listing.coin,
    origin: 'api',
    marginMode: marginModeOf(world.records, listing.coin),
    side: params.choice('side', { BUY: 'buy', SELL: 'sell' } as const) ?? params.missing('side'),
    reduceOnly: params.flag('reduceOnly'),
  } as const;
}

const OWN_ID_PREFIXES = { api: 'auto_', hand: 'web_', liquidation: 'autoclose-', adl: 'adl_autoclose' };

/** Binance makes up a client id for an order that has none, and its prefix shows who sent the order. */
export function clientIdOf(record: { id: string; clientId: string; origin: keyof typeof OWN_ID_PREFIXES }): string {
  return record.clientId || OWN_ID_PREFIXES[record.origin] + (record.origin === 'adl' ? '' : record.id);
}
