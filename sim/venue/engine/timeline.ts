import type { Move } from '../market/path.ts';
import { HOUR_MS, roundToStep } from '../numbers.ts';
import { settleFunding } from './ledger.ts';
import { liquidationLevel, sharingMargin } from './margin.ts';
import { fillRest, fireStop, forceClose } from './orders.ts';
import { type AccountRecords, openOrders, openPositions, type Position, restingStops, signOf } from './records.ts';
import { levelOf } from './stops.ts';
import type { World } from './world.ts';

/** Something that happens when the last price reaches a level. */
interface Tripwire {
  level: number;
  onRise: boolean;
  trip(): void;
}

/** Every listing's funding interval is a multiple of this. */
const FUNDING_GRID_MS = 4 * HOUR_MS;

/** Liquidates at the price where loss and fee use up the margin, so a gap cannot cost more than the margin. */
export function liquidate(world: World, position: Position): void {
  const bankruptcy = liquidationLevel(world.records, position, world.settings.takerFeePct / 100).price;
  const price = bankruptcy > 0 ? roundToStep(bankruptcy, world.path.rows.tick) : world.price;
  for (const doomed of sharingMargin(world.records, position)) forceClose(world, doomed, price, 'liquidation');
}

/** Liquidations come first: after a gap past both, the venue takes the position before its stop can. */
function tripwires(world: World): Tripwire[] {
  const wires: Tripwire[] = [];
  for (const position of openPositions(world.records)) {
    const { price, onRise } = liquidationLevel(world.records, position);
    wires.push({ level: price / world.markRatio, onRise, trip: () => liquidate(world, position) });
  }
  for (const stop of restingStops(world.records)) {
    const { alternative, firesOnRise } = stop;
    wires.push({ level: levelOf(world, stop), onRise: firesOnRise, trip: () => fireStop(world, stop, stop) });
    if (!alternative) continue;
    const trip = () => fireStop(world, stop, alternative);
    wires.push({ level: levelOf(world, alternative), onRise: !firesOnRise, trip });
  }
  for (const order of openOrders(world.records)) {
    if (order.limitPrice === undefined || order.filledQuantity > 0) continue;
    wires.push({
      level: order.limitPrice,
      onRise: signOf(order.side) < 0,
      trip: () => fillRest(world, order, 'maker'),
    });
  }
  return wires;
}

function isReached({ level, onRise }: Tripwire, price: number): boolean {
  return onRise ? price >= level : price <= level;
}

/** Moves the price in a straight line and fires each trigger on the way. A trigger fires once, so the loop ends. */
export function applyMove(world: World, move: Move, armed = tripwires(world)): void {
  if (move.gap) world.price = move.price;
  for (let wires = armed; ; wires = tripwires(world)) {
    const distance = (wire: Tripwire) => (isReached(wire, world.price) ? 0 : Math.abs(wire.level - world.price));
    const [next] = wires.filter((wire) => isReached(wire, move.price)).sort((a, b) => distance(a) - distance(b));
    if (!next) break;
    const progress = move.gap ? 1 : distance(next) && distance(next) / Math.abs(move.price - world.price);
    world.timeMs = Math.ceil(world.timeMs + (move.timeMs - world.timeMs) * progress);
    if (distance(next) > 0) world.price = Number(next.level.toPrecision(12));
    next.trip();
  }
  world.timeMs = move.timeMs;
  world.price = move.price;
}

function walk(world: World, toMs: number): void {
  let armedFor: AccountRecords = world.records;
  let wires = tripwires(world);
  for (const move of world.path.moves(world.timeMs, toMs)) {
    if (wires.length === 0) break;
    applyMove(world, move, wires);
    if (world.records === armedFor) continue;
    armedFor = world.records;
    wires = tripwires(world);
  }
  world.timeMs = toMs;
  world.price = world.path.priceAt(toMs);
}

function rewind(world: World, toMs: number): void {
  world.path.rewind(toMs);
  world.chart.forget();
  applyMove(world, { timeMs: toMs, price: world.path.priceAt(toMs), gap: true });
}

/** Plays out, in order, everything that happens up to `toMs`: triggers, funding and delayed requests. */
export function advance(world: World, toMs: number): void {
  if (toMs < world.timeMs) rewind(world, toMs);
  while (world.timeMs < toMs || (world.agenda[0]?.timeMs ?? Number.POSITIVE_INFINITY) <= toMs) {
    const fundingMs = (Math.floor(world.fundedUntilMs / FUNDING_GRID_MS) + 1) * FUNDING_GRID_MS;
    const dueMs = world.agenda[0]?.timeMs ?? Number.POSITIVE_INFINITY;
    walk(world, Math.max(world.timeMs, Math.min(toMs, fundingMs, dueMs)));
    if (world.timeMs === fundingMs) {
      world.fundedUntilMs = fundingMs;
      settleFunding(world);
    }
    if (world.timeMs >= dueMs) world.agenda.shift()?.run();
  }
}
