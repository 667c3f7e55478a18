import { expect, it } from 'vitest';
import { createLearner } from '../../src/learn/learner.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/lib/time.ts';
import { bot, botThatShouldRaiseItsFloor, rule } from './support.ts';

const twoReviews = { playbook: { update: { reviews: 2 } } };

it('is due after enough reviews, across a restart', async () => {
  const first = bot({ config: twoReviews });
  first.learner.reviewed();
  expect(first.learner.due()).toBe(false);

  const second = bot({ config: twoReviews, journal: first.journal });
  second.learner.reviewed();
  expect(second.learner.due()).toBe(true);
  await second.update();
  expect(second.learner.due()).toBe(false);
});

it('is due when the time window ends, with no trade, and a restart does not reset it', () => {
  const { journal, clock } = bot();
  expect(bot({ journal, now: clock.time + 7 * DAY_MS - 1 }).learner.due()).toBe(false);
  expect(bot({ journal, now: clock.time + 7 * DAY_MS }).learner.due()).toBe(true);
});

it.each(['unavailable', 'budget'])('stays due, with growing pauses, while the model answers %s', async (failure) => {
  const made = bot();
  made.clock.time += 7 * DAY_MS;
  const pausesMs = [];
  while (pausesMs.length < 9) {
    await made.update({ failure });
    const failedAt = made.clock.time;
    while (!made.learner.due()) made.clock.time += MINUTE_MS;
    pausesMs.push(made.clock.time - failedAt);
  }
  expect(pausesMs.slice(0, 3)).toEqual([5, 10, 20].map((minutes) => minutes * MINUTE_MS));
  expect(pausesMs.at(-1)).toBe(6 * HOUR_MS);
  expect(made.history()).toHaveLength(1);
  expect(await made.update({ rules: [rule()] })).toMatchObject({ outcome: 'adopted' });
});

it('keeps the rules of the first try when the model goes down between tries', async () => {
  const made = botThatShouldRaiseItsFloor();
  await made.update({ min_confidence: 55, rules: [rule()] }, { failure: 'unavailable' });
  expect(made.learner.playbook()).toMatchObject({ params: { min_confidence: 65 }, rules: [{ id: 'r1' }] });
  expect(made.learner.due()).toBe(false);
});

it('counts reviews that arrive during an update toward the next', async () => {
  const made = bot({ config: twoReviews });
  await made.update(() => {
    made.learner.reviewed();
    made.learner.reviewed();
    return {};
  });
  expect(made.learner.due()).toBe(true);
});

it('is never due when frozen', () => {
  const { journal, setup, clock } = bot();
  const frozen = createLearner({ journal, setup, clock, frozen: true });
  clock.time += 100 * DAY_MS;
  expect(frozen.due()).toBe(false);
});
