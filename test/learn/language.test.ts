import { expect, test } from 'vitest';
import { syntheticMarket } from '../../src/backtest/synthetic.ts';
import { playbookHistory } from '../../src/learn/history.ts';
import { rollback } from '../../src/learn/steer.ts';
import { replayOf } from '../support/replay.ts';

test("the gate's reasons follow the language, and stored ones show as they were written", async () => {
  const { journal, setup, events } = await replayOf({ ...syntheticMarket({ seed: 7, days: 90 }), language: 'zh' });
  const reasons = events.flatMap(({ type, reason }) => (type === 'playbook' ? reason.split('\n') : []));
  expect(reasons.join()).toContain('参数暂时不能调整');
  expect(reasons.join()).toContain('样本外');
  expect(reasons.filter((line) => !/\p{Script=Han}/u.test(line))).toEqual([]);

  rollback(journal, { ...setup, language: 'en' }, Date.now(), 1);
  expect(playbookHistory(journal, setup).at(-1).reason).toBe('A person rolled back to version 1.');
});
