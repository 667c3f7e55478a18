import type { Trigger } from '../engine/records.ts';
import type { World } from '../engine/world.ts';
import type { Params } from '../wire/params.ts';
import { ApiError } from '../wire/protocol.ts';
import { LEGS, listingIn, MARGIN_MODES, SIDES } from './route.ts';

export const WATCHED_PRICES = { last: 'last', mark: 'mark', index: 'mark' } as const;

/** The fields that plain and algo orders share. */
export function readInstruction(world: World, params: Params) {
  const { coin } = listingIn(world, params);
  const reduceOnly = params.flag('reduceOnly');
  if (world.settings.accountLevel === 1) throw new ApiError(51010);
  if (world.settings.accountLevel === 4 && reduceOnly) throw new ApiError(51205);
  if (world.settings.entryRefusalCode && !reduceOnly) throw new ApiError(world.settings.entryRefusalCode);
  return {
    coin,
    reduceOnly,
    origin: 'api',
    side: params.choice('side', SIDES) ?? params.missing('side'),
    marginMode: params.choice('tdMode', MARGIN_MODES) ?? params.missing('tdMode'),
    leg: params.choice('posSide', LEGS) ?? 'net',
  } as const;
}

/** An order price of -1 means market. */
export function limitPriceOf(orderPrice: number): number | undefined {
  return orderPrice === -1 ? undefined : orderPrice;
}

export function readTrigger(params: Params, kind: Trigger['kind']): Trigger | undefined {
  const [level, order] = {
    loss: ['slTriggerPx', 'slOrdPx'] as const,
    profit: ['tpTriggerPx', 'tpOrdPx'] as const,
    entry: ['triggerPx', 'orderPx'] as const,
  }[kind];
  const triggerPrice = params.number(level);
  if (triggerPrice === undefined) return undefined;
  const limitPrice = limitPriceOf(params.number(order) ?? params.missing(order));
  return { kind, triggerPrice, limitPrice, watches: params.choice(`${level}Type`, WATCHED_PRICES) ?? 'last' };
}

/** A stop-loss, a take-profit, or both as a pair. */
export function readExits(params: Params): Trigger & { alternative?: Trigger | undefined } {
  const [loss, profit] = [readTrigger(params, 'loss'), readTrigger(params, 'profit')];
  return loss ? { ...loss, alternative: profit } : (profit ?? params.missing('slTriggerPx'));
}
