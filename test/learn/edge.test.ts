import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { plantedSignals, syntheticPrices } from '../../sim/learning/skill.ts';
import { challengerToPromote, nextEstimate, priorEstimate, tradingEdge } from '../../src/domain/edge.ts';
import { signalFor } from '../../src/domain/recorded-signal.ts';
import { Journal } from '../../src/journal/journal.ts';
import { calibrationOf } from '../../src/learn/edge/calibration.ts';
import { ceilingPct } from '../../src/learn/edge/ceiling.ts';
import { edgeHistory, edgeReport } from '../../src/learn/edge/report.ts';
import { seededRandom } from '../../src/lib/random.ts';
import { DAY_MS } from '../../src/lib/time.ts';
import { scratch } from '../support/cli.ts';
import { replayOf } from '../support/replay.ts';
import { bot, START, worldWhere } from './support.ts';

/** An estimate after so many days of returns with this annual Sharpe ratio before costs, and a deviation of 1%. */
function estimateOf({ sharpe, days = 365, seed = 1, tradingCost = 0, modelCost = 0 }) {
  const random = seededRandom(seed);
  let estimate = priorEstimate();
  for (let day = 0; day < days; day++) {
    const gross = 0.01 * (sharpe / Math.sqrt(365) + random.normal());
    estimate = nextEstimate(estimate, { gross, tradingCost, modelCost, trades: 1 });
  }
  return estimate;
}

describe('the estimate', () => {
  it('covers a Sharpe ratio drawn from its prior about 95 times in 100', () => {
    const random = seededRandom(9);
    const covered = Array.from({ length: 400 }, (_, seed) => {
      const sharpe = 3 * random.normal();
      const { low, high } = tradingEdge(estimateOf({ sharpe, days: 120, seed }));
      return low < sharpe && sharpe < high;
    }).filter(Boolean).length;
    expect(covered / 400).toBeGreaterThan(0.92);
    expect(covered / 400).toBeLessThan(0.99);
  });

  it('takes off costs in full, without waiting for evidence of them', () => {
    const [free, costly] = [0, 0.001].map((tradingCost) => tradingEdge(estimateOf({ sharpe: 0, tradingCost })).sharpe);
    expect(free - costly).toBeCloseTo(0.1 * Math.sqrt(365), 0);
  });

  it('grows less certain while an analyst is silent', () => {
    let estimate = estimateOf({ sharpe: 6 });
    expect(tradingEdge(estimate).verdict).toBe('strong');
    for (let day = 0; day < 1000; day++) estimate = nextEstimate(estimate, null);
    expect(tradingEdge(estimate)).toMatchObject({ days: 365, verdict: 'likely' });
  });
});

describe('promotion', () => {
  const named = (name, fields) => ({ name, estimate: estimateOf(fields) });
  const poor = estimateOf({ sharpe: -4, seed: 2 });

  it.each([
    ['goes to the best of those with an edge', poor, [named('a', { sharpe: 6 }), named('b', { sharpe: 9 })], 'b'],
    ['needs an edge, and not only a lead', poor, [named('a', { sharpe: 0 })], undefined],
    ['needs a lead, and not only an edge', estimateOf({ sharpe: 8 }), [named('a', { sharpe: 8.5 })], undefined],
    ['needs 30 days', poor, [named('a', { sharpe: 40, days: 29 })], undefined],
    ["counts the model's cost", poor, [named('a', { sharpe: 6, modelCost: 0.004 })], undefined],
  ])('%s', (_, inCharge, challengers, winner) => {
    expect(challengerToPromote(inCharge, challengers)?.name).toBe(winner);
  });
});

describe('the test of confidence', () => {
  const verdictOf = (skill, seed, days = 120) => {
    const random = seededRandom(seed);
    const series = syntheticPrices(days, random);
    return calibrationOf(plantedSignals(series, [skill], random), series).verdict;
  };

  it('seldom finds meaning in noise, although hourly signals overlap', () => {
    const verdicts = Array.from({ length: 100 }, (_, seed) => verdictOf(0, seed));
    expect(verdicts.filter((verdict) => verdict !== 'no_sign').length).toBeLessThanOrEqual(8);
  });

  it('tells skill from its opposite, given enough days', () => {
    expect([verdictOf(0.8, 1), verdictOf(-0.8, 1), verdictOf(0.8, 1, 20)]).toEqual([
      'informative',
      'inverted',
      'too_early',
    ]);
  });
});

/** The real loop, with an analyst whose skill changes in equal steps through the days. */
function replayWith(skills, { days = 60 * skills.length, shiftMs = 0, ...options } = {}) {
  const random = seededRandom(3);
  const series = syntheticPrices(days, random);
  series.time = series.time.map((time) => time + shiftMs);
  const signals = new Map(plantedSignals(series, skills, random).map((signal) => [signal.time, signal]));
  const script = ({ time, position }) => signals.has(time) && signalFor(signals.get(time), position?.side ?? null);
  return replayOf({ series, script: (input) => script(input) || 'hold', ...options });
}

const moves = (events) => events.filter(({ type }) => type === 'size').map(({ from, to }) => [from, to]);
const sizes = (journal) =>
  new Set(journal.decisions.list().map(({ time }) => journal.decisions.at(time).input.playbook.params.base_pos_pct));
const minOf = (min) => ({ playbook: { params: { base_pos_pct: { min } } } });

describe('the ceiling on size', () => {
  it('sinks without an edge, returns with one, and only then lets a proposal go above the start', async () => {
    const { events, journal, setup } = await replayWith([-0.2, 0.7, 0.7]);
    expect(moves(events)).toEqual([
      [10, 2],
      [2, 10],
      [10, 15],
    ]);
    expect(events.find(({ type }) => type === 'size').edge).toMatch(/^No edge shows: 14 days .*interval -[\d.]+ to /);
    expect([...sizes(journal)]).toEqual([10, 2, 13.25, 15]);

    // A daemon reads the same signals from its journal, where a replay holds them in memory.
    const inMemory = edgeHistory(journal, setup);
    journal.db.exec("DELETE FROM scorecards; DELETE FROM edge_days; UPDATE decisions SET analyst = 'rules'");
    expect(edgeHistory(journal, setup)).toEqual(inMemory.map((day) => ({ ...day, size_ceiling_pct: null })));
    expect(new Set(inMemory.map((day) => day.size_ceiling_pct))).toEqual(new Set([10, 2, 15]));
  });

  it('sends no order with a minimum of 0 until an edge shows', async () => {
    const { events, trades, decisions } = await replayWith([-0.2, 0.7], { config: minOf(0) });
    expect(moves(events)[0]).toEqual([0, 10]);
    expect(decisions.some(({ blocked_by }) => blocked_by === 'no_edge')).toBe(true);
    expect(Date.parse(trades[0].opened_at)).toBeGreaterThan(START + 60 * DAY_MS);
  });

  it('is absent from a frozen replay', async () => {
    const { journal, setup } = await replayWith([-0.2], { days: 30, frozen: true, config: minOf(0) });
    expect([...sizes(journal), ceilingPct(journal, setup)]).toEqual([10, null]);
  });

  it("stays high enough for the venue's smallest order", async () => {
    const config = { paper: { equity: 1000, min_quantity: 0.5 } };
    const { journal, setup, decisions } = await replayWith([-0.2], { days: 30, config });
    expect(ceilingPct(journal, setup)).toBeGreaterThan(2);
    expect(ceilingPct(journal, setup)).toBeLessThan(10);
    expect(decisions.filter(({ blocked_by }) => blocked_by === 'min_order')).toEqual([]);
  });

  it('treats days before the training cutoff as a dry run, and starts again after it', async () => {
    // This model's training data ends with February 2025.
    const analyst = 'claude-haiku-4-5';
    const before = await replayWith([0.7], { days: 90, shiftMs: -40 * DAY_MS, analyst });
    expect(edgeReport(before.journal, before.setup)).toMatchObject({ remembered: true, size_ceiling_pct: 10 });
    expect(edgeReport(before.journal, before.setup).sentence).toContain('no evidence');

    const across = await replayWith([0.7], { days: 70, analyst });
    expect(edgeReport(across.journal, across.setup)).toMatchObject({
      remembered: false,
      verdict: 'too_early',
      days: 11,
    });
  });

  it('holds a raise for approval with real money, and allows none before the evidence is in', async () => {
    const made = bot({ config: { playbook: { approval: 'riskier' } } });
    made.live(worldWhere({ low: 0 }));
    await made.update({ base_pos_pct: 13 });
    expect(made.briefings[0].ranges.base_pos_pct).toEqual({ min: 10, max: 10 });

    made.clock.time += 7 * DAY_MS;
    const restarted = bot({
      config: { playbook: { approval: 'riskier' } },
      journal: made.journal,
      now: made.clock.time,
    });
    expect(await restarted.update({ base_pos_pct: 13 })).toMatchObject({
      outcome: 'awaiting_approval',
      changes: ['base_pos_pct 10 → 13'],
    });
    expect([moves(restarted.events), restarted.params().base_pos_pct]).toEqual([[[10, 15]], 10]);
  });
});

it('gives a journal from the first release an estimate from the signals that it holds', () => {
  const path = join(scratch(), 'old.db');
  const old = new Database(path);
  old.exec(readFileSync(join(import.meta.dirname, '../journal/journal-0.1.0.sql'), 'utf8'));
  // The journal's signals all lie within one day, so a decision on the next day is added to end it.
  old.exec(`INSERT INTO decisions SELECT NULL, time + ${DAY_MS}, timeframe_ms, analyst, 0, 'hold', 'none', 0, 'neutral',
    'no_data', '', NULL, 0, 'stale_data', NULL, 1, 0, NULL FROM decisions LIMIT 1`);
  old.close();
  const journal = new Journal(path);
  const report = edgeReport(journal, journal.setup());
  expect(report.days).toBe(1);
  expect(report.sentence).toMatch(/95% interval/);
  journal.close();
});
