import { expect, it } from 'vitest';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { createModel } from '../../src/adapters/models/index.ts';
import { parseConfig } from '../../src/config/load.ts';
import { Alerts } from '../../src/domain/events.ts';
import { createLearner } from '../../src/learn/learner.ts';
import { modelProposer } from '../../src/learn/prompt.ts';
import { botThatShouldRaiseItsFloor, rule } from './support.ts';

it('takes a model through the SDK from a malformed answer and a bad idea to an adoption', async () => {
  const { journal, setup, clock, params } = botThatShouldRaiseItsFloor();
  const sim = createClaudeSim().next(
    'propose',
    { answer: { params: { ...params(), hard_stop_pct: 'wide' } } },
    { answer: { params: { ...params(), min_confidence: -5 }, rules: [rule()] } },
    { answer: { params: { ...params(), min_confidence: 72.5 }, rules: [] } },
  );
  const emit = () => {};
  const access = { config: parseConfig({}), env: sim.env, fetch: sim.fetch };
  const model = createModel({ ...access, journal, clock, alerts: new Alerts(emit) });
  const learner = createLearner({ setup, journal, clock, emit, proposer: modelProposer(model, setup) });
  await learner.update();

  expect(sim.rejections).toEqual([]);
  expect(learner.playbook()).toMatchObject({ version: 2, params: { min_confidence: 72.5 }, rules: [{ id: 'r1' }] });
  const { user, schema } = sim.asked('propose').at(-1);
  expect(Object.keys(schema.properties)).toEqual(['rules', 'params']);
  expect(user).toMatch(/1\. .*hard_stop_pct.*\n2\. min_confidence 65 → 57.5: Behind on the shown days.*-5 was clamped/);
  expect(user).not.toMatch(/held.out/i);
});
