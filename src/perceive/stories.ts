import { HOUR_MS } from '../lib/time.ts';
import { canonicalUrl, MAX_SOURCE_CHARS, MAX_TITLE_CHARS, plainText } from './article.ts';
import type { Headline } from './headline.ts';
import { relevanceFor } from './relevance.ts';
import { contradicts, nearIdentical, type Wording, wordingOf } from './wording.ts';

export const MAX_HEADLINES = 12;
export const MAX_TITLES_CHARS = 1800;
export const MAX_AGE_MS = 48 * HOUR_MS;

/** The same title after this long is a new event, such as a level crossed again. */
const SAME_EVENT_MS = 24 * HOUR_MS;
const MAX_STORIES = 400;
/** Each outlet that carries a story makes it rank an hour newer. */
const OUTLET_BONUS_MS = HOUR_MS;
const MAX_OUTLETS = 7;

interface Story {
  headline: Headline;
  wording: Wording;
  article: string;
  outlets: string[];
  /** Its time plus its head starts. All stories age alike, so their order changes only when one is added. */
  rank: number;
}

/** The recent stories, and the choice among them that the analyst sees. The daemon and a replay both choose here. */
export class Stories {
  readonly #relevance: (title: string) => number;
  /** Best first. */
  #stories: Story[] = [];
  #chosen: readonly Headline[] | null = null;
  #nextExpiry = Infinity;

  constructor(symbol: string) {
    this.#relevance = relevanceFor(symbol);
  }

  /** Call in the order of `knownAt`. Returns the earlier headline that this one repeats, if there is one. */
  add({ time, url, ...given }: Headline, knownAt = time): Headline | null {
    this.#expire(knownAt);
    const title = plainText(given.title, MAX_TITLE_CHARS);
    if (!title) return null;
    const headline = { time, title, source: plainText(given.source, MAX_SOURCE_CHARS), url };
    const story = {
      headline,
      wording: wordingOf(headline),
      article: canonicalUrl(url),
      outlets: [headline.source],
      rank: time + this.#relevance(title),
    };

    const index = this.#stories.findIndex((earlier) => sameStory(earlier, story));
    const [earlier] = index < 0 ? [] : this.#stories.splice(index, 1);
    const repeats = earlier && time - earlier.headline.time < SAME_EVENT_MS;
    this.#insert(repeats ? merged(earlier, story) : story);
    return repeats ? earlier.headline : null;
  }

  /** The best that fit the budget, oldest first; the same array until something changes. `time` must not fall. */
  chosen(time: number): readonly Headline[] {
    this.#expire(time);
    this.#chosen ??= this.#choose();
    return this.#chosen;
  }

  #choose(): Headline[] {
    const chosen: Headline[] = [];
    let chars = 0;
    for (const { headline } of this.#stories) {
      chars += headline.title.length;
      if (chosen.length === MAX_HEADLINES || chars > MAX_TITLES_CHARS) break;
      chosen.push(headline);
    }
    return chosen.sort((a, b) => a.time - b.time);
  }

  #insert(story: Story): void {
    const place = this.#stories.findIndex(({ rank }) => rank <= story.rank);
    this.#stories.splice(place < 0 ? this.#stories.length : place, 0, story);
    if (this.#stories.length > MAX_STORIES) this.#stories.pop();
    this.#nextExpiry = Math.min(this.#nextExpiry, expiryOf(story));
    this.#chosen = null;
  }

  #expire(time: number): void {
    if (time < this.#nextExpiry) return;
    this.#stories = this.#stories.filter((story) => time < expiryOf(story));
    this.#nextExpiry = this.#stories.reduce((soonest, story) => Math.min(soonest, expiryOf(story)), Infinity);
    this.#chosen = null;
  }
}

const expiryOf = ({ headline }: Story) => headline.time + MAX_AGE_MS;

const sameArticle = (one: Story, other: Story) => one.article !== '' && one.article === other.article;

function sameStory(one: Story, other: Story): boolean {
  return sameArticle(one, other) ? !contradicts(one.wording, other.wording) : nearIdentical(one.wording, other.wording);
}

/** Keeps an article's latest title, and otherwise the fuller one, so that merging loses no word. */
function merged(earlier: Story, later: Story): Story {
  const retitled = !nearIdentical(earlier.wording, later.wording);
  const kept = retitled || later.wording.length > earlier.wording.length ? later : earlier;
  const outlets = [...new Set([...earlier.outlets, ...later.outlets])].slice(0, MAX_OUTLETS);
  const rank = earlier.rank + (outlets.length - earlier.outlets.length) * OUTLET_BONUS_MS;
  return { ...kept, outlets, rank: kept === later ? Math.max(rank, later.rank) : rank };
}
