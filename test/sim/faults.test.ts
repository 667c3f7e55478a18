import { expect, it } from 'vitest';
import { simulate } from '../../sim/faults/index.ts';

it('keeps every invariant through 50 seeded runs of faults, kills and trades by hand', async () => {
  const reports = [];
  const tally = await simulate({ from: 1, runs: 50 }, ({ report }) => reports.push(report));
  expect(reports).toEqual([]);
  const { longestSeed: _, ...counts } = tally;
  for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(2);
}, 300_000);

it.each([
  ['id-look-up', 'duplicate entry'],
  ['reduce-only', 'reversal'],
  ['stop-placement', 'no stop'],
  ['stop-cancelling', 'stop left behind'],
  ['funding', 'profit'],
  ['stop-first', 'late stop'],
  ['journal-fallback', 'crash'],
  ['entry-check', 'leverage'],
  ['equity-base', 'breaker'],
])('fails without %s, finding "%s", and prints the seed', async (without, invariant) => {
  let found;
  for (let from = 1; from <= 100 && !found; from++) {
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
