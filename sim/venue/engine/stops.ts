import { checkPrice, checkQuantity, checkTradable } from './checks.ts';
import {
  OrderRefused,
  reducible,
  restingStops,
  type Side,
  type Stop,
  type StopRequest,
  sameSlot,
  type Trigger,
} from './records.ts';
import type { World } from './world.ts';

const MAX_RESTING_STOPS = 200;

/** The last price at which a trigger fires. */
export function levelOf(world: World, trigger: Trigger): number {
  return trigger.watches === 'mark' ? trigger.triggerPrice / world.markRatio : trigger.triggerPrice;
}

function firesOnRise(world: World, trigger: Trigger, side: Side): boolean {
  if (trigger.kind === 'entry') return levelOf(world, trigger) > world.price;
  return (trigger.kind === 'loss') === (side === 'buy');
}

export function checkTriggers(world: World, stop: StopRequest): void {
  for (const trigger of stop.alternative ? [stop, stop.alternative] : [stop]) {
    checkPrice(world.listing(stop.coin), trigger.triggerPrice);
    checkPrice(world.listing(stop.coin), trigger.limitPrice);
    const distance = levelOf(world, trigger) - world.price;
    const passed = firesOnRise(world, trigger, stop.side) ? distance <= 0 : distance >= 0;
    if (passed) throw new OrderRefused('would-trigger', { ...trigger, side: stop.side });
  }
}

/** No margin is checked until the stop fires, and a plain reduce-only stop needs no position. */
export function placeStop(world: World, request: StopRequest): Stop {
  const resting = restingStops(world.records);
  checkTradable(world, request);
  if (!request.wholePosition) checkQuantity(world.listing(request.coin), request.quantity);
  if (request.clientId && resting.some(({ clientId }) => clientId === request.clientId)) {
    throw new OrderRefused('duplicate-stop-id');
  }
  const second = world.settings.rejectSecondStop && resting.some(({ coin }) => coin === request.coin);
  const rejected = (world.settings.rejectStops || second) && request.origin === 'api';
  if (rejected || resting.length >= MAX_RESTING_STOPS) throw new OrderRefused('too-many-stops');
  if (request.cancelWhenFlat && reducible(world.records, request) === 0) throw new OrderRefused('no-position');
  const isTwin = (stop: Stop) => stop.wholePosition && stop.kind === request.kind && sameSlot(stop, request);
  if (request.wholePosition && resting.some(isTwin)) throw new OrderRefused('second-whole-stop');
  checkTriggers(world, request);
  return restStop(world, request);
}

export function restStop(world: World, request: StopRequest): Stop {
  const stop: Stop = {
    ...request,
    id: world.nextId('stop'),
    status: 'resting',
    firesOnRise: firesOnRise(world, request, request.side),
    createdMs: world.timeMs,
    updatedMs: world.timeMs,
  };
  world.commit({ stops: [...world.records.stops, stop] });
  return stop;
}

export function amendStop(world: World, stop: Stop, change: Partial<StopRequest>): void {
  if (world.settings.rejectStops) throw new OrderRefused('too-many-stops');
  if (change.quantity !== undefined) checkQuantity(world.listing(stop.coin), change.quantity);
  checkTriggers(world, { ...stop, ...change });
  world.updateStop(stop, change);
}
