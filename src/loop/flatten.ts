import { VenueError, type VenueState } from '../domain/broker.ts';
import { coinOf } from '../domain/setup.ts';
import { venueError } from '../domain/venue-error.ts';
import { closeOrphan, looptraderStops } from '../execute/orphan.ts';
import { formatNumber } from '../lib/format.ts';
import { roundFloatError } from '../lib/numbers.ts';
import type { Daemon } from './daemon.ts';

/** How often the venue is read again after a failed read, or while an exit that was just sent has yet to show. */
const MAX_READS = 4;

/**
 * Runs guard rounds until a flatten that has been commanded is carried out, and then reads the venue. Returns null if
 * the venue is flat, and otherwise a sentence that says what is left. `wait` pauses between tries, and resolves to
 * false when it is time to give up.
 */
export async function carryOutFlatten(daemon: Daemon, wait: () => Promise<boolean>): Promise<string | null> {
  const { engine: desk, store: books, parts } = daemon.loop;
  const obstacle = () => parts.troubles.active().exit_blocked ?? parts.troubles.active().venue_config;
  do await daemon.guard();
  while (!desk.settled() && !obstacle() && (await wait()));

  if (books.account.orders.some(({ role }) => role === 'entry'))
    return 'The outcome of an entry is still unknown, so the account may not stay flat. Check it on the venue.';
  try {
    const book = await closeWhatIsLeft(daemon, wait);
    const size = `${book.position > 0 ? 'long' : 'short'} of ${formatNumber(Math.abs(book.position))} ${coinOf(parts.setup.symbol)}`;
    if (book.position === 0) return holdsUnreachable(book) ? UNREACHABLE : null;
    if (books.account.position || !desk.reconciler.agreed)
      return `The ${size} is still open. ${obstacle() ?? 'Check it on the venue.'}`;
    return `A ${size} is still open. It is not known to be this bot's, so it was left alone. Close it on the venue.`;
  } catch (error) {
    if (!(error instanceof VenueError)) throw error;
    return `The venue did not confirm that the position is closed. Check it there now. ${error.message}`;
  }
}

const UNREACHABLE = "A position in another margin mode is still open. It is not this bot's, so it was left alone.";

const holdsUnreachable = ({ restingIds, orders }: VenueState) =>
  orders !== undefined && restingIds.length > orders.length;

/** Closes what an earlier journal left, if anything, and returns the venue's last answer. */
async function closeWhatIsLeft(
  { loop: { parts, store: books } }: Daemon,
  wait: () => Promise<boolean>,
): Promise<VenueState> {
  const { broker, clock } = parts;
  async function read(done: (book: VenueState) => boolean): Promise<VenueState> {
    for (let reads = 1; ; reads++) {
      try {
        const book = await broker.book();
        if (done(book) || reads === MAX_READS) return book;
      } catch (error) {
        if (reads === MAX_READS) throw error;
      }
      await wait();
    }
  }

  const before = await read(() => true);
  const orphaned = looptraderStops(before).filter(({ id }) => !id.startsWith(books.account.idPrefix));
  if (orphaned.length === 0) return before;
  const error = await venueError(closeOrphan(broker, before, books.account.idPrefix, clock.now()));
  if (error && error.kind !== 'unknown') throw error;
  const covered = Math.min(Math.abs(before.position), Math.max(...orphaned.map(({ quantity }) => quantity ?? 0)));
  const closed = ({ position }: VenueState) =>
    Math.abs(position) <= roundFloatError(Math.abs(before.position) - covered);
  const after = await read(closed);
  if (closed(after)) for (const { id } of orphaned) await venueError(broker.cancelStop(id));
  return after;
}
