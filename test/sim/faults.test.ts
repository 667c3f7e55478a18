import { expect, it } from 'vitest';
import { simulate } from '../../sim/faults/index.ts';

it('keeps every invariant through 40 seeded runs of faults, kills and trades by hand', async () => {
  const reports = [];
  const tally = await simulate({ from: 1, runs: 40 }, ({ report }) => reports.push(report));
  expect(reports).toEqual([]);
  const { longestSeed: _, ...counts } = tally;
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(2);
}, 300_000);

// Each search starts at a seed that is known to fail, and goes on if a change has moved the faults.
it.each([
  ['id-look-up', 'duplicate entry', 8],
  ['reduce-only', 'reversal', 1],
  ['stop-placement', 'no stop', 1],
  ['stop-cancelling', 'stop left behind', 1],
  ['funding', 'profit', 1],
  ['stop-first', 'late stop', 1],
  ['journal-fallback', 'crash', 3],
  ['entry-check', 'leverage', 9],
  ['equity-base', 'breaker', 38],
])('fails without %s, finding "%s", and prints the seed', async (without, invariant, first) => {
  let found;
  for (let from = first; from <= first + 100 && !found; from++) {
    await simulate({ from, runs: 1, without }, (failure) => {
      if (failure.invariant === invariant) found = failure;
    });
  }
  expect(found?.report).toContain(`--from ${found?.seed} --runs 1 --trace --without ${without}`);
});

it('plays a seed the same way every time', async () => {
  const traces = [[], []];
  for (const lines of traces) await simulate({ from: 7, runs: 2, trace: (line) => lines.push(line) }, () => {});
  expect(traces[0].length).toBeGreaterThan(100);
  expect(traces[1]).toEqual(traces[0]);
});
