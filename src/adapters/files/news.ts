import { oneLine } from '../../lib/text.ts';
import { DAY_MS, SECOND_MS } from '../../lib/time.ts';
import type { Headline } from '../../perceive/headline.ts';
import { timeCell } from './formats.ts';
import { eachRow } from './rows.ts';
import { openSheet } from './sheet.ts';
import { checkLines, MIB, RowFault, sizeWithin } from './text.ts';
import { isBareDay } from './times.ts';

/** Lower than for numbers, because the text stays in memory. */
const MAX_BYTES = 256 * MIB;
const MAX_LINES = 2_000_000;

/** Headlines may share a time; a row repeated whole counts once. A header with no rows is a time without news. */
export function readNews(path: string): Headline[] {
  if (sizeWithin(path, MAX_BYTES) > 8 * MAX_LINES) checkLines(path, MAX_LINES);
  const sheet = openSheet(path, { required: ['time', 'title'], optional: ['source', 'url'] });
  const headlines: Headline[] = [];
  const dayOnly = new Set<number>();
  let clocked = false;
  eachRow(sheet, [], ({ time, cells }) => {
    const text = (field: 'title' | 'source' | 'url') => oneLine(cells[sheet.index[field] ?? -1] ?? '');
    if (text('title') === '') throw new RowFault('the title is missing.');
    const cell = timeCell(sheet, cells);
    clocked ||= !isMidnight(cell, time);
    if (isBareDay(cell)) dayOnly.add(headlines.length);
    headlines.push({ time, title: text('title'), source: text('source'), url: text('url') });
  });
  // A headline may have appeared at any hour of its day. Shown from the first, it would tell a replay the day's outcome.
  for (const [row, headline] of headlines.entries()) {
    if (!clocked || dayOnly.has(row)) headline.time += DAY_MS - SECOND_MS;
  }
  // Ties are ordered by their text, so that the result does not depend on the order of the file's rows.
  return headlines
    .sort(compare)
    .filter((headline, row) => row === 0 || compare(headline, headlines[row - 1] as Headline));
}

/** How pandas and spreadsheets write a day without a clock, in any zone. */
const isMidnight = (cell: string, time: number): boolean =>
  cell.includes(':') ? /[T ]0?0:00(?!:(?!00))|12:00(?::00)? ?AM/i.test(cell) : time % DAY_MS === 0 || isBareDay(cell);

const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

const compare = (a: Headline, b: Headline): number =>
  a.time - b.time || byText(a.title, b.title) || byText(a.source, b.source) || byText(a.url, b.url);
