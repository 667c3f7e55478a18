import type { Coin, Leg, MarginMode, Side } from '../engine/records.ts';
import type { Listing } from '../engine/rules.ts';
import type { View, World } from '../engine/world.ts';
import { decimal, round8 } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';

/** Keyed by method and path under /api/v5/. Each returns the reply's `data`. */
export type Routes = Record<string, (view: View, params: Params) => unknown[]>;

/** Order calls, which answer for each item with its own `sCode`. Each returns the item's ids. */
export type OrderRoutes = Record<string, (world: World, params: Params) => Record<string, string>>;

export const SIDES: Record<string, Side> = { buy: 'buy', sell: 'sell' };
export const MARGIN_MODES: Record<string, MarginMode> = { isolated: 'isolated', cross: 'cross' };
export const LEGS: Record<string, Leg> = { net: 'net', long: 'long', short: 'short' };

export function listingIn(world: World, params: Params): Listing {
  const instId = params.text('instId') ?? params.missing('instId');
  const listing = world.listings.find(({ id }) => id === instId);
  if (!listing) throw new ApiError(51001);
  return listing;
}

export function familyOf({ coin }: { coin: Coin }): string {
  return `${coin}-USDT`;
}

/** Applies whichever of OKX's instrument filters were sent. */
export function selects(params: Params, record: { coin: Coin }): boolean {
  const family = familyOf(record);
  const isFamily = params.admits('instFamily', family) && params.admits('uly', family);
  return isFamily && params.admits('instType', 'SWAP') && params.admits('instId', `${family}-SWAP`);
}

export function instrument(record: { coin: Coin }) {
  return { instType: 'SWAP', instId: `${familyOf(record)}-SWAP` };
}

export function toContracts(world: World, coin: Coin, coins: number): string {
  return decimal(round8(coins / world.listing(coin).contractSize));
}

export function coinsIn(params: Params, name: string, listing: Listing): number | undefined {
  const contracts = params.number(name);
  return contracts === undefined ? undefined : Number((contracts * listing.contractSize).toPrecision(14));
}

export function clientIdIn(params: Params, name: string): string {
  const id = params.text(name) ?? '';
  if (!/^[A-Za-z0-9]{0,32}$/.test(id)) throw params.invalid(name);
  return id;
}

/** Formats an optional field. OKX writes a missing value as an empty string. */
export function optional(value: number | undefined): string {
  return value === undefined ? '' : decimal(value);
}

/** Newest first. `after` pages towards older ids and `before` towards newer ones. */
export function page<T>(
  records: readonly T[],
  params: Params,
  keyOf: (record: T) => [id: string, timeMs: number],
): T[] {
  const [after, before] = [params.text('after'), params.text('before')];
  const [beginMs, endMs] = [params.number('begin') ?? 0, params.number('end') ?? Number.POSITIVE_INFINITY];
  const isBelow = (a: string, b: string) => a.length < b.length || (a.length === b.length && a < b);
  const matching = records.filter((record) => {
    const [id, timeMs] = keyOf(record);
    return (!after || isBelow(id, after)) && (!before || isBelow(before, id)) && timeMs >= beginMs && timeMs <= endMs;
  });
  const limit = params.limit(100, 100);
  return (before && !after ? matching.slice(0, limit) : matching.slice(-limit)).reverse();
}
