import { createHash } from 'node:crypto';
import type { Settings } from '../../config/load.ts';
import { HeadlineStore } from '../../journal/headlines.ts';
import type { Journal } from '../../journal/journal.ts';
import type { StateKey } from '../../journal/state.ts';
import type { Check } from '../../lib/check.ts';
import { messageOf } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import type { Troubles } from '../../loop/events.ts';
import type { Clock, News } from '../../loop/ports.ts';
import { type NewsView, NO_NEWS } from '../../perceive/headline.ts';
import { MAX_AGE_MS, Stories } from '../../perceive/stories.ts';
import { type Health, healthAfter, isDown, isDue } from './health.ts';
import { nameOf, type Reading, read, type Source } from './source.ts';
import { sourcesOf } from './sources.ts';

/** The most cached headlines that one view is chosen from. */
const MAX_CANDIDATES = 2000;

interface Reach extends Settings {
  fetch?: typeof fetch | undefined;
}

interface Parts extends Reach {
  journal: Journal;
  clock: Clock;
  troubles: Troubles;
}

interface Watched {
  source: Source;
  key: StateKey<Health>;
  health: Health | undefined;
  polling: Promise<void> | null;
}

/** Throws `InputError` if a search needs a key that is missing. */
export const createNews = (parts: Parts): News & { refresh(): Promise<void> } => new LiveNews(parts);

class LiveNews implements News {
  readonly #watched: Watched[];
  readonly #stories: Stories;
  /** The last cached headline that the stories have taken in. */
  #taken = { id: 0, seenAt: 0 };
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#stories = new Stories(parts.config.exchange.symbol);
    this.#watched = sourcesOf(parts).map((source) => {
      const key: StateKey<Health> = `news:${createHash('sha256').update(source.id).digest('hex').slice(0, 16)}`;
      const stored = parts.journal.state.get(key);
      // A restart is how a person says "try again", so free sources are asked at once.
      const health = stored && !source.keyed ? { ...stored, dueAt: 0 } : stored;
      return { source, key, health, polling: null };
    });
  }

  /** Takes in what the cache has gained since the last call, which after a restart is the last two days. */
  at(time: number): NewsView {
    if (this.#watched.length === 0) return NO_NEWS;
    const from = Math.max(time - MAX_AGE_MS, this.#taken.seenAt - 1);
    for (const headline of this.#parts.journal.store(HeadlineStore).seenBetween(from, time, MAX_CANDIDATES)) {
      if (headline.id <= this.#taken.id) continue;
      this.#stories.add(headline, headline.seenAt);
      this.#taken = headline;
    }
    return { status: this.#allDown(time) ? 'down' : 'ok', headlines: this.#stories.chosen(time) };
  }

  /** Polls the sources that are due, and never throws. A call made meanwhile waits for the same requests. */
  async refresh(): Promise<void> {
    const { clock, troubles } = this.#parts;
    for (const watched of this.#watched) {
      if (watched.polling || !isDue(watched.health, clock.now())) continue;
      watched.polling = this.#poll(watched).finally(() => {
        watched.polling = null;
      });
    }
    await Promise.all(this.#watched.map(({ polling }) => polling));

    if (!this.#allDown(clock.now())) return troubles.clear('news');
    const faults = this.#watched.map(({ source, health }) => `${nameOf(source)}: ${health?.failing?.fault}`);
    troubles.raise('news', `Every news source is failing. ${[...new Set(faults)].join('; ')}.`);
  }

  async #poll(watched: Watched): Promise<void> {
    const { clock, journal, fetch: request = fetch } = this.#parts;
    const { source, key, health: before } = watched;
    const reading = await read(source, request, before?.conditions);
    const now = clock.now();
    try {
      const health = healthAfter(reading, source, before, now);
      journal.transaction(() => {
        if (reading.ok) journal.store(HeadlineStore).add(reading.items, now);
        journal.state.set(key, health);
      });
      watched.health = health;
    } catch (error) {
      // Headlines that cannot be stored are never shown, which leaves the conflict check just as blind.
      const fault = `its headlines cannot be stored (${messageOf(error)})`;
      watched.health = healthAfter({ ok: false, fault, waitMs: 0 }, source, before, now);
    }
  }

  #allDown(now: number): boolean {
    const downAfterMs = this.#parts.config.news.down_after;
    const down = ({ source, health }: Watched) => isDown(health, source, downAfterMs, now);
    return this.#watched.length > 0 && this.#watched.every(down);
  }
}

/** Asks every source once. */
export async function checkNews({ fetch: request = fetch, ...settings }: Reach): Promise<Check[]> {
  let sources: Source[];
  try {
    sources = sourcesOf(settings);
  } catch (error) {
    return [{ name: 'news', ok: false, detail: messageOf(error) }];
  }
  if (sources.length === 0) return [{ name: 'news', ok: true, detail: 'off, since news.feeds is empty' }];
  return Promise.all(sources.map(async (source) => checkOf(source, await read(source, request))));
}

function checkOf(source: Source, reading: Reading): Check {
  const name = `news ${nameOf(source)}`;
  if (!reading.ok) {
    const advice = source.keyed
      ? 'Check its key and quota'
      : 'Check the URL and the proxy, or list others in news.feeds';
    return { name, ok: false, detail: `${reading.fault}. ${advice}.` };
  }
  const newest = reading.items.at(-1)?.publishedAt;
  const latest = newest ? `, the newest from ${minuteText(newest)} UTC` : '';
  return { name, ok: true, detail: count(reading.items.length, 'headline') + latest };
}
