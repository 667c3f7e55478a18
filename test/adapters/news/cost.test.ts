import { expect, test } from 'vitest';
import { inertSpans } from '../../../src/adapters/notify/channels/telegram.ts';
import { oneLine } from '../../../src/lib/text.ts';
import { plainText } from '../../../src/perceive/article.ts';
import { nearIdentical } from '../../../src/perceive/duplicates.ts';

const PARTS = 16;

/** The least CPU time of five tries, which other work on the machine does not add to. */
function cpuOf(work, times) {
  const tries = Array.from({ length: 5 }, () => {
    const before = process.cpuUsage();
    for (let count = 0; count < times; count++) work();
    const { user, system } = process.cpuUsage(before);
    return user + system;
  });
  return Math.min(...tries);
}

/** One input's cost over that of its 16 parts: about 1 or less if the cost is linear, and 16 if it is quadratic. */
function growthOf(work, size, times) {
  return cpuOf(() => work(size), times) / cpuOf(() => work(size / PARTS), times * PARTS);
}

const filled = (unit, size) => unit.repeat(size / unit.length);

test.each([
  ['a title', '<!--<style ', (text) => plainText(text, 240)],
  ['a title', '<script ', (text) => plainText(text, 240)],
  ['a title', '&amp', (text) => plainText(text, 240)],
  ['a line', '\u001b]a', oneLine],
  ['a Telegram message', 'a', inertSpans],
  ['a Telegram message', 'a-', inertSpans],
])('%s that repeats %j costs in proportion to its length', (_, unit, work) => {
  expect(growthOf((size) => work(filled(unit, size)), 4000, 20)).toBeLessThan(5);
});

test.each([
  ['repeated', (index) => '涨跌'[index % 2]],
  ['distinct', (index) => String.fromCharCode(0x4e00 + index)],
])('comparing titles of %s words costs in proportion to their length', (_, wordAt) => {
  const words = (length) => Array.from({ length }, (_, index) => wordAt(index));
  expect(growthOf((size) => nearIdentical(words(size), words(size)), 1600, 2)).toBeLessThan(5);
});

test('markup that is never closed hides none of the words after it', () => {
  expect(plainText('Thieves put <script> on a site<!-- ad --> <STYLE>p{}</style >today', 240)).toBe(
    'Thieves put on a site today',
  );
});
