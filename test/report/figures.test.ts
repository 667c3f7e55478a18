import { describe, expect, it } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { CallStore } from '../../src/journal/calls.ts';
import { DAY_MS, HOUR_MS, iso } from '../../src/lib/time.ts';
import { checklistOf } from '../../src/report/figures/checklist.ts';
import { curveOf } from '../../src/report/figures/curve.ts';
import { computeFigures } from '../../src/report/figures/figures.ts';
import { sharpeMargin } from '../../src/report/figures/result.ts';
import { signalFigures } from '../../src/report/figures/signals.ts';
import { leadOverFrozen, verdictOf } from '../../src/report/figures/verdict.ts';
import { tradeDetailsOf } from '../../src/report/views/trade-details.ts';
import { FIRST, NO_COSTS, replayOf, START, warmedUp } from '../support/replay.ts';
import { NOW, oneTrade, syntheticReplay } from './journals.ts';

const GOOD = {
  mode: 'paper',
  analyst: 'claude-sonnet-5-6',
  to: '2025-03-01T00:00:00Z',
  days: 45,
  trades: 40,
  sharpe: 1.5,
  return_after_model_cost_pct: 3,
  playbook_versions: 1,
};

describe('the verdict', () => {
  it.each([
    [{ trades: 29, sharpe: 9 }, 'Too few trades to tell'],
    [{}, 'In profit, but it could be luck'],
    [{ days: 730 }, 'In profit, by more than luck explains'],
    [{ days: 730, mode: 'demo' }, 'Not a real result: synthetic prices'],
    [{ days: 730, return_after_model_cost_pct: -0.1 }, 'Not making money'],
    [{ days: 730, sharpe: -1.5, return_after_model_cost_pct: -9 }, 'Losing, by more than luck explains'],
  ])('on %o is "%s"', (change, headline) => {
    expect(verdictOf({ ...GOOD, ...change }, [], null).headline).toBe(headline);
  });

  it('says how far learning has left the frozen parameters', () => {
    expect(
      verdictOf({ ...GOOD, playbook_versions: 9 }, [GOOD.to, GOOD.to], { points: -1.5, stop: null }).learning,
    ).toMatch(/changed 2 times.*1\.5 points behind/);
  });

  it.each([
    ['the frozen line', 1.5, null, 0, /stopped the first parameters on 2025-01-02.*then stood 1\.0 points behind/],
    ['the bot', 2.5, '2025-01-01T12:00:00Z', 0, /stopped the bot on 2025-01-01.*then stood 2\.0 points ahead/],
    ['the frozen line before any change', 1.5, null, 2, /before any change, so there is no period/],
  ])('compares only up to the day on which the breaker stopped %s', (_, frozenDay, botTrip, changeDay, sentence) => {
    const curve = [0, -3, -16, -9].map((botPct, day) => ({
      time: START + day * DAY_MS,
      botPct,
      frozenPct: [0, -5, -15, -15][day],
    }));
    const summary = { ...GOOD, playbook_versions: 2, drawdown_tripped_at: botTrip };
    const lead = leadOverFrozen(summary, curve, START + frozenDay * DAY_MS);
    expect(verdictOf(summary, [iso(START + changeDay * DAY_MS)], lead).learning).toMatch(sentence);
  });

  it('claims no lead over the frozen parameters while only rules have changed', () => {
    expect(verdictOf({ ...GOOD, playbook_versions: 3 }, [], { points: 2, stop: null }).learning).toMatch(
      /^Only the playbook's rules/,
    );
  });

  it('puts a wide margin on a month, and a narrower one on a year', () => {
    expect(sharpeMargin({ sharpe: 1, days: 30 })).toBeCloseTo(6.84, 2);
    expect(sharpeMargin({ sharpe: 1, days: 365 })).toBeCloseTo(1.96, 2);
  });
});

describe('the checklist', () => {
  const failing = ({ summary = {}, ...change }) => {
    const learning = { parameter_changes: ['2025-01-20T00:00:00Z', '2025-02-25T00:00:00Z'], params: [] };
    const evidence = { daysDecided: 45, deepestPct: 6, calls: { calls: 100, failed: 5 }, learning, ...change };
    const { lines, passed } = checklistOf({ ...evidence, summary: { ...GOOD, ...summary } });
    const names = lines.filter((line) => !line.passed).map(({ name }) => name);
    expect(passed).toBe(names.length === 0);
    return names;
  };

  it.each([
    ['a good paper record', {}, []],
    ['a replay, however long', { summary: { mode: 'replay' }, daysDecided: 700 }, ['days']],
    ['a demo', { summary: { mode: 'demo' } }, ['days']],
    ['a daemon that was mostly switched off', { daysDecided: 12 }, ['days']],
    ['29 trades', { summary: { trades: 29 } }, ['trades']],
    ['a profit that the model cost ate', { summary: { return_after_model_cost_pct: -0.5 } }, ['profit']],
    ['a Sharpe ratio of 0.99', { summary: { sharpe: 0.99 } }, ['sharpe']],
    ['a drawdown of 20.1%', { deepestPct: 20.1 }, ['drawdown']],
    ['6% of calls failing', { calls: { calls: 100, failed: 6 } }, ['calls']],
    ['two changes in a fortnight', { learning: { parameter_changes: [GOOD.to, GOOD.to], params: [] } }, ['playbook']],
    ['a swing', { learning: { parameter_changes: [], params: [{ name: 'x', swung_at: GOOD.to }] } }, ['playbook']],
  ])('judges %s', (_, change, names) => expect(failing(change)).toEqual(names));
});

describe('the equity curve', () => {
  const closes = (equities, stepMs = HOUR_MS) =>
    equities.map((equity, index) => ({ time: START + index * stepMs, equity, price: 50 + index }));

  it('takes model cost from the bot and the frozen line, from when it was spent', () => {
    const [first, second, third] = curveOf({
      capital: 1000,
      closes: closes([1000, 1020, 1010]),
      frozen: [
        { time: START, equity: 1000 },
        { time: START + 2 * HOUR_MS, equity: 990 },
      ],
      modelCosts: [{ time: START + 1, costUsd: 10 }],
    });
    expect(first).toMatchObject({ botPct: 0, holdPct: 0, frozenPct: 0 });
    expect(second).toMatchObject({ botPct: expect.closeTo(1), holdPct: expect.closeTo(2), frozenPct: null });
    expect(third).toMatchObject({ botPct: 0, frozenPct: expect.closeTo(-2), drawdownPct: expect.closeTo(0.99) });
  });

  it('keeps the deepest trough when it thins years to days', () => {
    const equities = Array(17_000).fill(1000).with(5003, 800);
    const curve = curveOf({ capital: 1000, closes: closes(equities), frozen: [], modelCosts: [] });
    expect(curve.length).toBeLessThan(800);
    expect(Math.max(...curve.map(({ drawdownPct }) => drawdownPct))).toBeCloseTo(20);
  });
});

describe('what price did after signals', () => {
  // The horizon of a day is then 12 candles.
  const STEP_MS = 2 * HOUR_MS;
  const rising = Array.from({ length: 40 }, (_, index) => ({ time: index * STEP_MS, equity: 0, price: 100 + index }));
  const call = (index, more) => ({ time: index * STEP_MS, price: 100 + index, action: 'hold', executed: 0, ...more });

  it('counts overlapping windows once, and leaves out those that have not ended', () => {
    const calls = rising.map((_, index) => call(index, { direction: index < 12 ? 'short' : 'long', confidence: 75 }));
    expect(signalFigures(calls, rising, STEP_MS).confidence).toMatchObject([
      { from: 70, to: 80, mean_confidence: 75, signals: 40, scored: 3, hit_rate_pct: expect.closeTo(66.67) },
    ]);
  });

  it('does not judge a signal by the price at which a daemon came back after downtime', () => {
    const closes = rising.filter((_, index) => index < 3 || index >= 20);
    const calls = [call(0, { direction: 'short', confidence: 75 }), call(20, { direction: 'long', confidence: 75 })];
    expect(signalFigures(calls, closes, STEP_MS).confidence).toMatchObject([
      { signals: 2, scored: 1, mean_move_pct: expect.closeTo(10) },
    ]);
  });

  it("measures a blocked signal in its action's direction", () => {
    const blocked = call(0, { action: 'open_short', direction: 'none', confidence: 90, blockedBy: 'conflict' });
    expect(signalFigures([blocked], rising, STEP_MS)).toMatchObject({
      blocked_by_conflict: { scored: 1, hit_rate_pct: 0, mean_move_pct: expect.closeTo(-12) },
      executed: { signals: 0, mean_move_pct: null },
    });
  });
});

describe('the caveats name', () => {
  const caveats = ({ journal, setup }, change = {}) => {
    const { figures } = computeFigures(journal, { ...setup, ...change }, NOW);
    return Object.fromEntries(figures.caveats.map(({ name, title, text }) => [name, `${title}. ${text}`]));
  };

  it('synthetic data and the rules analyst', async () => {
    const found = caveats(await syntheticReplay(20));
    expect(found.mode).toMatch(/^Synthetic data/);
    expect(found.rules_analyst).toMatch(/^No model was asked/);
    expect(found.funding).toBeUndefined();
  });

  it('missing news and funding', async () => {
    const found = caveats(await syntheticReplay(20, { headlines: [], funding: [] }));
    expect(found.news).toMatch(/^News is missing.*100%/);
    expect(found.funding).toMatch(/no rates for this period/);
  });

  it('funding that ends early', async () => {
    const funding = Array.from({ length: 31 }, (_, index) => ({ time: START + index * 8 * HOUR_MS, rate: 0.0001 }));
    expect(caveats(await syntheticReplay(20, { funding })).funding).toMatch(/no rates for 10 days/);
  });

  it('news that ends early, in a lean journal as in a full one', async () => {
    const headlines = Array.from({ length: 20 }, (_, index) => ({
      time: START + index * 12 * HOUR_MS,
      title: `Bitcoin story ${index}`,
      source: 'wire',
      url: '',
    }));
    const [full, lean] = [
      await syntheticReplay(20, { headlines }),
      await syntheticReplay(20, { headlines, lean: true }),
    ];
    expect(caveats(full).news).toMatch(/^News is missing\. \d+ of 381 candles \([4-6]\d%\) were decided/);
    expect(caveats(lean)).toEqual(caveats(full));
  });

  it('a frozen line that its breaker stopped', async () => {
    const config = { limits: { max_daily_loss_pct: 1.7, max_drawdown_pct: 2 } };
    const series = warmedUp([100, 80, ...Array(48).fill(80)]);
    const { journal, setup } = await replayOf({ series, script: ['open_long'], config });
    expect(computeFigures(journal, setup, NOW).figures.summary.frozen_tripped_at).toBe(iso(FIRST + HOUR_MS));
  });

  it('dates that the model may have been trained on, and only those', async () => {
    const run = await oneTrade();
    expect(caveats(run, { analyst: 'claude-haiku-4-5' }).training_data).toMatch(/before 2025-03-01/);
    expect(caveats(run, { analyst: 'some-new-model' }).training_data).toMatch(/these dates/);
    run.journal.db.exec(`UPDATE equity SET time = time + ${90 * DAY_MS}`);
    expect(caveats(run, { analyst: 'claude-haiku-4-5' }).training_data).toBeUndefined();
  });
});

it("ends the bot's line at the summary's return after model cost", async () => {
  const { journal, setup } = await oneTrade();
  journal.store(CallStore).begin({ time: FIRST, purpose: 'decide', model: 'm', costUsd: 50, system: '', user: '' });
  const { figures, curve } = computeFigures(journal, setup, NOW);
  expect(figures.summary.return_pct - figures.summary.return_after_model_cost_pct).toBeCloseTo(0.5);
  expect(curve.at(-1).botPct).toBeCloseTo(figures.summary.return_after_model_cost_pct, 9);
});

it('counts model cost in the deepest drawdown, as the chart does', async () => {
  const { journal, setup } = await oneTrade();
  const call = { time: FIRST, purpose: 'decide', model: 'm', costUsd: setup.capital / 4, system: '', user: '' };
  journal.store(CallStore).begin(call);
  const { summary, checklist } = computeFigures(journal, setup, NOW).figures;
  expect(summary.max_drawdown_after_model_cost_pct).toBeCloseTo(25);
  expect(checklist.lines.find(({ name }) => name === 'drawdown').passed).toBe(false);
});

it('reports candles that an outage left unanswered, and counts them as failed calls', async () => {
  const down = { ok: false, failure: 'unavailable', detail: 'down', costUsd: 0, callId: null };
  const { journal, setup } = await replayOf({ series: warmedUp([100, 100, 100]), script: ['hold', down, down] });
  const { caveats, checklist } = computeFigures(journal, { ...setup, analyst: 'a-model' }, NOW).figures;
  expect(caveats.find(({ name }) => name === 'unanswered').text).toMatch(/^2 of 4 candles/);
  expect(checklist.lines.at(-1)).toMatchObject({ passed: false, detail: '2 of 2 calls (100.0%)' });
});

it('ends every figure and line where the budget ran out', async () => {
  const spent = { ok: false, failure: 'budget', detail: 'spent', costUsd: 0, callId: null };
  const market = syntheticMarket({ seed: 3, days: 20 });
  const endsAt = START + 8 * DAY_MS;
  const script = ({ time }) => (time < endsAt - HOUR_MS ? 'hold' : time < endsAt ? 'open_long' : spent);
  const { journal, setup, summary, trades } = await replayOf({ ...market, funding: [], script, config: NO_COSTS });
  const { figures, curve } = computeFigures(journal, setup, NOW);
  const closeAt = (time) => market.series.close[market.series.time.indexOf(time) - 1];
  expect(summary.to).toBe(iso(endsAt));
  expect(summary.buy_and_hold_pct).toBeCloseTo((closeAt(endsAt) / closeAt(FIRST) - 1) * 100, 9);
  expect(trades).toMatchObject([{ exit_reason: 'end_of_data', exit_price: expect.closeTo(closeAt(endsAt), 6) }]);
  expect(curve.at(-1).frozenPct).toBeCloseTo(curve.at(-1).botPct, 6);
  expect(figures.caveats.find(({ name }) => name === 'budget').text).toMatch(
    /ended on 2025-01-09 with 289 candles left/,
  );
});

it("gives a trade's details: each decision, fill and stop", async () => {
  const [story] = tradeDetailsOf((await oneTrade()).journal, 10);
  expect(story.steps.map(({ signal }) => signal.action)).toEqual(['open_long', 'add_long', 'close']);
  expect(story.steps[0].shown.snapshot.price).toBe(100);
  expect(story.fills.map(({ role, price }) => [role, price])).toEqual([
    ['entry', 100],
    ['add', 101],
    ['exit', 101.5],
  ]);
  expect(story.stops[0]).toEqual([FIRST, 98]);
  expect(story.stops.at(-1)[1]).toBeGreaterThan(98);
});
