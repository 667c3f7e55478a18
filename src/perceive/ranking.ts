import { canonicalUrl, type Headline, MAX_HEADLINE_AGE_MS } from '../domain/news.ts';
import { HOUR_MS } from '../lib/time.ts';
import { MAX_SOURCE_CHARS, MAX_TITLE_CHARS, plainText } from './article.ts';
import { contradicts, nearIdentical, type TitleTokens, tokenizeTitle } from './duplicates.ts';
import { relevanceFor } from './relevance.ts';

export const MAX_HEADLINES = 12;
export const MAX_TITLES_CHARS = 1800;

/** The same title after this long is a new event, such as a level crossed again. */
const SAME_EVENT_MS = 24 * HOUR_MS;
const MAX_GROUPS = 400;
/** Each further outlet that carries a headline makes it rank an hour newer. */
const OUTLET_BONUS_MS = HOUR_MS;
const MAX_OUTLETS = 7;

/** A headline and its duplicates, of which only `headline` is shown. */
interface HeadlineGroup {
  headline: Headline;
  tokens: TitleTokens;
  article: string;
  outlets: string[];
  /** The time plus its head starts. All groups age alike, so their order changes only when a headline is added. */
  rank: number;
}

/** Merges duplicate headlines, ranks them, and chooses those that the analyst sees, in the daemon and a replay. */
export class HeadlineRanker {
  readonly #relevance: (title: string) => number;
  /** The groups are sorted by rank, highest first. */
  #groups: HeadlineGroup[] = [];
  #chosen: readonly Headline[] | null = null;
  #nextExpiry = Infinity;

  constructor(symbol: string) {
    this.#relevance = relevanceFor(symbol);
  }

  /** Adds a headline, and returns the earlier one that it duplicates, if any. `knownAt` must not decrease. */
  add({ time, url, ...given }: Headline, knownAt = time): Headline | null {
    this.#expire(knownAt);
    const title = plainText(given.title, MAX_TITLE_CHARS);
    if (!title) return null;
    const headline = { time, title, source: plainText(given.source, MAX_SOURCE_CHARS), url };
    const rank = time + this.#relevance(title);
    const article = canonicalUrl(url);
    const group = { headline, tokens: tokenizeTitle(headline), article, outlets: [headline.source], rank };

    const index = this.#groups.findIndex((earlier) => isDuplicate(earlier, group));
    const [earlier] = index < 0 ? [] : this.#groups.splice(index, 1);
    const repeats = earlier && time - earlier.headline.time < SAME_EVENT_MS;
    this.#insert(repeats ? merged(earlier, group) : group);
    return repeats ? earlier.headline : null;
  }

  /** Returns the top headlines, oldest first, as the same array until they change. `time` must not decrease. */
  chosen(time: number): readonly Headline[] {
    this.#expire(time);
    if (this.#chosen) return this.#chosen;
    const chosen: Headline[] = [];
    let chars = 0;
    for (const { headline } of this.#groups) {
      chars += headline.title.length;
      if (chosen.length === MAX_HEADLINES || chars > MAX_TITLES_CHARS) break;
      chosen.push(headline);
    }
    this.#chosen = chosen.sort((a, b) => a.time - b.time);
    return chosen;
  }

  #insert(group: HeadlineGroup): void {
    const place = this.#groups.findIndex(({ rank }) => rank <= group.rank);
    this.#groups.splice(place < 0 ? this.#groups.length : place, 0, group);
    if (this.#groups.length > MAX_GROUPS) this.#groups.pop();
    this.#nextExpiry = Math.min(this.#nextExpiry, expiryOf(group));
    this.#chosen = null;
  }

  #expire(time: number): void {
    if (time < this.#nextExpiry) return;
    this.#groups = this.#groups.filter((group) => time < expiryOf(group));
    this.#nextExpiry = this.#groups.reduce((soonest, group) => Math.min(soonest, expiryOf(group)), Infinity);
    this.#chosen = null;
  }
}

const expiryOf = ({ headline }: HeadlineGroup) => headline.time + MAX_HEADLINE_AGE_MS;

function isDuplicate(one: HeadlineGroup, other: HeadlineGroup): boolean {
  const sameArticle = one.article !== '' && one.article === other.article;
  return sameArticle ? !contradicts(one.tokens, other.tokens) : nearIdentical(one.tokens, other.tokens);
}

/** Merges two groups. A retitled article keeps its latest title; otherwise the longer is kept, so no word is lost. */
function merged(earlier: HeadlineGroup, later: HeadlineGroup): HeadlineGroup {
  const retitled = !nearIdentical(earlier.tokens, later.tokens);
  const kept = retitled || later.tokens.length > earlier.tokens.length ? later : earlier;
  const outlets = [...new Set([...earlier.outlets, ...later.outlets])].slice(0, MAX_OUTLETS);
  const rank = earlier.rank + (outlets.length - earlier.outlets.length) * OUTLET_BONUS_MS;
  return { ...kept, outlets, rank: kept === later ? Math.max(rank, later.rank) : rank };
}
