import { VenueError, type VenueState } from '../domain/broker.ts';
import type { ExitCommand } from '../domain/trade.ts';
import { venueError } from '../domain/venue-error.ts';
import { closeOrphan, looptraderStops } from '../execute/orphan.ts';
import { roundFloatError } from '../lib/numbers.ts';
import type { Daemon } from './daemon.ts';

/** How often the venue is read again after a failed read, or while an exit that was just sent has yet to show. */
const MAX_READS = 4;

/** What keeps a `close` or `flatten` from reporting success. Sizes are negative when short. */
export type Leftover =
  | { kind: 'entry_in_doubt' }
  | { kind: 'other_margin_mode' }
  | { kind: 'own'; size: number; obstacle: string | undefined }
  | { kind: 'foreign'; size: number }
  | { kind: 'unconfirmed'; error: string };

/**
 * Runs guard rounds until a person's `command` is carried out, and then reads the venue. Returns null if the venue is
 * flat. `wait` pauses between tries, and resolves to false when it is time to give up.
 */
export async function carryOutFlatten(
  daemon: Daemon,
  wait: () => Promise<boolean>,
  command: ExitCommand = 'flatten',
): Promise<Leftover | null> {
  const { engine, store, parts } = daemon.loop;
  const obstacle = () => parts.alerts.active().exit_blocked ?? parts.alerts.active().venue_config;
  do await daemon.guard();
  while (!engine.settled() && !obstacle() && (await wait()));

  if (store.account.orders.some(({ role }) => role === 'entry')) return { kind: 'entry_in_doubt' };
  try {
    const { position: size, otherPositions } = await closeWhatIsLeft(daemon, wait, command);
    if (size === 0) return otherPositions > 0 ? { kind: 'other_margin_mode' } : null;
    const own = store.account.position || !engine.reconciler.agreed;
    return own ? { kind: 'own', size, obstacle: obstacle() } : { kind: 'foreign', size };
  } catch (error) {
    if (!(error instanceof VenueError)) throw error;
    return { kind: 'unconfirmed', error: error.message };
  }
}

/** Closes what an earlier journal left, if anything, and returns the venue's last answer. */
async function closeWhatIsLeft(
  { loop: { parts, store } }: Daemon,
  wait: () => Promise<boolean>,
  command: ExitCommand,
): Promise<VenueState> {
  const { broker, clock } = parts;
  async function read(done: (venue: VenueState) => boolean): Promise<VenueState> {
    for (let reads = 1; ; reads++) {
      try {
        const venue = await broker.book();
        if (done(venue) || reads === MAX_READS) return venue;
      } catch (error) {
        if (reads === MAX_READS) throw error;
      }
      await wait();
    }
  }

  const before = await read(() => true);
  const orphaned = looptraderStops(before).filter(({ id }) => !id.startsWith(store.account.idPrefix));
  if (orphaned.length === 0) return before;
  const error = await venueError(closeOrphan(broker, before, store.account.idPrefix, clock.now(), command));
  if (error && error.kind !== 'unknown') throw error;
  const covered = Math.min(Math.abs(before.position), Math.max(...orphaned.map(({ quantity }) => quantity ?? 0)));
  const closed = ({ position }: VenueState) =>
    Math.abs(position) <= roundFloatError(Math.abs(before.position) - covered);
  const after = await read(closed);
  if (closed(after)) for (const { id } of orphaned) await venueError(broker.cancelStop(id));
  return after;
}
