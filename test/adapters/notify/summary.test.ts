import { expect, test } from 'vitest';
import { reasonsFor } from '../../../src/learn/reasons/index.ts';
import { DAY_MS, HOUR_MS } from '../../../src/lib/time.ts';
import { blocked, decision, opening, review, START, trade } from './fixtures.ts';
import { harness } from './harness.ts';

test("the summary counts that day's trades and decisions, and ends with its lessons", async () => {
  const { chat, journal, setup, send, pass } = await harness();
  journal.trades.save({ ...trade, id: 1, closedAt: START - DAY_MS });
  journal.trades.save({ ...trade, id: 2 });
  journal.trades.save({ ...trade, id: 3, netPnl: 40 });
  const failed = decision({ action: 'hold' }, { answered: false, block: { rule: 'analyst_failed' } });
  [opening(), blocked('conflict'), failed, decision({ action: 'hold' })].forEach((event, hour) => {
    journal.decisions.add({ ...event.decision, time: START + hour * HOUR_MS }, HOUR_MS);
  });
  journal.reviews.add({ ...review().review, tradeId: 2, createdAt: START, analyst: 'rules', costUsd: 0 });
  await send();
  await pass(10 * HOUR_MS);
  expect(chat.texts('telegram')[0].split('\n').slice(1, 4)).toEqual([
    'Daily summary, for the 24 hours to 2025-03-02 00:00 UTC.',
    '2 trades closed, 1 of them won, net +14.81 USDT.',
    'Analyst claude-sonnet-5-6: 4 decisions, of which 1 acted on, 1 blocked and 1 unanswered. Model cost 0.00 USD.',
  ]);
  expect(chat.texts('telegram')[0]).toContain(reasonsFor(setup).unscored);
  expect(chat.texts('telegram')[0]).toMatch(/reviewed paper trade 2 .*\nLesson: Wait for a pullback\.$/);
});

test('it comes once a day at the chosen time, across restarts and downtime', async () => {
  const { chat, pass, restart } = await harness({ given: { notify: { daily_summary: '8:30' } } });
  for (let hour = 0; hour < 48; hour++) {
    await pass(HOUR_MS);
    await restart();
  }
  await pass(5 * DAY_MS);
  await pass(HOUR_MS);
  const ends = chat.texts('telegram').map((text) => /hours to (.*) UTC/.exec(text)[1]);
  expect(ends).toEqual(['2025-03-02 08:30', '2025-03-03 08:30', '2025-03-08 08:30']);
});

test('it can be turned off', async () => {
  const { chat, pass } = await harness({ given: { notify: { daily_summary: false } } });
  await pass(3 * DAY_MS, HOUR_MS);
  expect(chat.calls).toEqual([]);
});
