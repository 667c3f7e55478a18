// Live news for the daemon, and the news checks of `doctor`.
import { createHash } from 'node:crypto';
import type { Alerts } from '../../domain/events.ts';
import { MAX_HEADLINE_AGE_MS, type NewsView, NO_NEWS } from '../../domain/news.ts';
import type { Clock, News } from '../../domain/ports.ts';
import { HeadlineStore } from '../../journal/headlines.ts';
import type { Journal } from '../../journal/journal.ts';
import type { StateKey } from '../../journal/state.ts';
import type { CheckResult } from '../../lib/check.ts';
import { messageOf } from '../../lib/errors.ts';
import { count } from '../../lib/format.ts';
import { minuteText } from '../../lib/time.ts';
import { HeadlineRanker } from '../../perceive/ranking.ts';
import { isDown, isDue, nextPollState, type PollState } from './poll-state.ts';
import { fetchHeadlines, hostOf, type NewsSource } from './source.ts';
import { type NewsSettings, sourcesOf } from './sources.ts';

/** The most cached headlines that one view is chosen from. */
const MAX_CANDIDATES = 2000;

interface NewsDependencies extends NewsSettings {
  journal: Pick<Journal, 'state' | 'store' | 'transaction'>;
  clock: Clock;
  alerts: Alerts;
}

interface PolledSource {
  source: NewsSource;
  key: StateKey<PollState>;
  state: PollState | undefined;
  polling: Promise<void> | null;
}

/** Creates the daemon's news. Throws `InputError` if a search needs a key that is missing. */
export const createNews = (parts: NewsDependencies) => new LiveNews(parts);

/** Polls the news sources, caches their headlines in the journal, and serves a selection from that cache. */
class LiveNews implements News {
  readonly #sources: PolledSource[];
  readonly #ranker: HeadlineRanker;
  /** The last cached headline that was passed to the ranker. */
  #lastRanked = { id: 0, seenAt: 0 };
  readonly #parts: NewsDependencies;

  constructor(parts: NewsDependencies) {
    this.#parts = parts;
    this.#ranker = new HeadlineRanker(parts.config.exchange.symbol);
    this.#sources = sourcesOf(parts).map((source) => {
      const key: StateKey<PollState> = `news:${createHash('sha256').update(source.id).digest('hex').slice(0, 16)}`;
      const stored = parts.journal.state.get(key);
      // People restart the daemon to make it try again, so free sources are polled at once.
      const state = stored && !source.keyed ? { ...stored, dueAt: 0 } : stored;
      return { source, key, state, polling: null };
    });
  }

  /** Ranks the headlines cached since the last call, or after a restart those of the last two days. */
  at(time: number): NewsView {
    if (this.#sources.length === 0) return NO_NEWS;
    const from = Math.max(time - MAX_HEADLINE_AGE_MS, this.#lastRanked.seenAt - 1);
    for (const headline of this.#parts.journal.store(HeadlineStore).seenBetween(from, time, MAX_CANDIDATES)) {
      if (headline.id <= this.#lastRanked.id) continue;
      this.#ranker.add(headline, headline.seenAt);
      this.#lastRanked = headline;
    }
    return { status: this.#allDown(time) ? 'down' : 'ok', headlines: this.#ranker.chosen(time) };
  }

  /** Polls the sources that are due, and never throws. A call made meanwhile waits for the same requests. */
  async refresh(): Promise<void> {
    const { clock, alerts } = this.#parts;
    for (const polled of this.#sources) {
      if (polled.polling || !isDue(polled.state, clock.now())) continue;
      polled.polling = this.#poll(polled).finally(() => {
        polled.polling = null;
      });
    }
    await Promise.all(this.#sources.map(({ polling }) => polling));

    if (!this.#allDown(clock.now())) return alerts.clear('news');
    const faults = this.#sources.map(({ source, state }) => `${hostOf(source)}: ${state?.failing?.fault}`);
    alerts.raise('news', `Every news source is failing. ${[...new Set(faults)].join('; ')}.`);
  }

  async #poll(polled: PolledSource): Promise<void> {
    const { clock, journal, fetch: request = fetch } = this.#parts;
    const { source, key, state: before } = polled;
    const result = await fetchHeadlines(source, request, before?.conditions);
    const now = clock.now();
    try {
      const state = nextPollState(result, source, before, now);
      journal.transaction(() => {
        if (result.ok) journal.store(HeadlineStore).add(result.items, now);
        journal.state.set(key, state);
      });
      polled.state = state;
    } catch (error) {
      // Headlines that cannot be stored never reach the conflict check, so this counts as a failure of the source.
      const fault = `its headlines cannot be stored (${messageOf(error)})`;
      polled.state = nextPollState({ ok: false, fault }, source, before, now);
    }
  }

  #allDown(now: number): boolean {
    const downAfterMs = this.#parts.config.news.down_after;
    const down = ({ source, state }: PolledSource) => isDown(state, source, downAfterMs, now);
    return this.#sources.length > 0 && this.#sources.every(down);
  }
}

/** Polls every source once, and reports on each for `doctor`. */
export async function checkNews({ fetch: request = fetch, ...settings }: NewsSettings): Promise<CheckResult[]> {
  let sources: NewsSource[];
  try {
    sources = sourcesOf(settings);
  } catch (error) {
    return [{ name: 'news', ok: false, detail: messageOf(error) }];
  }
  if (sources.length === 0) return [{ name: 'news', ok: true, detail: 'off, since news.feeds is empty' }];
  return Promise.all(sources.map((source) => checkSource(source, request)));
}

async function checkSource(source: NewsSource, request: typeof fetch): Promise<CheckResult> {
  const result = await fetchHeadlines(source, request);
  const name = `news ${hostOf(source)}`;
  if (!result.ok) {
    const advice = source.keyed ? 'its key and quota' : 'the URL and the proxy, or list others in news.feeds';
    return { name, ok: false, detail: `${result.fault}. Check ${advice}.` };
  }
  const newest = result.items.at(-1)?.publishedAt;
  const latest = newest ? `, the newest from ${minuteText(newest)} UTC` : '';
  return { name, ok: true, detail: count(result.items.length, 'headline') + latest };
}
