import { onTestFinished } from 'vitest';
import { createNews } from '../../../src/adapters/news/index.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { Alerts } from '../../../src/domain/events.ts';
import { Journal } from '../../../src/journal/journal.ts';
import { MINUTE_MS } from '../../../src/lib/time.ts';

export const START = Date.parse('2026-03-02T12:00:00Z');

/** Runs the daemon's news polling on a clock that the test moves. */
export function watch(settings, { env = {}, fetch = globalThis.fetch, config = {} } = {}) {
  const journal = new Journal();
  onTestFinished(() => journal.close());
  const events: unknown[] = [];
  const clock = { time: START, now: () => clock.time };
  const boot = () => {
    const alerts = new Alerts((event) => events.push(event));
    return createNews({ config: parseConfig({ news: settings, ...config }), env, journal, clock, alerts, fetch });
  };
  const bot = {
    journal,
    events,
    clock,
    news: boot(),
    restart() {
      bot.news = boot();
    },
    view: () => bot.news.at(clock.time),
    titles: () => bot.view().headlines.map(({ title }) => title),
    /** Refreshes now, and then once a minute. */
    async run(minutes = 0) {
      await bot.news.refresh();
      for (let minute = 0; minute < minutes; minute++) {
        clock.time += MINUTE_MS;
        await bot.news.refresh();
      }
    },
  };
  return bot;
}
