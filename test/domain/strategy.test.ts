import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/config/load.ts';
import { blackoutText } from '../../src/domain/blackouts.ts';
import { PARAM_NAMES } from '../../src/domain/parameters.ts';
import { HOUR_MS, iso } from '../../src/lib/time.ts';
import { statusOf } from '../../src/report/views/status.ts';
import { bot, worldWhere } from '../learn/support.ts';
import { FIRST, NO_COSTS, replayOf, warmedUp } from '../support/replay.ts';
import { anyWorld, runWorld } from './worlds.ts';

it('no run of replies breaks a side, a blackout, a cooldown or a longest hold', async () => {
  const met = new Set();
  const property = fc.property(anyWorld, async (world) => {
    const { journal, events, windows, asked, setup, series, tally } = await runWorld(world);
    const { sides } = world.limits;
    const { max_hold_candles, cooldown_candles } = world.params;
    const blackedOut = (time) => windows.some(({ from, to }) => from <= time && time < to);
    // No exit can be made while the market is shut.
    const tradesBetween = (from, to) => series.time.some((time) => from <= time && time < to);

    for (const { role, fill } of events.filter(({ type }) => type === 'fill'))
      if (role !== 'exit') expect(blackedOut(fill.time)).toBe(false);
    expect(asked.filter(({ time, position }) => !position && blackedOut(time))).toEqual([]);

    const trades = journal.trades.closed();
    for (const [index, { side, openedAt, closedAt, exitReason }] of trades.entries()) {
      met.add(exitReason);
      if (sides !== 'both') expect(side).toBe(sides);
      if (index > 0)
        expect(openedAt - trades[index - 1].closedAt).toBeGreaterThanOrEqual(cooldown_candles * setup.timeframeMs);
      if (max_hold_candles)
        expect(tradesBetween(openedAt + max_hold_candles * setup.timeframeMs, closedAt)).toBe(false);
      for (const { from, to, flat } of windows) {
        if (!flat || from > closedAt || to <= openedAt) continue;
        expect(tradesBetween(from - series.stepMs, Math.min(to, closedAt))).toBe(false);
      }
    }
    for (const rule of Object.keys(tally.blocked)) met.add(`blocked by ${rule}`);
  });
  await fc.assert(property, { seed: 3, numRuns: 50, endOnFailure: true });
  expect([...met]).toEqual(
    expect.arrayContaining(['max_hold', 'blackout', 'blocked by side', 'blocked by blackout', 'blocked by cooldown']),
  );
});

describe('a long from 100', () => {
  const hour = (count) => FIRST + count * HOUR_MS;
  const flat = (from) => ({ limits: { blackouts: [{ from: iso(hour(from)), to: iso(hour(9)), flat: true }] } });
  const params = (params) => ({ playbook: { params } });
  const run = (config, rows, script = ['open_long']) =>
    replayOf({ series: warmedUp(rows), script, config: { ...NO_COSTS, ...config }, frozen: true });
  const drifting = [100, [100.2, 101, 100, 100.4], [100.6, 101, 100, 100.8], 101, 101];

  it.each([
    [
      'takes its profit at the level',
      params({ take_profit_pct: 1 }),
      [[100, 101.9, 99.5, 100], 100],
      'take_profit',
      101,
    ],
    ['takes the profit of a gap at the open', params({ take_profit_pct: 1 }), [100, 101.5], 'take_profit', 101.5],
    ['ends after two candles', params({ max_hold_candles: 2 }), drifting, 'max_hold', 100.6],
    ['ends at the close before a flat blackout', flat(2), drifting, 'blackout', 100.4],
    ['ends before the candle in which a flat blackout begins', flat(2.5), drifting, 'blackout', 100.4],
  ])('%s', async (_, config, rows, exit_reason, exit_price) => {
    expect((await run(config, rows)).trades).toMatchObject([{ exit_reason, exit_price }]);
  });

  it('is followed by a cooldown, which status shows', async () => {
    const script = ['open_long', 'close', 'open_long', 'open_long', 'open_long'];
    const { decisions, journal, setup } = await run(params({ cooldown_candles: 2 }), drifting, script);
    expect(decisions.slice(2, 5).map(({ blocked_by }) => blocked_by)).toEqual(['cooldown', 'cooldown', null]);
    expect(statusOf(journal, setup, 0).blocked_by).toEqual(['cooldown']);
  });
});

describe('an optional parameter', () => {
  const config = (take_profit_pct) => ({ playbook: { params: { take_profit_pct } } });

  it.each([
    [3, { start: 3, min: 1.5, max: 6 }],
    ['3%', { start: 3, min: 1.5, max: 6 }],
    [
      { start: 3, max: 3 },
      { start: 3, min: 1.5, max: 3 },
    ],
    [
      { start: 3, min: 0 },
      { start: 3, min: 0.01, max: 6 },
    ],
    [
      { start: 0, max: 5 },
      { start: 0, min: 0, max: 0 },
    ],
  ])('written as %j has the bounds %j', (written, bounds) => {
    expect(parseConfig(config(written)).playbook.params.take_profit_pct).toEqual(bounds);
  });

  it('takes effect on a running bot when it is set, changed and removed', () => {
    const { journal } = bot();
    const after = (written) => bot({ journal, config: config(written) }).params().take_profit_pct;
    expect([3, 4, 4, undefined, 5].map(after)).toEqual([3, 4, 4, 0, 5]);
  });

  it('is learned in whole candles once set, and is never switched on by learning', async () => {
    const made = bot({ config: { playbook: { params: { max_hold_candles: 5 } } } });
    made.live(worldWhere({ low: 0 }));
    await made.update({ max_hold_candles: 9.4, take_profit_pct: 3, cooldown_candles: 2 });
    expect(made.params()).toMatchObject({ max_hold_candles: 6, take_profit_pct: 0, cooldown_candles: 0 });
    const restarted = bot({ journal: made.journal, config: { playbook: { params: { max_hold_candles: 5 } } } });
    for (const name of PARAM_NAMES) expect(restarted.params()[name]).toBe(made.params()[name]);
  });
});

describe('the configuration', () => {
  const blackout = (from, to) => ({ limits: { blackouts: [{ from, to }] } });

  it.each([
    ['Fri 21:00', 'Mon 1:00', 'Fri 21:00 to Mon 01:00 UTC'],
    ['wednesday 23:00', 'THU 24:00 UTC', 'Wed 23:00 to Fri 00:00 UTC'],
    ['2027-01-27T13:00-05:00', '2027-01-27 21:00', '2027-01-27 18:00 to 2027-01-27 21:00 UTC'],
  ])('reads a blackout from %s to %s', (from, to, text) => {
    expect(parseConfig(blackout(from, to)).limits.blackouts.map(blackoutText)).toEqual([text]);
  });

  it.each([
    [blackout('2027-01-27T18:00Z', '2027-01-27T17:00Z'), /limits\.blackouts item 1\.to .* cannot end before it starts/],
    [blackout('Fri 21:00', 'Fri 20:00'), /limits\.blackouts item 1\.to .* cannot end before it starts/],
    [blackout('Fri 21:00', '2027-01-27T17:00Z'), /item 1\.to .* a weekly time/],
    [blackout('2027-02-30T18:00Z', '2027-03-27T17:00Z'), /item 1\.from .* like 2027-01-27T18:00Z/],
    [blackout('Fri 21:00'), /item 1\.to is missing/],
    [{ limits: { sides: 'up' } }, /limits\.sides .* both, long, short/],
    [{ playbook: { params: { max_hold_candles: 2.5 } } }, /max_hold_candles.* is 2\.5, but must be a whole number/],
    [{ playbook: { params: { take_profit_pct: { max: 5 } } } }, /take_profit_pct\.start is missing/],
  ])('refuses %j', (given, message) => {
    expect(() => parseConfig(given)).toThrow(message);
  });

  it.each([
    ['config/gold.yaml', /^(.*)$/s, 1],
    ['config/oil.yaml', /^(.*)$/s, 1],
    ['docs/strategy.md', /```yaml\n([^`]*)```/, 2],
  ])('in %s blacks out the weekend', (path, yaml, count) => {
    const { blackouts } = parseConfig(parse(yaml.exec(readFileSync(path, 'utf8'))[1])).limits;
    expect(blackouts).toHaveLength(count);
    expect(blackoutText(blackouts[0])).toBe('Fri 21:00 to Sun 23:00 UTC');
  });
});
