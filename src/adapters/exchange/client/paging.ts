// The two ways in which venues page an account's history.
import { VenueError } from '../../../domain/broker.ts';
import { DAY_MS } from '../../../lib/time.ts';

const MAX_PAGES = 200;
/** One request may span a week. A window is a day shorter, because the last one has no end time. */
const WINDOW_MS = 6 * DAY_MS;

interface TimedRecord {
  id: string;
  time: number;
}

const tooLong = () => new VenueError('retry', `the account's history on this symbol runs past ${MAX_PAGES} pages`);

/** Reads oldest first, by time. The last window has no end, so it holds whatever is newest by the venue's own clock. */
export async function readForward<T extends TimedRecord>(
  span: { since: number; now: number; pageSize: number },
  readPage: (window: { startTime: number; endTime?: number }) => Promise<T[]>,
): Promise<T[]> {
  const rows = new Map<string, T>();
  let startTime = Math.min(span.since, span.now);
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const endTime = startTime + WINDOW_MS;
    const page = await readPage(endTime < span.now ? { startTime, endTime } : { startTime });
    for (const row of page) rows.set(row.id, row);
    // A full page may have stopped partway through a millisecond, so that one is read again.
    if (page.length >= span.pageSize) startTime = Math.max(...page.map(({ time }) => time));
    else if (endTime < span.now) startTime = endTime + 1;
    else return [...rows.values()];
  }
  throw tooLong();
}

/** Reads newest first, by id. Pages read before a rate limit are kept, so that the next attempt gets further. */
export function backwardReader<T extends TimedRecord>(
  pageSize: number,
  readPage: (since: number, olderThan: string | undefined) => Promise<T[]>,
): (since: number) => Promise<T[]> {
  let unfinished: T[] = [];
  return async (since) => {
    const earlier = unfinished;
    let rows: T[] = [];
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await readPage(since, rows.at(-1)?.id);
      rows = rows.concat(page);
      if (page.length < pageSize) {
        unfinished = [];
        return rows;
      }
      const met = earlier.findIndex(({ id }) => id === page.at(-1)?.id);
      if (met >= 0) rows = rows.concat(earlier.slice(met + 1));
      unfinished = rows;
    }
    throw tooLong();
  };
}
