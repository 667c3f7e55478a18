import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { PARAM_NAMES } from '../../src/domain/parameters.ts';
import { currentPlaybook } from '../../src/learn/history.ts';
import { bot, rule, setupWith, worldWhere } from './support.ts';

const OFF = { take_profit_pct: 0, max_hold_candles: 0, cooldown_candles: 0 };
const STARTS = {
  ...OFF,
  min_confidence: 65,
  base_pos_pct: 10,
  hard_stop_pct: 2,
  trail_activate_pct: 2,
  trail_giveback_pct: 1,
};

const tamper = ({ journal }, text) => journal.db.prepare('UPDATE playbook_versions SET params = ?').run(text);

it('stores the configured starts as version 1, once', () => {
  const { journal } = bot();
  const restarted = bot({ journal, config: { playbook: { params: { hard_stop_pct: { start: 3 } } } } });
  expect(restarted.history()).toMatchObject([{ version: 1, source: 'start', params: STARTS, rules: [] }]);
});

it('clamps and rounds on every read, and reads a stored non-number as its start', () => {
  const made = bot();
  tamper(made, '{"min_confidence":"99","base_pos_pct":900,"hard_stop_pct":1.234567,"trail_activate_pct":null}');
  expect(currentPlaybook(made.journal, made.setup).params).toEqual({
    ...STARTS,
    base_pos_pct: 10,
    hard_stop_pct: 1.2346,
  });
  tamper(made, 'not JSON');
  expect(currentPlaybook(made.journal, made.setup).params).toEqual(STARTS);
});

it('goes on learning when rules and proposals were damaged by hand', async () => {
  const made = bot();
  await made.update({ rules: [rule()] });
  made.journal.db.exec(`UPDATE playbook_rules SET condition = 'long when moon > 1', reviews = '', score = '{';
    UPDATE playbook_proposals SET rule_ids = '', evidence = ''`);
  const restarted = bot({ journal: made.journal });
  await restarted.update({ rules: [rule({ text: 'Another.' })] });
  expect(restarted.history().at(-1).rules).toMatchObject([{ id: 'r1', when: null }, { when: 'rsi14 > 70' }]);
});

it('obeys bounds that a person has narrowed since', () => {
  const narrowed = setupWith({ playbook: { params: { base_pos_pct: { start: 4, max: 4 } } } });
  expect(currentPlaybook(bot().journal, narrowed).params.base_pos_pct).toBe(4);
});

it('keeps to the bounds and the step, whatever is proposed', async () => {
  const world = worldWhere({ low: 73, days: 40 });
  const value = fc.oneof(fc.double(), fc.double({ min: 0, max: 100 }), fc.constantFrom('5', null));
  const proposal = fc.record(Object.fromEntries(PARAM_NAMES.map((name) => [name, value])), { requiredKeys: [] });

  const property = fc.property(fc.array(proposal, { minLength: 1, maxLength: 5 }), async (answers) => {
    const made = bot();
    made.live(world);
    await made.update(...answers);
    const stored = JSON.parse(
      made.journal.db.prepare('SELECT params FROM playbook_versions ORDER BY version DESC').pluck().get(),
    );
    for (const name of PARAM_NAMES) {
      const { min, max } = made.setup.playbook.params[name];
      stored[name] ??= OFF[name];
      expect(stored[name]).toBeGreaterThanOrEqual(min);
      expect(stored[name]).toBeLessThanOrEqual(max);
      expect(Math.abs(stored[name] - STARTS[name])).toBeLessThanOrEqual((max - min) / 4 + 1e-9);
    }
    expect(made.briefings.length).toBeLessThanOrEqual(5);
  });
  await fc.assert(property, { seed: 4, numRuns: 30 });
});
