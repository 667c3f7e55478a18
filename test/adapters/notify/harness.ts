import { onTestFinished } from 'vitest';
import { createChat } from '../../../sim/chat/index.ts';
import { createLogger } from '../../../src/adapters/log/logger.ts';
import { createNotifier } from '../../../src/adapters/notify/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { setupOf } from '../../../src/config/setup.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { output, START } from './fixtures.ts';

/** A notifier on a real journal and a hand-wound clock, talking to simulated services over loopback. */
export async function harness({ services = ['telegram'], given = {}, env: extraEnv = {}, secret, skewMs = 0 } = {}) {
  const clock = { time: START, now: () => clock.time };
  const chat = await createChat({ now: () => clock.time + skewMs, secret });
  const format = services.find((service) => service !== 'telegram');
  const notify = { ...given.notify, telegram: { api_root: chat.url, ...given.notify?.telegram }, webhook: { format } };
  const config = parseConfig({ ...given, notify });
  const env = {
    LOG_LEVEL: 'trace',
    ...(services.includes('telegram') && chat.telegramEnv),
    ...(format && { WEBHOOK_URL: chat.urlOf(format) }),
    ...(secret && { WEBHOOK_SECRET: secret }),
    ...(typeof extraEnv === 'function' ? extraEnv(chat) : extraEnv),
  };
  const setup = setupOf(config);
  const journal = new Journal();
  journal.claim(setup);
  const logged = output();
  const log = createLogger({ env, config, out: logged.out });
  const create = () => createNotifier({ config, env, setup, journal, clock, log });

  const world = {
    ...{ chat, clock, config, env, setup, journal, logged },
    notifier: create(),
    warnings: () => logged.records().flatMap(({ level, msg }) => (level >= 40 ? msg : [])),
    async send(...events) {
      for (const event of events) world.notifier.enqueue(event);
      await world.notifier.deliver();
    },
    /** Lets time pass, delivering at each step as the daemon would. */
    async pass(ms, stepMs = ms) {
      for (let passedMs = 0; passedMs < ms; passedMs += stepMs) {
        clock.time += stepMs;
        await world.notifier.deliver();
      }
    },
    async restart() {
      await world.notifier.stop();
      world.notifier = create();
    },
  };
  onTestFinished(async () => {
    await world.notifier.stop();
    await chat.close();
    journal.close();
  });
  return world;
}
