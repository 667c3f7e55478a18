import { describe, expect, it } from 'vitest';
import { waitingEvaluator } from '../../src/learn/gate/evaluator.ts';
import { runTries } from '../../src/learn/tries.ts';
import { DAY_MS } from '../../src/lib/time.ts';
import { bot, botThatShouldRaiseItsFloor, rule, worldWhere } from './support.ts';

const newest = (made) => made.history().at(-1);

describe('the record says what became of parameters', () => {
  it('that a young journal could not test, even when the rules beside them were adopted', async () => {
    const event = await bot().update({ min_confidence: 70, hard_stop_pct: 50, rules: [rule()] });
    expect(event.reason).toContain('not tested: min_confidence 70, hard_stop_pct 50 (past its bound of 4).');
  });

  it('that were at their bound already', async () => {
    const made = botThatShouldRaiseItsFloor({ config: { playbook: { params: { hard_stop_pct: { max: 2 } } } } });
    await made.update({ hard_stop_pct: 3 });
    expect(newest(made).reason).toBe('Asked for, but not tested: hard_stop_pct 3 (past its bound of 2).');
  });

  it('that were left as they are after a malformed answer', async () => {
    const made = botThatShouldRaiseItsFloor();
    await made.update({ failure: 'invalid' }, {});
    expect(newest(made)).toMatchObject({ outcome: 'unchanged', reason: 'The analyst proposed no change.' });
    expect(made.events).toEqual([]);
  });

  it('whose cut in size is left to the ceiling', async () => {
    const made = bot();
    made.live(worldWhere({ low: 101, seed: 2 }));
    await made.update({ base_pos_pct: 7, hard_stop_pct: 2.8 }, {});
    expect(newest(made).reason).toContain('Asked for, but not tested: base_pos_pct 7.');
    expect(newest(made).evidence.tries[0]).toMatchObject({ passed: false, changes: ['hard_stop_pct 2 → 2.8'] });
  });
});

describe('the record says what became of a rule', () => {
  it('that came with a later try', async () => {
    const made = botThatShouldRaiseItsFloor();
    const event = await made.update({ min_confidence: 55 }, { rules: [rule()] });
    expect(event.changes).toEqual(['+ r1 (avoid) Do not chase.']);
  });

  it('that is known, empty or one too many', async () => {
    const made = bot();
    await made.update({ rules: [rule()] });
    const others = [1, 2, 3, 4].map((level) => rule({ when: `rsi14 < ${level}` }));
    const { reason } = await made.update({ rules: [rule(), rule({ text: ' ', when: null }), ...others] });
    expect(reason).toContain('Proposed again, and kept as first written: r1.');
    expect(reason).toContain('A rule with no text is left out.');
    expect(reason).toContain('at most 3 rules, which leaves out 1.');
  });

  it('whose unreadable condition was put right', async () => {
    const made = bot();
    await made.update({ rules: [rule({ when: 'RSI is over 70' })] });
    const event = await made.update({ rules: [rule({ id: 'r1' })] });
    expect(newest(made).rules).toMatchObject([{ id: 'r2', when: 'rsi14 > 70' }]);
    expect(event.reason).toContain('Rule r1 is dropped: it was written again with a condition.');
  });

  it('that was dropped not long ago', async () => {
    const made = bot();
    await made.update({ rules: [rule({ when: null })] });
    made.clock.time += 31 * DAY_MS;
    await made.update();
    await made.update({ rules: [rule({ when: null })] });
    expect(newest(made).reason).toMatch(/^"Do not chase." is left out: it was dropped as r1/);
  });
});

it('lets a rule cite only trades that the proposer was shown', async () => {
  const { setup, params } = bot();
  const value = { params: params(), rules: [rule({ reviews: [0, 9, 4, 4, 1.5] })] };
  const proposer = { propose: async () => ({ ok: true, value, costUsd: 0 }) };
  const briefing = { params: params(), trades: [{ id: 4 }, { id: 5 }, { id: 9 }] };
  const { drafts } = await runTries(
    proposer,
    briefing,
    waitingEvaluator(params(), 'it is young'),
    setup.playbook.params,
  );
  expect(drafts[0].reviews).toEqual([4, 9]);
});
