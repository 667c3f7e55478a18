import { beforeAll, describe, expect, it } from 'vitest';
import { rulesProposer } from '../../src/adapters/rules/proposer.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { parseCondition } from '../../src/domain/condition.ts';
import { startParams, stepRanges } from '../../src/domain/parameters.ts';
import { SignalBacktest } from '../../src/domain/signal-backtest.ts';
import { EvidenceStore } from '../../src/journal/evidence.ts';
import { advanceFrozen, frozenLine } from '../../src/learn/frozen.ts';
import { JournalSignalHistory } from '../../src/learn/gate/signal-history.ts';
import { playbookHistory } from '../../src/learn/history.ts';
import { relevantLessons } from '../../src/learn/lessons.ts';
import { DAY_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { NO_COSTS, replayOf, warmedUp } from '../support/replay.ts';
import { START, setupWith } from './support.ts';

const market = (seed, days) => syntheticMarket({ seed, days, stepMs: 15 * MINUTE_MS });

const replayed = async (history, options) => (await replayOf({ ...history, ...options })).journal;

/** Every third day opens away from the last close. */
function withGaps(history) {
  const { time, open, high, low, close } = history.series;
  time.forEach((at, index) => {
    for (const prices of [open, high, low, close]) prices[index] *= 1 + 0.025 * (Math.floor(at / (3 * DAY_MS)) % 2);
  });
  return history;
}

it.each([
  ['the defaults', 1, {}],
  ['tight breakers', 2, { limits: { max_daily_loss_pct: 1.7, max_drawdown_pct: 3, loss_streak: { trades: 2 } } }],
  [
    'lot sizes and a wide trail',
    3,
    { paper: { quantity_step: 0.01 }, playbook: { params: { trail_giveback_pct: { start: 3 } } } },
  ],
])('the signal backtest makes the same trades as the loop, under %s', async (_, seed, config) => {
  const setup = setupWith(config, { mode: 'replay' });
  const journal = await replayed(withGaps(market(seed, 60)), { ...setup, frozen: true });
  const backtest = new SignalBacktest(startParams(setup.playbook.params), setup);
  await new JournalSignalHistory(journal, null).play(START, START + 60 * DAY_MS, [backtest]);

  const real = journal.trades.closed().filter(({ exitReason }) => exitReason !== 'end_of_data');
  expect(real.length).toBeGreaterThan(10);
  expect(backtest.trades.map(({ position, ...trade }) => ({ ...position, ...trade }))).toMatchObject(
    real.map(({ side, openedAt, adds, exitReason, netPnl }) => {
      return { side, openedAt, adds, exitReason, netPnl: expect.closeTo(netPnl, 3) };
    }),
  );
});

describe('a hole of 80 days', () => {
  /** Price is 101 before the hole, and `after` beyond it. */
  async function across(script, after) {
    const series = warmedUp([100, 101, after, after]);
    for (const index of [102, 103]) series.time[index] += 80 * DAY_MS;
    const run = await replayOf({ series, script, config: NO_COSTS, frozen: true });
    const backtest = new SignalBacktest(startParams(run.setup.playbook.params), run.setup);
    const signals = run.journal.store(EvidenceStore).signals(null, START, Number.MAX_SAFE_INTEGER);
    backtest.play({ candles: series, signals, funding: [] });
    const equities = [run.summary.end_equity, backtest.state.equities.at(-1)];
    return { ...run, backtest, equities: [...equities, frozenLine(run.journal, run.setup).points.at(-1).equity] };
  }

  it('earns nothing in the loop, the signal backtest or the frozen line', async () => {
    const { equities, tally } = await across(['open_long'], 250);
    expect(equities).toEqual(Array(3).fill(expect.closeTo(10_020, 6)));
    expect(tally).toMatchObject({ gaps: 0, holes: [{ from: '2025-01-05T06:00:00Z', to: '2025-03-26T06:00:00Z' }] });
  });

  it('discards a signal given just before it', async () => {
    const { trades, backtest } = await across(['hold', 'hold', 'open_long'], 101);
    expect([trades, backtest.state.position]).toEqual([[], null]);
  });
});

describe('after a replay with learning', () => {
  const setup = setupWith({}, { mode: 'replay' });
  let journal;
  beforeAll(async () => {
    journal = await replayed(market(5, 90), setup);
  });

  it('has learned nothing from the future', async () => {
    const changed = market(5, 90);
    for (const name of ['open', 'high', 'low', 'close']) changed.series[name].fill(100, 70 * 96);
    const verdicts = (from) =>
      playbookHistory(from, setup)
        .filter(({ created_at }) => Date.parse(created_at) <= START + 70 * DAY_MS)
        .map(({ changes, reason, evidence }) => ({ changes, reason, evidence }));
    expect(verdicts(await replayed(changed, { ...setup, lean: true }))).toEqual(verdicts(journal));
    expect(verdicts(journal).some(({ evidence }) => evidence?.held_out)).toBe(true);
  });

  it('gives the same frozen curve from a checkpoint as from the start', async () => {
    const whole = frozenLine(journal, setup).points;
    await advanceFrozen(journal, setup, START + 33.5 * DAY_MS);
    await advanceFrozen(journal, setup, START + 61 * DAY_MS);
    expect(frozenLine(journal, setup).points).toEqual(whole);
    expect(whole).toHaveLength(87);
    expect(whole[0].equity).toBe(10_000);
  });

  it('ignores a checkpoint that an earlier simulator computed', async () => {
    const whole = frozenLine(journal, setup);
    await advanceFrozen(journal, setup, START + 61 * DAY_MS);
    const { terms, until, books } = journal.state.get('playbook_frozen');
    const unversioned = JSON.stringify(JSON.parse(terms).slice(1));
    journal.state.set('playbook_frozen', { terms: unversioned, until, books: { ...books, realised: -5000 } });
    expect(frozenLine(journal, setup)).toEqual(whole);
  });

  it('offers the lesson of the most similar entry first, within the budget', () => {
    const trades = journal.store(EvidenceStore).reviewedTrades(60);
    const { id, lesson } = trades.findLast(({ mistake_type }) => mistake_type !== 'none');
    const { input } = journal.decisions.at(journal.trades.get(id).decisionTime);
    const now = { ...input, time: START + 90 * DAY_MS };
    expect(relevantLessons(journal, now, 600)[0]).toContain(lesson);
    expect(relevantLessons(journal, now, 150).join('').length).toBeLessThanOrEqual(150);
    expect(relevantLessons(journal, { ...now, time: START }, 600)).toEqual([]);
  });

  describe('the rules proposer', () => {
    const params = startParams(setup.playbook.params);
    const propose = async (briefing, language = 'en') => {
      const trades = journal.store(EvidenceStore).reviewedTrades(60);
      const ranges = stepRanges(params, setup.playbook.params);
      const empty = { params, ranges, trades, rules: [], droppedRules: [], turnedDown: [], failures: [] };
      return (await rulesProposer({ ...setup, language }).propose({ ...empty, ...briefing })).value;
    };

    it('writes a checkable rule from the reviews, in Chinese if asked', async () => {
      const [draft] = (await propose({}, 'zh-CN')).rules;
      expect(draft.text).toMatch(/做[多空]/);
      expect(parseCondition(draft.side, draft.when)).toMatchObject({ side: draft.side });
      expect(draft.reviews.length).toBeGreaterThanOrEqual(3);
    });

    it('lowers the floor when nothing trades, and never repeats a failed try', async () => {
      const failures = [];
      while (failures.length < 5) failures.push(await propose({ trades: [], failures }));
      expect(failures[0].params.min_confidence).toBe(57.5);
      expect(new Set(failures.map((failure) => JSON.stringify(failure.params))).size).toBe(5);
    });
  });
});
