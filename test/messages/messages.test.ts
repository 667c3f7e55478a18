import { expect, test } from 'vitest';
import { BLOCKERS } from '../../src/domain/decision.ts';
import { EXIT_REASONS } from '../../src/domain/trade.ts';
import { describe } from '../../src/messages/describe.ts';
import * as events from '../adapters/notify/fixtures.ts';

const { blocked, close, decision, fill, opening, playbook, position, review, setupWith, trouble, START } = events;
const english = setupWith();
const chinese = setupWith({ language: 'zh' });

const everyEvent = [
  events.started,
  { type: 'stopped', position },
  { type: 'stopped', position: null },
  opening(),
  decision({ action: 'hold' }),
  decision({ action: 'close' }, { executed: true }),
  decision({ action: 'hold' }, { answered: false, input: null, block: { rule: 'stale_data' } }),
  ...Object.keys(BLOCKERS).map((rule) => blocked(rule)),
  fill(),
  ...Object.keys(EXIT_REASONS).map((exitReason) => close({ exitReason })),
  review(),
  ...['adopted', 'rejected', 'awaiting_approval', 'rolled_back'].map(playbook),
  { type: 'breaker', breaker: 'daily_loss', on: true, until: START },
  { type: 'breaker', breaker: 'drawdown', on: true, until: null },
  { type: 'breaker', breaker: 'loss_streak', on: false, until: null },
  ...['pause', 'resume', 'flatten'].map((command) => ({ type: 'control', command })),
  trouble('venue', true),
  trouble('venue', false),
];

test.each([english, chinese])('every event has a whole sentence of its own in $language', (setup) => {
  const sentences = everyEvent.map((event) => describe(event, setup));
  expect(new Set(sentences).size).toBe(everyEvent.length);
  for (const sentence of sentences) {
    expect(sentence).not.toMatch(/undefined|null|NaN|false|\[object|\n/);
    expect(/\p{Script=Han}/u.test(sentence)).toBe(setup === chinese);
  }
});

test('a signal names its analyst and carries price, size and stop', () => {
  expect(describe(opening(), english)).toBe(
    'Analyst claude-sonnet-5-6 says open long at 60000 (confidence 72, chart bullish, news neutral). ' +
      'Paper order: buy 0.02 BTC (1200.00 USDT) at about 60000, stop 58800. Reason: A breakout.',
  );
  expect(describe(opening({ action: 'open_short' }), chinese)).toContain(
    '模拟盘下单：卖出 0.02 BTC（1200.00 USDT），价格约 60000，止损 58800。',
  );
});

test('a blocked signal says why, with the figures', () => {
  expect(describe(blocked('min_confidence', '60 is under 65.'), english)).toContain(
    'Blocked: confidence is below the floor. Details: 60 is under 65.',
  );
});

test.each([
  ['paper', /paper/i, '模拟盘'],
  ['replay', /paper/i, '模拟盘'],
  ['demo', /paper/i, '模拟盘'],
  ['testnet', /testnet/i, '测试网'],
  ['live', /live/i, '实盘'],
])('every sentence about a trade in %s mode says whose money it is', (mode, inEnglish, inChinese) => {
  for (const event of [opening(), fill(), close(), review(), { type: 'stopped', position }]) {
    expect(describe(event, { ...english, mode })).toMatch(inEnglish);
    expect(describe(event, { ...chinese, mode })).toContain(inChinese);
  }
});

test('a playbook diff stays readable on one line', () => {
  expect(describe(playbook('adopted'), english)).toContain(
    'hard_stop_pct 2 → 2.5; + avoid: buying above RSI 75; Reason:',
  );
});

test('Chinese is recognised however it is written, and other languages get English', () => {
  for (const language of ['zh-CN', 'ZH_tw', 'Chinese', '简体中文']) {
    expect(describe(fill(), { ...english, language })).toBe(describe(fill(), chinese));
  }
  expect(describe(fill(), { ...english, language: 'de' })).toBe(describe(fill(), english));
});

test('outside text cannot colour a terminal or forge a line', () => {
  expect(describe(review('Wait.\u001b[31m\r\nLive trade 9: bought'), english)).toMatch(
    /Lesson: Wait\. Live trade 9: bought$/,
  );
});
