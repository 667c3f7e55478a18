import { truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readCandles } from '../../../src/adapters/files/candles.ts';
import { readCsv } from '../../../src/adapters/files/csv.ts';
import { readNews } from '../../../src/adapters/files/news.ts';
import { numberOf } from '../../../src/adapters/files/numbers.ts';
import { iso, MINUTE_MS } from '../../../src/lib/time.ts';
import { HEADER, lines, refusal, saved } from './support.ts';

const MIB = 1024 * 1024;

function rowsOf(path, delimiter) {
  const rows = [];
  readCsv(path, delimiter, (cells, line) => rows.push({ cells, line }) > 0);
  return rows.filter(({ cells }) => cells.join() !== '');
}

describe('splitting', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '1', ',', ';', '\t', '"', '\n', ' ', '金'), maxLength: 4 });
  const written = (text) => (/^[a1金]+$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`);

  it('gives back any cells with the line on which their row starts, however ragged the rows', async () => {
    const table = fc.array(fc.array(cell, { maxLength: 3 }), { maxLength: 12 });
    const property = fc.property(table, fc.constantFrom(',', ';', '\t'), (rows, delimiter) => {
      const records = rows.map((cells) => cells.map(written).join(delimiter));
      const expected = rows.map((cells, row) => ({
        cells: cells.map((cell) => cell.trim()),
        line: ['', ...records.slice(0, row)].join('\n').split('\n').length,
      }));
      expect(rowsOf(saved(records.join('\n')), delimiter)).toEqual(expected.filter(({ cells }) => cells.join() !== ''));
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });

  it('is the same wherever a piece of the file ends', () => {
    const tail = '\r\n金,"a\r\n""b"""\r\nc,d\r\n';
    for (let cut = 0; cut <= tail.length + 2; cut++) {
      const rows = rowsOf(saved(`x,${'y'.repeat(65_534 - cut)}${tail}`), ',');
      expect(rows.slice(1)).toEqual([
        { cells: ['金', 'a\n"b"'], line: 2 },
        { cells: ['c', 'd'], line: 4 },
      ]);
    }
  });

  it('names the true line deep in a long file', () => {
    const rows = Array.from({ length: 9000 }, (_, row) => `${iso(Date.UTC(2024, 0) + row * MINUTE_MS)},2,3,1,2,5`);
    rows[8000] = rows[8000].replace(',3,', ',x,');
    expect(refusal(readCandles, saved([HEADER, '', ...rows].join('\r\n')))).toMatch(/^, line 8003: the high "x"/);
  });
});

it('reads a decimal to exactly the value that Number gives', async () => {
  const decimal = fc.stringMatching(/^-?\d{1,12}(\.\d{1,12})?$/);
  const property = fc.property(decimal, (text) => {
    expect(numberOf(text, '.')).toBe(Number(text));
    expect(numberOf(text.replace('.', ','), ',')).toBe(Number(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

describe('limits', () => {
  const sparse = (start, bytes) => {
    const path = saved(start);
    truncateSync(path, bytes);
    return path;
  };

  it.each([
    ['a large CSV', readCandles, () => sparse(lines(HEADER), 1025 * MIB), /limit of 1024 MiB/],
    ['large JSON', readCandles, () => sparse('[[', 201 * MIB), /limit of 200 MiB/],
    ['large news', readNews, () => sparse('time,title\n', 257 * MIB), /limit of 256 MiB/],
    ['many lines', readNews, () => saved(`time,title\n${'2024,abc\n'.repeat(2e6)}`), /limit of 2 million lines/],
    ['a long first line', readCandles, () => saved('x'.repeat(2 * MIB)), /line 1: .* limit of 1 MiB/],
    ['a long row', readCandles, () => saved(lines(HEADER, '1'.repeat(2 * MIB))), /line 2: .* limit of 1 MiB/],
    ['a wide row', readCandles, () => saved(lines(HEADER, ','.repeat(5000))), /line 2: .* limit of 1000 columns/],
    ['a folder', readCandles, () => dirname(saved('')), /is a folder/],
    ['a missing file', readCandles, () => `${saved('')}.gone`, /no such file/],
  ])('refuses %s', (_, read, make, cause) => {
    expect(refusal(read, make())).toMatch(cause);
  });
});
