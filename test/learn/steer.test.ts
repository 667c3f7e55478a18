import { describe, expect, it } from 'vitest';
import { playbookHistory, swingingNow } from '../../src/learn/history.ts';
import { exportPlaybook, importPlaybook, parsePlaybook } from '../../src/learn/portable.ts';
import { approve, pin, rollback, unpin } from '../../src/learn/steer.ts';
import { InputError } from '../../src/lib/errors.ts';
import { DAY_MS } from '../../src/lib/time.ts';
import { bot, botThatIsTooStrict, botThatShouldRaiseItsFloor, rule, setupWith, worldWhere } from './support.ts';

const person = (action, { journal, setup, clock }, ...rest) => action(journal, setup, clock.time, ...rest);

function setByHand(made, params) {
  const file = exportPlaybook(made.journal, made.setup);
  person(importPlaybook, made, { params: { ...file.params, ...params }, rules: [] });
}

describe('a rollback', () => {
  it('appends a version, which the daemon picks up and announces', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update({ min_confidence: 72.5, rules: [rule()] });
    person(rollback, made);
    made.learner.refresh();
    made.learner.refresh();
    expect(made.learner.playbook()).toMatchObject({ version: 3, params: { min_confidence: 65 }, rules: [] });
    expect(made.events.map(({ outcome }) => outcome)).toEqual(['adopted', 'rolled_back']);
    expect(made.history()[1].params.min_confidence).toBe(72.5);
  });

  it('goes further back each time, and refuses what does not exist', () => {
    const made = bot();
    for (const hard_stop_pct of [1, 3]) setByHand(made, { hard_stop_pct });
    expect(person(rollback, made).changes).toEqual(['hard_stop_pct 3 → 1']);
    expect(person(rollback, made).changes).toEqual(['hard_stop_pct 1 → 2']);
    expect(() => person(rollback, made)).toThrow(InputError);
    expect(() => person(rollback, made, 9)).toThrow('the newest is 5');
    expect(person(rollback, made, 1)).toMatchObject({ version: 5, changes: [] });
  });
});

describe('a choice made by a person outranks an update', () => {
  it('asks no model while pinned', async () => {
    const made = botThatShouldRaiseItsFloor();
    person(pin, made);
    await made.update({ min_confidence: 72.5 });
    expect(made.briefings).toEqual([]);
    person(unpin, made);
    expect(await made.update({ min_confidence: 72.5 })).toMatchObject({ outcome: 'adopted' });
  });

  it.each([
    ['pin', (made) => person(pin, made)],
    ['change', (made) => setByHand(made, { hard_stop_pct: 1 })],
  ])('sees a %s made while the model was thinking', async (_, stepIn) => {
    const made = botThatShouldRaiseItsFloor();
    await made.update(() => {
      stepIn(made);
      return { min_confidence: 72.5, rules: [rule()] };
    });
    expect(made.events[0]).toMatchObject({ outcome: 'rejected', reason: expect.stringContaining('A person') });
    expect(made.learner.playbook()).toMatchObject({ params: { min_confidence: 65 }, rules: [] });
  });

  it("scores a person's own choice, but does not undo it", async () => {
    const made = bot();
    setByHand(made, { min_confidence: 55 });
    made.live(worldWhere({ low: 65 }));
    await made.update();
    expect(made.history()[1].forward.t).toBeLessThan(-1.5);
    expect(made.params().min_confidence).toBe(55);
  });
});

describe('approval', () => {
  it('holds a riskier version in live, while its rules go on trial', async () => {
    const made = botThatIsTooStrict({}, { mode: 'live' });
    expect(await made.update({ min_confidence: 85, rules: [rule()] })).toMatchObject({ outcome: 'awaiting_approval' });
    expect(made.learner.playbook()).toMatchObject({
      version: 2,
      params: { min_confidence: 95 },
      rules: [{ id: 'r1' }],
    });

    expect(() => person(approve, made, 7)).toThrow('proposal 1 is');
    expect(person(approve, made)).toMatchObject({ version: 3, changes: ['min_confidence 95 → 85'] });
    expect(made.history().at(-1).evidence.held_out.ahead_pct).toBeGreaterThan(0);
    expect(() => person(approve, made)).toThrow('No proposal is waiting');
  });

  it('lets a safer version through in live', async () => {
    const made = botThatShouldRaiseItsFloor({ overrides: { mode: 'live' } });
    expect(await made.update({ min_confidence: 72.5 })).toMatchObject({ outcome: 'adopted' });
  });

  it('holds even a rule when set to all, and keeps only the newest proposal waiting', async () => {
    const made = bot({ config: { playbook: { approval: 'all' } } });
    await made.update({ rules: [rule()] });
    await made.update({ rules: [rule()] });
    expect(made.history().map(({ outcome }) => outcome)).toEqual(['adopted', 'lapsed', 'awaiting_approval']);
    expect(made.learner.playbook().rules).toEqual([]);
    expect(person(approve, made).changes).toEqual(['+ r1 (avoid) Do not chase.']);
  });

  it('stays on record when narrower bounds leave nothing of it to approve', async () => {
    const made = botThatIsTooStrict({}, { mode: 'live' });
    await made.update({ min_confidence: 85 });
    const setup = setupWith({ playbook: { params: { min_confidence: { start: 95, min: 95, max: 95 } } } });
    expect(person(approve, { ...made, setup })).toMatchObject({ version: 1, changes: [] });
    expect(made.history().at(-1)).toMatchObject({ proposal: 1, outcome: 'lapsed' });
  });

  it('lapses when the parameters it was tested against are replaced', async () => {
    const made = botThatIsTooStrict({}, { mode: 'live' });
    await made.update({ min_confidence: 85 });
    setByHand(made, { hard_stop_pct: 1 });
    expect(() => person(approve, made)).toThrow('No proposal is waiting');
  });
});

it('imports its own export, even a threshold as small as a cheap coin needs', async () => {
  const made = bot();
  await made.update({ rules: [rule({ when: 'macd_hist < -0.00000002' })] });
  const text = JSON.stringify(exportPlaybook(made.journal, made.setup));
  expect(parsePlaybook(text, 'playbook.json', 0).rules[0].condition.all[0].value).toBe(-0.00000002);
});

it.each([
  ['gained', null, 'rsi14 > 70'],
  ['lost', 'rsi14 > 70', null],
])('imports a rule that has only %s its condition', async (_, before, when) => {
  const made = bot();
  await made.update({ rules: [rule({ when: before })] });
  const file = exportPlaybook(made.journal, made.setup);
  const edited = JSON.stringify({ ...file, rules: [{ ...file.rules[0], side: 'long', when }] });
  person(importPlaybook, made, parsePlaybook(edited, 'playbook.json', 0));
  expect(made.history().at(-1).rules).toMatchObject([{ id: 'r2', when }]);
});

it('says what a version set, when bounds narrowed since then hide it', () => {
  const made = bot();
  setByHand(made, { hard_stop_pct: 4 });
  setByHand(made, { min_confidence: 70 });
  const narrowed = setupWith({ playbook: { params: { hard_stop_pct: { max: 2 } } } });
  const hidden = playbookHistory(made.journal, narrowed).map(({ out_of_bounds }) => out_of_bounds);
  expect(hidden).toEqual([{}, { hard_stop_pct: 4 }, {}]);
});

it('counts every trade when it scores a change of size', async () => {
  const made = bot();
  setByHand(made, { base_pos_pct: 12 });
  made.live(worldWhere({ low: 0, days: 60 }));
  await made.update();
  expect(made.history()[1].forward.differing_trades).toBeGreaterThan(10);
});

it('flags a parameter that swings back and forth, but not one that drifts or turns slowly', () => {
  const made = bot();
  for (const step of [1, 2, 3]) setByHand(made, { hard_stop_pct: step % 2 ? 3 : 2, min_confidence: 65 + step });
  expect(swingingNow(made.history())).toEqual(['hard_stop_pct']);
  made.clock.time += 200 * DAY_MS;
  setByHand(made, { hard_stop_pct: 2 });
  expect(swingingNow(made.history())).toEqual([]);
});
