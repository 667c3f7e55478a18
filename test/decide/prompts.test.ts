import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { modelAnalyst } from '../../src/adapters/models/analyst.ts';
import { createModel } from '../../src/adapters/models/index.ts';
import { PaperBroker } from '../../src/adapters/paper/broker.ts';
import { ReplayClock } from '../../src/backtest/recorded-market.ts';
import { replay } from '../../src/backtest/replay.ts';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { parseConfig } from '../../src/config/load.ts';
import { setupOf } from '../../src/config/setup.ts';
import { maskAt } from '../../src/decide/mask.ts';
import { seriesOf } from '../../src/domain/candles.ts';
import { Alerts } from '../../src/domain/events.ts';
import { knowledgeCutoff } from '../../src/domain/model-catalog.ts';
import { NO_NEWS } from '../../src/domain/news.ts';
import { EvidenceStore } from '../../src/journal/evidence.ts';
import { Journal } from '../../src/journal/journal.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { modelProposer } from '../../src/learn/prompt.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { archivedNews } from '../../src/perceive/archive.ts';
import { paperDaemon } from '../support/daemon.ts';

const AFTER_CUTOFF = Date.UTC(2026, 10, 2);
const BEFORE_CUTOFF = Date.UTC(2025, 0, 6);

/** Returns 35 days of hourly candles from `start`, with each price passed through `change`. */
function market(start, change = (price) => price) {
  const { series, headlines } = syntheticMarket({ seed: 7, days: 35, stepMs: HOUR_MS });
  const shift = start - series.time[0];
  for (const name of ['open', 'high', 'low', 'close']) series[name] = series[name].map(change);
  return {
    series: { ...series, time: series.time.map((time) => time + shift) },
    headlines: headlines.map((headline) => ({ ...headline, time: headline.time + shift })),
    from: start + 31 * DAY_MS,
  };
}

/** Replays with the simulated model as `replay` does without `--db`, and returns what the model was asked. */
async function replayed({ series, headlines, from }, given = {}, overrides = {}) {
  const config = parseConfig({ playbook: { update: { reviews: 2 } }, ...given });
  const setup = setupOf(config, { mode: 'replay', ...overrides });
  const sim = createClaudeSim();
  const emit = () => {};
  const parts = { setup, emit, journal: new Journal(), clock: new ReplayClock(), alerts: new Alerts(emit) };
  parts.clock.time = from;
  const model = createModel({ ...parts, config, env: sim.env, fetch: sim.fetch });
  const history = { series, funding: [{ time: series.time[0], rate: 0 }] };
  await replay({
    ...{ ...parts, ...history, from, lean: true },
    news: headlines ? archivedNews(headlines, setup.symbol) : { at: () => NO_NEWS },
    broker: new PaperBroker(setup),
    analyst: modelAnalyst(model, setup, parts.journal),
    learner: createLearner({ ...parts, history, proposer: modelProposer(model, setup) }),
  });
  const asked = (purpose) => sim.asked(purpose).map(({ user }) => user);
  return { sim, setup, journal: parts.journal, asked };
}

const plain = await replayed(market(AFTER_CUTOFF));

it('docs/prompts.md shows a decision prompt exactly as it is sent', () => {
  const { system, user } = plain.sim
    .asked('decide')
    .find(({ user }) => /Thesis[\s\S]*Last exit[\s\S]*Lessons/.test(user));
  const page = readFileSync(new URL('../../docs/prompts.md', import.meta.url), 'utf8');
  const blocks = [...page.matchAll(/```text\n(.*?)\n```/gs)].map(([, text]) => text);
  expect(blocks).toEqual([system, user]);
});

it('shows the reviewer the course of the trade, and the proposer results by group', () => {
  const review = plain.asked('review').find((user) => user.includes("the analyst's signal"));
  expect(review).toMatch(
    /# Price path.*\nto .*[\s\S]*# Last closed candle before the exit\nprice [\s\S]*Reason for closing: "Sim/,
  );
  expect(plain.asked('review').join()).toContain('# Headlines during the trade');
  expect(plain.asked('propose').at(-1)).toMatch(
    /confidence in the 70s: \d+ of \d+ won[\s\S]*\nlong: [\s\S]*\nsignal: /,
  );
  expect(Object.keys(plain.sim.asked('decide')[0].schema.properties).join()).toMatch(/^reason,.*,action$/);
});

it('changes no earlier prompt when the future changes', async () => {
  // The cut lies inside a 4h candle and inside a day.
  const cut = 33 * 24 + 6;
  const changed = await replayed(market(AFTER_CUTOFF, (price, index) => (index < cut ? price : price * 1.3)));
  const before = cut - 31 * 24 + 1;
  expect(plain.asked('decide')[0]).toMatch(/change_30d_pct.*\ntrend_4h \w+, trend_1d \w+/);
  expect(changed.asked('decide').slice(0, before)).toEqual(plain.asked('decide').slice(0, before));
  expect(changed.asked('decide')[before]).not.toEqual(plain.asked('decide')[before]);
});

it.each([
  ['5m', 5 * MINUTE_MS],
  ['1h', HOUR_MS],
])('on %s candles, a daemon that restarts builds the same prompts as a replay', async (timeframe, stepMs) => {
  const length = (40 * DAY_MS) / stepMs;
  // Each candle has one price, so that a poll and a walk through the candle see the same stream.
  const candles = Array.from({ length }, (_, index) => {
    const price = Math.round(60_000 + index + 200 * Math.sin(index / 3) + 300 * Math.sin(index / 7));
    return { time: AFTER_CUTOFF + index * stepMs, open: price, high: price, low: price, close: price, volume: 10 };
  });
  const series = seriesOf(candles, stepMs);
  const from = candles[length - 41].time;
  const config = { timeframe, playbook: { update: { reviews: 100 } } };
  const rig = await paperDaemon({ startAt: from, venue: { candles: series, fundingRate: 0 }, config });
  for (let step = 0; step < 40; step++) {
    if (step % 17 === 16) await rig.restart();
    const { daemon } = rig.wired();
    await daemon.recordMarket();
    await daemon.learn();
    await daemon.cycle();
    await daemon.guard();
    rig.clock.advance(stepMs);
  }

  const { asked } = await replayed({ series, from }, config, { contract: rig.wired().setup.contract });
  for (const purpose of ['decide', 'review']) {
    const live = rig.claude.asked(purpose).map(({ user }) => user);
    expect(live.length).toBeGreaterThan(0);
    expect(live).toEqual(asked(purpose).slice(0, live.length));
  }
  expect(asked('decide')[39]).toMatch(/change_30d_pct[\s\S]*# Your last decisions[\s\S]*Last exit/);
});

describe("the owner's strategy", () => {
  const instructions = 'Trade only with the "daily" trend.\nNever add.';

  it('is told to the model, and its instructions start a new body of evidence', async () => {
    const on = (start) => ({ start, min: start, max: start });
    const params = { take_profit_pct: on(1), max_hold_candles: on(6), cooldown_candles: on(3) };
    const given = { analyst: { instructions }, limits: { sides: 'long' }, playbook: { params } };
    const { sim, setup, journal, asked } = await replayed(market(AFTER_CUTOFF), given);
    expect(sim.asked('decide').every(({ system }) => system.endsWith(instructions))).toBe(true);
    expect(asked('decide')[0]).toMatch(/take_profit_pct 1, max_hold_candles 6, cooldown_candles 3[\s\S]*only long/);
    expect(asked('decide').join()).toContain('The cooldown is still running');
    expect(plain.asked('decide').join()).not.toMatch(/take_profit|max_hold|cooldown|owner allows/);

    const firstFrom = (source) => journal.store(EvidenceStore).firstSignalTime(source, 0);
    const withText = (text) => setupOf(parseConfig({ analyst: { instructions: text } }));
    expect(firstFrom(withText(instructions.replace('\n', '\r\n')))).not.toBeNull();
    expect(firstFrom(withText('Trade against it.'))).toBeNull();
    expect(firstFrom(plain.setup)).toBeNull();
    expect(plain.setup.analyst).toBe(parseConfig({}).analyst.model);
    expect(knowledgeCutoff(setup.analyst)).toBe(knowledgeCutoff(plain.setup.analyst));
  });
});

describe("before the model's training cutoff", () => {
  it('a replay asks the same questions at any date and price level', async () => {
    const dated = (start, scale, title) => {
      const history = market(start, (price) => price * scale);
      return replayed({ ...history, headlines: history.headlines.map((headline) => ({ ...headline, title })) });
    };
    const one = await dated(BEFORE_CUTOFF, 1, 'Bitcoin tops $60,000 in February 2025');
    const other = await dated(BEFORE_CUTOFF - 700 * DAY_MS, 1 / 4, 'Bitcoin tops $15K in March 2023');
    for (const purpose of ['decide', 'review', 'propose']) {
      expect(one.asked(purpose).length).toBeGreaterThan(0);
      expect(one.asked(purpose)).toEqual(other.asked(purpose));
    }
  });

  const mask = maskAt(plain.setup, BEFORE_CUTOFF);

  it.each([
    ['Oil may top 80 after a 2.5% jump, its best since May', 'Oil may top # after a 2.5% jump, its best since #'],
    ['Bitcoin May Hit Six Figures by Dec. 25', 'Bitcoin May Hit # by #. #'],
    ['PEPE at $0.0000089 on 2024-03-05, up 30% in Q1', 'PEPE at $# on #, up 30% in #'],
    ['2024年3月5日比特币突破6.9万美元，剑指十万美元', '##比特币突破#美元，剑指#美元'],
  ])('the headline %j loses its dates and levels', (title, shown) => expect(mask.headline(title)).toBe(shown));

  it('a lesson keeps its thresholds', () => {
    expect(mask.text('When rsi14 > 70.5 near 65,000, 65000 or $80, wait 2%.')).toBe(
      'When rsi14 > 70.5 near #, # or #, wait 2%.',
    );
  });

  it('nothing is hidden from a daemon, and a model with no known cutoff never sees a date', () => {
    expect(maskAt({ ...plain.setup, mode: 'paper' }, BEFORE_CUTOFF).time(BEFORE_CUTOFF)).toBe('2025-01-06 00:00');
    expect(maskAt({ ...plain.setup, analyst: 'my-model' }, AFTER_CUTOFF).time(AFTER_CUTOFF)).toBe('00:00');
  });
});
