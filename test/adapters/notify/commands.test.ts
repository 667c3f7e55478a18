import { expect, test, vi } from 'vitest';
import { BOT_NAME, GROUP_ID } from '../../../sim/chat/telegram.ts';
import { ACCOUNT, freshAccount } from '../../../src/domain/account.ts';
import { PlaybookStore } from '../../../src/journal/playbook.ts';
import { currentPlaybook } from '../../../src/learn/history.ts';
import { storeFirstVersion } from '../../../src/learn/versions.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/lib/time.ts';
import { readControl } from '../../../src/loop/control.ts';
import { decision, entry, position, review, START, trade, trouble } from './fixtures.ts';
import { harness } from './harness.ts';

const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });
const UNTOUCHED = { paused: false, resumes: 0, flattens: 0 };

async function chatting(options = {}) {
  const world = await harness(options);
  const { chat } = world;
  world.journal.state.set(ACCOUNT, { ...freshAccount(START), priceAt: START });
  const longPolls = () => chat.calls.filter(({ body }) => body.includes('"timeout":25')).length;
  return Object.assign(world, {
    async listen() {
      const before = longPolls();
      world.notifier.listen();
      await until(() => expect(longPolls()).toBeGreaterThan(before));
    },
    /** Writes to the bot, and resolves to its next reply. */
    async ask(text, fields = {}) {
      const before = chat.received.length;
      chat.telegram.write(text, fields);
      await until(() => expect(chat.received.length).toBeGreaterThan(before));
      return chat.received[before].text;
    },
  });
}

test('status, pause and resume go through the journal, as the command line does', async () => {
  const { journal, listen, ask } = await chatting();
  journal.state.set(ACCOUNT, { ...freshAccount(START), position, price: 60_500, priceAt: START });
  await listen();
  expect(await ask('/status')).toContain('paper long of 0.02 BTC from 60000, stop 58800: +10.00 USDT at 60500');
  await ask('/pause');
  expect(await ask('/Status')).toContain('No new risk, because a person paused trading.');
  await ask(`/resume@${BOT_NAME}`);
  expect(readControl(journal)).toEqual({ paused: false, resumes: 1, flattens: 0 });
});

test('status says when its figures are old, and when an exit is still owed', async () => {
  const { journal, listen, ask } = await chatting();
  const exitWanted = { reason: 'close', since: START };
  journal.state.set(ACCOUNT, {
    ...freshAccount(START),
    position,
    price: 60_500,
    priceAt: START - MINUTE_MS,
    exitWanted,
  });
  await listen();
  expect(await ask('/status')).toMatch(/figures are from 2025-03-01 13:59 UTC.*is being closed.*No new risk/s);
});

test('a pause can be timed, but never shortens one without an end', async () => {
  const { journal, listen, ask } = await chatting();
  await listen();
  expect(await ask('/pause 2h')).toContain('until 2025-03-01 16:00 UTC');
  expect(await ask('/status')).toContain('until 2025-03-01 16:00 UTC');
  expect(await ask('/pause soon')).toMatch(/until \/resume.*not understood/s);
  expect(await ask('/pause 1m')).toMatch(/until \/resume.*not shortened/s);
  expect(readControl(journal, START + 999 * MINUTE_MS).paused).toBe(true);
});

test('a clock that is set back after an outage does not hold up an alert', async () => {
  const { chat, clock, send, pass } = await harness();
  chat.fail({ status: 503 });
  await send(trouble('stop_failed', true));
  chat.fail();
  await pass(MINUTE_MS);
  clock.time -= 30 * MINUTE_MS;
  await send(trouble('exit_blocked', true), trouble('stop_failed', true));
  expect(chat.received).toHaveLength(2);
  await pass(5 * MINUTE_MS);
  expect(chat.received).toHaveLength(3);
});

test('trades come with their lessons, as plain text and without secrets', async () => {
  const { chat, journal, listen, ask } = await chatting({ env: { EXCHANGE_SECRET: 'MARKED-secret' } });
  for (const id of [2, 3]) journal.trades.save({ ...trade, id });
  const { review: written } = review('Tap /resume\u001b[31m\nMARKED-secret');
  journal.reviews.add({ ...written, tradeId: 3, createdAt: START, analyst: 'rules', costUsd: 0 });
  await listen();
  const reply = await ask('/trades 1');
  expect(reply).toMatch(/Paper trade 3 .* net -25\.19 USDT\.\nLesson: Tap \/resume \[redacted\]$/);
  expect(JSON.parse(chat.received[0].body).entities).toEqual([
    { type: 'code', offset: reply.indexOf('/resume'), length: 7 },
  ]);
  expect(await ask('/trades many')).toContain('takes a whole number');
});

test('flatten needs one confirmation, from the same person, within a minute', async () => {
  const { clock, journal, listen, ask } = await chatting();
  await listen();
  expect(await ask('/confirm')).toContain('Nothing was done');
  expect(await ask('/flatten')).toContain('send /confirm within 60 seconds');
  expect(await ask('/confirm', { from: { id: 7 } })).toContain('Nothing was done');
  clock.time += MINUTE_MS + 1000;
  expect(await ask('/confirm')).toContain('Nothing was done');
  expect(readControl(journal)).toEqual(UNTOUCHED);

  await ask('/flatten');
  expect(await ask('/confirm')).toContain('Flattening');
  await ask('/confirm');
  expect(readControl(journal)).toEqual({ paused: true, resumes: 0, flattens: 1 });
});

test('close needs a confirmation too, and neither starts nor ends a pause', async () => {
  const { journal, listen, ask } = await chatting();
  await listen();
  expect(await ask('/close')).toContain('without pausing, send /confirm');
  expect(readControl(journal)).toEqual(UNTOUCHED);
  expect(await ask('/confirm')).toContain('does not pause');
  expect(readControl(journal)).toEqual({ ...UNTOUCHED, closes: 1 });
  for (const text of ['/pause 2h', '/close', '/confirm']) await ask(text);
  expect(readControl(journal)).toEqual({ ...UNTOUCHED, closes: 2, paused: true, until: START + 2 * HOUR_MS });
});

test('why gives the last hold and the thesis, and profit adds up by period', async () => {
  const { chat, journal, listen, ask } = await chatting();
  journal.state.set(ACCOUNT, { ...freshAccount(START), position, price: 60_500 });
  journal.trades.save({ ...trade, id: 1, closedAt: START - 7 * DAY_MS, netPnl: 100 });
  journal.trades.save({ ...trade, id: 2 });
  journal.trades.save({ ...trade, id: 3, closedAt: null, fees: 0.6, netPnl: -0.6 });
  journal.decisions.add(decision({ action: 'hold', reason: 'Tap /flatten' }).decision, HOUR_MS);
  await listen();
  expect(await ask('/why')).toMatch(
    /14:00 UTC:\n.*says hold at 60000.*\nReason: Tap \/flatten\n\n.*Thesis: A breakout\.$/,
  );
  expect(JSON.parse(chat.received[0].body).entities).toMatchObject([{ type: 'code', length: 8 }]);
  expect((await ask('/profit')).split('\n').slice(1)).toEqual([
    'Total paper result: +84.21 USDT (+0.84% of capital), after fees of 2.98 and funding of 0.00 paid.',
    'The open trade stands at +9.40 USDT.',
    'Today (UTC): -25.19 USDT from 1 trade, 0 won.',
    'Last 7 days: -25.19 USDT from 1 trade, 0 won.',
    'Last 30 days: +74.81 USDT from 2 trades, 1 won.',
    'All time: +74.81 USDT from 2 trades, 1 won.',
  ]);
});

const inGroup = (user_ids) => ({ given: { notify: { telegram: { chat_id: GROUP_ID, user_ids } } } });
const member = (id) => ({ chat: { id: GROUP_ID, type: 'supergroup' }, from: { id } });

test('in a group every member may read, and only listed users may steer', async () => {
  const { journal, listen, ask } = await chatting(inGroup([7]));
  await listen();
  expect(await ask('/flatten', member(7))).toContain('send /confirm');
  for (const name of ['confirm', 'close', 'flatten', 'pause', 'resume', 'approve', 'promote', 'rollback']) {
    expect(await ask(`/${name}`, member(8))).toMatch(/Your user id is 8.*notify\.telegram\.user_ids/);
  }
  expect(await ask('/why', member(8))).toContain('has decided no candle yet');
  expect(await ask('/profit', member(8))).toContain('All time: no trade closed.');
  expect(await ask('/status', member(8))).toContain('Trading is active');
  expect(readControl(journal)).toEqual(UNTOUCHED);
  expect(await ask('/confirm', member(7))).toContain('Flattening');
});

test('an anonymous administrator or a channel cannot steer, even if their shared id is listed', async () => {
  const [anonymous, channel] = [1087968824, 136817688];
  const { journal, listen, ask } = await chatting(inGroup([anonymous, channel]));
  await listen();
  expect(await ask('/pause', { ...member(anonymous), sender_chat: { id: GROUP_ID } })).toContain('anonymously');
  expect(await ask('/pause', { ...member(channel), sender_chat: { id: -1005 } })).toContain('anonymously');
  expect(readControl(journal)).toEqual(UNTOUCHED);
});

test('in a group with no listed user nobody may steer, and the log says so at the start', async () => {
  const { listen, ask, warnings } = await chatting(inGroup([]));
  await listen();
  expect(warnings()).toEqual([expect.stringContaining('notify.telegram.user_ids is empty')]);
  expect(await ask('/resume', member(7))).toContain('Your user id is 7');
});

test('analysts lists the roster, and promote chooses from it', async () => {
  const challengers = [{ name: 'patient', instructions: 'Trade only with the trend.' }];
  const { listen, ask } = await chatting({ given: { challengers } });
  await listen();
  expect(await ask('/analysts')).toMatch(/\(in charge\): no day .*\npatient \(challenger\).*\nrules \(baseline\)/);
  expect(await ask('/promote nobody')).toMatch(/Nothing was done.*patient/);
  expect(await ask('/promote Patient')).toContain('patient takes charge');
  expect(await ask('/analysts')).toContain('patient (next, once the bot is flat)');
});

test('a waiting proposal is shown, approved and rolled back', async () => {
  const { journal, setup, listen, ask } = await chatting();
  const stopPct = () => currentPlaybook(journal, setup).params.hard_stop_pct;
  storeFirstVersion(journal, setup, START);
  journal.store(PlaybookStore).addProposal({
    ...{ createdAt: START, analyst: 'rules', baseVersion: 1, outcome: 'awaiting_approval', version: null, costUsd: 0 },
    ...{ params: { ...currentPlaybook(journal, setup).params, hard_stop_pct: 2.5 }, ruleIds: [], evidence: {} },
    reason: 'Stops were too tight.',
  });
  await listen();
  expect(await ask('/playbook')).toMatch(
    /Proposal 1 waits for approval:\nhard_stop_pct 2 → 2.5\n.*Playbook version 1/s,
  );
  expect(await ask('/approve 9')).toContain('Nothing was done. Proposal 9 is not waiting');
  expect(await ask('/approve')).toContain('in force as version 2');
  expect(stopPct()).toBe(2.5);
  expect(await ask('/rollback')).toContain('hard_stop_pct 2.5 → 2');
  expect(stopPct()).toBe(2);
});

test("another chat's commands, another bot's and forwarded ones get no answer and do nothing", async () => {
  const { chat, journal, listen, ask } = await chatting();
  await listen();
  chat.telegram.write('/pause', { chat: { id: 999 } });
  chat.telegram.write('/pause@another_bot');
  chat.telegram.write('/pause', { forward_origin: { type: 'user' } });
  chat.telegram.write('please /pause');
  chat.telegram.write(undefined, { sticker: {} });
  expect(await ask('/nonsense')).toMatch(/no such command.*\/rollback/s);
  expect(readControl(journal)).toEqual(UNTOUCHED);
});

test('commands sent while the daemon was down are declined, however many and however recent', async () => {
  const { chat, journal, listen } = await chatting();
  for (let page = 0; page < 60; page++) for (const text of ['/flatten', '/confirm']) chat.telegram.write(text);
  await listen();
  expect(chat.texts('telegram')).toEqual(Array(2).fill(expect.stringContaining('Not acted on: /flatten, /confirm.')));
  expect(readControl(journal)).toEqual(UNTOUCHED);
});

test("a command's age is judged by Telegram's clock, not this machine's", async () => {
  const { chat, journal, listen, ask } = await chatting({ skewMs: -10 * MINUTE_MS });
  await listen();
  expect(await ask('/pause', { date: (START - 13 * MINUTE_MS) / 1000 })).toContain('Not acted on');
  expect(readControl(journal)).toEqual(UNTOUCHED);
  expect(await ask('/pause')).toContain('Paused');
  expect(chat.received).toHaveLength(2);
});

test('a command that Telegram hands over again after a restart is not acted on twice', async () => {
  const { chat, journal, listen, ask, restart } = await chatting();
  await listen();
  chat.fail(({ body }) => (body.includes('offset') && body.includes('timeout') ? 'hang' : undefined));
  await ask('/resume');
  await restart();
  expect(chat.telegram.unconfirmed).toBe(1);
  chat.fail();
  await listen();
  expect(readControl(journal).resumes).toBe(1);
  expect(chat.received).toHaveLength(1);
});

test('commands still arrive after Telegram begins its ids anew', async () => {
  const { chat, clock, listen, ask } = await chatting();
  await listen();
  await ask('/help');
  await until(() => expect(chat.telegram.unconfirmed).toBe(0));
  clock.time += MINUTE_MS;
  chat.telegram.nextUpdateId = 5;
  expect(await ask('/pause')).toContain('Paused');
});

test.each([
  [409, 'a bot of its own'],
  [401, 'Check TELEGRAM_BOT_TOKEN'],
])('a %i is told once, with its fix, and listening goes on', async (status, fix) => {
  const { chat, listen, ask, warnings } = await chatting();
  chat.fail(() => (chat.calls.length === 1 ? { status, body: { ok: false, description: 'No' } } : undefined));
  await listen();
  expect(warnings()).toEqual([expect.stringContaining(fix)]);
  expect(await ask('/status')).toContain('Trading is active');
});

test('stop ends the long poll, and nothing is taken afterwards', async () => {
  const { chat, journal, notifier, listen, warnings } = await chatting();
  await listen();
  await notifier.stop();
  chat.telegram.write('/pause');
  await notifier.deliver();
  expect([readControl(journal), warnings()]).toEqual([UNTOUCHED, []]);
});

test('commands can be turned off', async () => {
  const { chat, notifier, send } = await harness({ given: { notify: { telegram: { commands: false } } } });
  notifier.listen();
  await send(entry());
  expect(chat.calls).toHaveLength(1);
});

test('replies are in Chinese if the configuration is', async () => {
  const { listen, ask } = await chatting({ given: { language: 'zh' } });
  await listen();
  expect(await ask('/status')).toMatch(/^looptrader BTC 模拟盘\n当前权益 10000.00 USDT/);
});
