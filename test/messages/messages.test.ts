import { expect, test } from 'vitest';
import { BLOCKERS } from '../../src/domain/decision.ts';
import { EXIT_REASONS } from '../../src/domain/trade.ts';
import { describe, describeInLines } from '../../src/messages/describe.ts';
import * as events from '../adapters/notify/fixtures.ts';

const {
  blocked,
  close,
  decision,
  entry,
  fill,
  opening,
  playbook,
  position,
  review,
  setupWith,
  stop,
  terms,
  trouble,
  START,
} = events;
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
  entry(),
  { ...entry(), role: 'add', partial: { filled: 0.02, ordered: 0.04 }, terms: { ...terms, stopRests: false } },
  { type: 'reduce', lot: entry().lot, terms },
  ...['armed', 'moved', 'terms'].map((change) => stop(60_588, change)),
  stop(58_800, 'terms'),
  ...['entry', 'exit'].map((role) => ({ type: 'pending', role, side: 'short', quantity: 0.02 })),
  { type: 'unfilled' },
  { type: 'size', from: 10, to: 2, edge: '' },
  ...['promoted', 'awaiting_approval', 'ended'].map((outcome) => {
    return { type: 'promotion', outcome, name: 'a', replaced: 'b', edge: { days: 90, sharpe: 2, low: 0.1, high: 3.9 } };
  }),
  ...[true, false].map((on) => ({ type: 'challenger', name: 'a', on, detail: '' })),
  ...['pending', 'unannounced'].map((follow) => ({ ...close(), follow })),
  ...Object.keys(EXIT_REASONS).map((exitReason) => close({ exitReason })),
  review(),
  ...['adopted', 'rejected', 'awaiting_approval', 'rolled_back'].map(playbook),
  { type: 'breaker', breaker: 'daily_loss', on: true, until: START },
  { type: 'breaker', breaker: 'drawdown', on: true, until: null },
  { type: 'breaker', breaker: 'loss_streak', on: false, until: null },
  ...['pause', 'resume', 'close', 'flatten'].map((command) => ({ type: 'control', command })),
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

test('Chinese carries the same figures as English', () => {
  const figures = (event, setup) =>
    describe(event, setup)
      .match(/\d+(?:\.\d+)?/g)
      ?.sort();
  for (const event of everyEvent) expect(figures(event, chinese)).toEqual(figures(event, english));
});

test('an entry leads with the action, and ends with the reason', () => {
  const event = { ...entry(), terms: { ...terms, takeProfit: 63_000, closesAt: START + 86_400_000 } };
  expect(describeInLines(event, english)).toEqual([
    'OPEN LONG: buy 0.02 BTC at 60000, stop 58800.',
    'At risk: 25.19 USDT with fees, 0.25% of equity.',
    'Trailing starts at 61200, 1% behind the best price.',
    'Take-profit at 63000.',
    'It closes at 2025-03-02 14:00 UTC at the latest.',
    'Paper trade 3 holds 0.02 BTC (1200.00 USDT) from 60000.',
    'Analyst claude-sonnet-5-6 says open long (confidence 72, chart bullish, news neutral).',
    'Reason: A breakout.',
  ]);
  expect(describeInLines(event, chinese)[0]).toBe('【开多】买入 0.02 BTC，价格 60000，止损 58800。');
});

test('a blocked signal leads with the block, and gives its figures', () => {
  expect(describe(blocked('min_confidence', '60 is under 65.'), english)).toMatch(
    /^NO TRADE: confidence is below the floor\. .* Details: 60 is under 65\./,
  );
});

test.each([
  ['paper', /paper/i, '模拟盘'],
  ['replay', /paper/i, '模拟盘'],
  ['demo', /paper/i, '模拟盘'],
  ['testnet', /testnet/i, '测试网'],
  ['live', /live/i, '实盘'],
])('every sentence about a trade in %s mode says whose money it is', (mode, inEnglish, inChinese) => {
  for (const event of [opening(), entry(), fill(), close(), review(), { type: 'stopped', position }]) {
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

test('a paper exit tells a follower to cancel what is left, whether or not they still hold the position', () => {
  const headline = (language) => describeInLines(close(), { mode: 'paper', symbol: 'BTC/USDT:USDT', language })[0];
  expect(headline('en')).toMatch(/at market\. Cancel its stop and any take-profit\.$/);
  expect(headline('zh')).toMatch(/平仓。请撤销剩余的止损单和止盈单。$/);
});
