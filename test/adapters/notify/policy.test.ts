import { expect, test } from 'vitest';
import { parseConfig } from '../../../src/config/load.ts';
import { HOUR_MS } from '../../../src/lib/time.ts';
import {
  blocked,
  close,
  decision,
  entry,
  fill,
  opening,
  playbook,
  review,
  started,
  stop,
  trouble,
} from './fixtures.ts';
import { harness } from './harness.ts';

const aTrade = [
  opening(),
  fill(),
  entry(),
  decision({ action: 'close' }, { executed: true }),
  { ...fill(), role: 'exit' },
  close(),
  review(),
];
const posted = (chat) =>
  chat.received.flatMap(({ service, body }) => (service === 'json' ? JSON.parse(body).event : []));

test('every channel gets one message for each action', async () => {
  const { chat, send } = await harness({ services: ['telegram', 'json'] });
  await send(...aTrade);
  expect(chat.texts('telegram').map((text) => text.split(/\n|:/)[1])).toEqual(['OPEN LONG', 'CLOSE LONG']);
  expect(posted(chat)).toEqual(['fill', 'close']);
});

test('muting a kind leaves the others', async () => {
  const { chat, send } = await harness({ services: ['json'], given: { notify: { mute: 'Daemon, stop' } } });
  await send(...aTrade, stop(), blocked('conflict'));
  expect(posted(chat)).toEqual(['fill', 'close', 'decision']);
  expect(() => parseConfig({ notify: { mute: ['urgent'] } })).toThrow(/notify\.mute.*one of entry, exit/s);
});

test('with every kind muted, what needs a person still arrives, and so does its end', async () => {
  const mute = 'entry exit stop blocked playbook breaker control daemon outage';
  const { chat, send } = await harness({ services: ['json'], given: { notify: { mute } } });
  const breaker = (name) => ({ type: 'breaker', breaker: name, on: true, until: null });
  await send(...aTrade, stop(), blocked('conflict'), playbook('adopted'), started, trouble('news', true));
  await send(breaker('daily_loss'), { type: 'control', command: 'pause' });
  expect(posted(chat)).toEqual([]);

  await send(trouble('stop_failed', true), trouble('stop_failed', false), breaker('drawdown'));
  await send({ type: 'pending', role: 'exit', side: 'long', quantity: 0.02 }, { ...close(), follow: 'pending' });
  await send(close({ exitReason: 'liquidation' }));
  expect(posted(chat)).toEqual(['trouble', 'trouble', 'breaker', 'pending', 'close', 'close']);
});

test("after an outage, only the newest of a stop's moves is sent", async () => {
  const { chat, send, pass } = await harness();
  chat.fail({ status: 503 });
  await send(entry(), stop(60_600, 'armed'), stop(61_000), stop(61_400));
  chat.fail();
  await pass(HOUR_MS);
  await send(stop(61_800));
  const levels = chat.texts('telegram').map((text) => /stop(?: to)? (\d+)/i.exec(text)[1]);
  expect(levels).toEqual(['58800', '60600', '61400', '61800']);
});
