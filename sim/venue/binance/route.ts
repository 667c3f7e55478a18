import type { AccountRecords, Coin, MarginMode } from '../engine/records.ts';
import type { Listing } from '../engine/rules.ts';
import type { View, World } from '../engine/world.ts';
import { DAY_MS } from '../numbers.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';

/** Keyed by method and path, without /fapi/. Each returns the reply's body. */
export type Routes = Record<string, (view: View, params: Params) => unknown>;

export const WEEK_MS = 7 * DAY_MS;
export const POSITION_SIDES = { net: 'BOTH', long: 'LONG', short: 'SHORT' };

export function listingIn(world: World, params: Params): Listing {
  const symbol = params.text('symbol') ?? params.missing('symbol');
  const listing = world.listings.find(({ id }) => id === symbol);
  if (!listing) throw new ApiError(-1121);
  return listing;
}

export function symbolOf({ coin }: { coin: Coin }): string {
  return `${coin}USDT`;
}

/** Keeps the records of the symbol asked for, or all of them if none was. */
export function inSymbol<T extends { coin: Coin }>(world: World, params: Params, records: readonly T[]): T[] {
  const coin = params.text('symbol') && listingIn(world, params).coin;
  return records.filter((record) => !coin || record.coin === coin);
}

export function marginModeOf(records: AccountRecords, coin: Coin): MarginMode {
  return records.marginMode[coin] ?? 'cross';
}

export function money(value: number): string {
  return value.toFixed(8);
}

/** At most a week, oldest first: from `startTime` if that was sent, otherwise the latest. */
export function weekOf<T>(view: View, params: Params, records: readonly T[], timeOf: (record: T) => number): T[] {
  const [startTime, endTime] = [params.number('startTime'), params.number('endTime')];
  const startMs = startTime ?? (endTime ?? view.timeMs) - WEEK_MS;
  const endMs = endTime ?? startMs + WEEK_MS;
  if (endMs - startMs > WEEK_MS) throw new ApiError(-4165);
  const matching = records.filter((record) => timeOf(record) >= startMs && timeOf(record) <= endMs);
  const limit = params.limit(500, 1000);
  return startTime === undefined ? matching.slice(-limit) : matching.slice(0, limit);
}
