// Reads a file of headlines.

import type { Headline } from '../../domain/news.ts';
import { oneLine } from '../../lib/text.ts';
import { DAY_MS, SECOND_MS } from '../../lib/time.ts';
import { type ReadOptions, readRows } from './rows.ts';
import { checkSize, MIB, RowError } from './text.ts';

/** The limits are lower than for numbers, because the text stays in memory. */
const MAX_BYTES = 256 * MIB;
const MAX_LINES = 2_000_000;
const MIN_LINE_BYTES = 8;
const KIND = { required: ['time', 'title'], optional: ['source', 'url'], numbers: [], preferLater: true } as const;

/** Headlines may share a time, and a row repeated whole counts once. A header with no rows is a time without news. */
export function readNews(path: string, options: ReadOptions = {}): Headline[] {
  checkSize(path, MAX_BYTES, MAX_LINES, MIN_LINE_BYTES);
  const headlines: Headline[] = [];
  const dateOnly: Headline[] = [];
  let hasClocks = false;
  readRows(path, KIND, options, ({ time, clockMs, text }) => {
    const headline = {
      time,
      title: oneLine(text('title')),
      source: oneLine(text('source')),
      url: oneLine(text('url')),
    };
    if (headline.title === '') throw new RowError('the title is missing.');
    headlines.push(headline);
    if (Number.isNaN(clockMs)) dateOnly.push(headline);
    hasClocks ||= clockMs > 0;
  });
  // A headline without a time of day is moved to the day's end. Otherwise a replay could read the day's outcome in the
  // morning.
  for (const headline of hasClocks ? dateOnly : headlines) headline.time = dayLater(headline.time, options) - SECOND_MS;
  // Ties are ordered by their text, so that the result does not depend on the order of the file's rows.
  return headlines
    .sort(compare)
    .filter((headline, row) => row === 0 || compare(headline, headlines[row - 1] as Headline));
}

export const dayLater = (time: number, { timezone }: ReadOptions): number =>
  timezone
    ? new Date(time).toTemporalInstant().toZonedDateTimeISO(timezone).add({ days: 1 }).epochMilliseconds
    : time + DAY_MS;

const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

const compare = (a: Headline, b: Headline): number =>
  a.time - b.time || byText(a.title, b.title) || byText(a.source, b.source) || byText(a.url, b.url);
