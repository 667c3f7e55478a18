import { describe, expect, it } from 'vitest';
import { modelAnalyst } from '../../../src/adapters/models/analyst.ts';
import { PaperBroker } from '../../../src/adapters/paper/broker.ts';
import { rulesAnalyst } from '../../../src/adapters/rules/analyst.ts';
import { rulesProposer } from '../../../src/adapters/rules/proposer.ts';
import { replay } from '../../../src/backtest/replay.ts';
import { syntheticMarket } from '../../../src/backtest/synthetic.ts';
import { Alerts } from '../../../src/domain/events.ts';
import { createLearner } from '../../../src/learn/learner.ts';
import { modelProposer } from '../../../src/learn/prompt.ts';
import { HOUR_MS, YEAR_DAYS } from '../../../src/lib/time.ts';
import { archivedNews } from '../../../src/perceive/archive.ts';
import { inputWith, reviewInput, rig, setup } from './support.ts';

const market = (days) => syntheticMarket({ seed: 4, days, stepMs: HOUR_MS });

/** The real loop over `history`, asking the rig's model unless `parts` plugs in something else. */
function runLoop({ model, journal, clock }, history, parts = {}) {
  const { proposer = modelProposer(model, setup), ...others } = parts;
  const emit = () => {};
  clock.time = history.series.time[0];
  return replay({
    ...{ ...history, setup, journal, clock, emit, alerts: new Alerts(emit) },
    news: archivedNews(history.headlines, setup.symbol),
    broker: new PaperBroker(setup),
    analyst: modelAnalyst(model, setup, journal),
    learner: createLearner({ setup, journal, clock, emit, history, proposer }),
    ...others,
  });
}

it('cuts a wordy answer instead of refusing it', async () => {
  const { sim, model, journal } = rig();
  const long = 'word '.repeat(300);
  const tags = ['a', 'a', '', long, ...'bcdefgh'];
  sim.next('decide', { answer: { reason: long } }).next('review', { answer: { lesson: long, tags } });
  const analyst = modelAnalyst(model, setup, journal);

  expect((await analyst.decide(inputWith())).value.reason).toHaveLength(600);
  const { value } = await analyst.review(reviewInput);
  expect(value.lesson).toHaveLength(400);
  expect(value.tags).toEqual(['a', `${long.slice(0, 39)}…`, 'b', 'c', 'd', 'e']);
});

describe('in the loop', () => {
  it('trades, reviews and updates, and is shown its thesis, lessons and rules', async () => {
    const world = rig();
    await runLoop(world, market(20));

    expect(world.sim.rejections).toEqual([]);
    expect(world.calls.counts().failed).toBe(0);
    expect(world.journal.reviews.count()).toBeGreaterThan(3);
    const prompts = world.sim.asked('decide').map(({ user }) => user);
    for (const words of ['Thesis: "Simulated: the fast', 'when ema_fast crosses', 'avoid (on trial']) {
      expect(prompts.some((prompt) => prompt.includes(words))).toBe(true);
    }
  });

  it('asks the very same questions when run again', async () => {
    const [first, second] = [rig(), rig()];
    await runLoop(first, market(20));
    await runLoop(second, market(20));
    expect(first.sim.asked('propose')).not.toEqual([]);
    expect(second.sim.requests).toEqual(first.sim.requests);
  });

  it('holds on a reply that is cut off, refused or not JSON, and records a failure', async () => {
    const world = rig();
    const steps = [{ stopReason: 'max_tokens' }, { stopReason: 'refusal' }, { text: 'Buy now.' }];
    world.sim.always('decide', () => steps[world.sim.requests.length % steps.length]);
    const { decisions, blocked } = await runLoop(world, market(5));

    expect(blocked).toEqual({ analyst_failed: decisions });
    expect(world.journal.trades.closed()).toEqual([]);
    expect(world.journal.decisions.list(1)).toMatchObject([{ answered: false, signal: { action: 'hold' } }]);
  });

  it('is stopped out while the model is down, and reviews the trade when it is back', async () => {
    const world = rig();
    const { sim, journal, clock } = world;
    const backAt = () => (journal.trades.closed()[0]?.closedAt ?? Number.POSITIVE_INFINITY) + 6 * HOUR_MS;
    sim.next('decide', {});
    sim.always('any', () => (clock.now() < backAt() ? { error: 'overloaded' } : { answer: { action: 'hold' } }));
    await runLoop(world, market(20));

    expect(journal.trades.closed()).toMatchObject([{ exitReason: expect.stringMatching(/_stop$/) }]);
    expect(journal.reviews.of(1).createdAt).toBeGreaterThanOrEqual(backAt());
    expect(world.told()).toEqual(['model on', 'model off']);
  });

  it('keeps a decision prompt under 8,000 characters with a year of history and 20,000 headlines', async () => {
    const world = rig();
    const history = market(YEAR_DAYS);
    const headlines = Array.from({ length: 20_000 }, (_, index) => ({
      time: history.series.time[0] + Math.floor((index * YEAR_DAYS * 24 * HOUR_MS) / 20_000),
      title: `Bitcoin story ${index}: ${`fund${index} buys${index} coin${index} `.repeat(12)}`,
      source: 'A publisher with a rather long name',
      url: `https://news.example/${index}`,
    }));
    // The rules analyst trades the whole year, and the model is also asked every few days.
    const [rules, claude] = [rulesAnalyst(setup), modelAnalyst(world.model, setup, world.journal)];
    const decide = async (input) => {
      if (input.time % (73 * HOUR_MS) === 0) await claude.decide(input);
      return rules.decide(input);
    };
    const analyst = { name: rules.name, decide, review: (input) => rules.review(input) };
    await runLoop(world, { ...history, headlines }, { analyst, proposer: rulesProposer(setup), lean: true });

    const sizes = world.sim.requests.map(({ system, user }) => system.length + user.length);
    expect(world.journal.reviews.count()).toBeGreaterThan(50);
    expect(sizes.length).toBeGreaterThan(100);
    expect(Math.max(...sizes)).toBeGreaterThan(5000);
    expect(Math.max(...sizes)).toBeLessThan(8000);
  });
});
