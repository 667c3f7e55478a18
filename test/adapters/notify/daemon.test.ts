import { expect, onTestFinished, test, vi } from 'vitest';
import { createChat } from '../../../sim/chat/index.ts';
import { createLogger } from '../../../src/adapters/log/logger.ts';
import { wire } from '../../../src/app/daemon.ts';
import { setupOf } from '../../../src/config/setup.ts';
import { ACCOUNT } from '../../../src/domain/account.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { MINUTE_MS, SECOND_MS } from '../../../src/lib/time.ts';
import { simulatedExchange } from '../../support/exchange.ts';
import { output } from './fixtures.ts';

const MAX_CANDLES = 300;

test('a notifier that hangs, then fails for an hour, delays no stop and loses no trade message', async () => {
  const chat = await createChat();
  onTestFinished(chat.close);
  const given = { mode: 'paper', timeframe: '1m', analyst: { kind: 'rules' }, news: { feeds: [] } };
  const { venue, clock, config, exchange } = await simulatedExchange('okx', { config: given });
  const env = { WEBHOOK_URL: chat.urlOf('json') };
  const around = { config, env, clock, log: createLogger({ env, config, out: output().out }) };
  const journal = new Journal();
  const { daemon, notifier } = await wire(around, journal, exchange, { setup: setupOf(config) });
  const position = () => journal.state.get(ACCOUNT)?.position;

  for (let candle = 0; candle < MAX_CANDLES && !position(); candle++) {
    venue.setPrice(50_000 + 5 * candle + 60 * Math.sin(candle / 2));
    clock.advance(MINUTE_MS);
    await daemon.guard();
    await daemon.cycle();
  }
  chat.fail('hang');
  const hanging = notifier.deliver();
  await vi.waitFor(() => expect(chat.calls).toHaveLength(1), 10_000);

  venue.setPrice(position().stopPrice * (position().side === 'long' ? 0.999 : 1.001));
  clock.advance(5 * SECOND_MS);
  await daemon.guard();
  expect(journal.trades.closed()).toMatchObject([{ exitReason: 'hard_stop', closedAt: clock.now() }]);
  await daemon.learn();

  await notifier.stop();
  await hanging;
  for (let minute = 0; minute < 70; minute++) {
    chat.fail(minute < 60 ? { status: 503 } : undefined);
    clock.advance(MINUTE_MS);
    await notifier.deliver();
  }
  const told = chat.received.filter(({ text }) => /paper (?:order|trade)/i.test(text));
  expect(told.map(({ body }) => JSON.parse(body).event).sort()).toEqual(['close', 'fill']);
});
