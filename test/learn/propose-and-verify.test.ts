import { expect, it } from 'vitest';
import { proposeAndVerify } from '../../src/learn/propose-and-verify.ts';

const said = (value) => ({ ok: true, value, costUsd: 1, callId: null });
const failed = (failure) => ({ ok: false, failure, detail: 'no luck', costUsd: 1, callId: null });

async function run(answers, maxTries = undefined) {
  const handedBack = [];
  const outcome = await proposeAndVerify({
    propose: (failures) => answers[handedBack.push(failures) - 1],
    verify: (value) => ({ passed: value >= 10, feedback: `${value} against 10` }),
    maxTries,
  });
  return { ...outcome, feedback: handedBack.map((failures) => failures.map(({ feedback }) => feedback)) };
}

it('hands back every earlier failure, and stops at the first pass', async () => {
  expect(await run([1, 2, 10, 11].map(said))).toMatchObject({
    feedback: [[], ['1 against 10'], ['1 against 10', '2 against 10']],
    winner: { proposal: 10 },
    stop: 'passed',
    costUsd: 3,
  });
});

it('stops after five tries, or as many as it is told', async () => {
  const answers = [1, 2, 3, 4, 5, 10].map(said);
  expect(await run(answers)).toMatchObject({ winner: null, stop: 'out_of_tries', turns: { length: 5 } });
  expect(await run(answers, 6)).toMatchObject({ stop: 'passed' });
});

it('spends a try on an unusable answer, and says why next time', async () => {
  const { feedback, turns } = await run([failed('invalid'), said(10)]);
  expect(turns.map(({ passed }) => passed)).toEqual([false, true]);
  expect(feedback[1][0]).toContain('no luck');
});

it.each(['budget', 'unavailable'])('stops at once when the analyst fails with %s', async (failure) => {
  expect(await run([said(1), failed(failure), said(10)])).toMatchObject({ stop: failure, turns: { length: 1 } });
});
