// News sources that run a search query: Google News, Brave and Tavily.
import * as z from 'zod';
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { Failure, InputError } from '../../lib/errors.ts';
import { feedSource } from './feed.ts';
import type { NewsSource, RawHeadline } from './source.ts';

type Engine = NonNullable<Config['news']['search']>;
type Search = (query: string, news: Config['news'], env: Env) => NewsSource;

export const isChinese = (text: string): boolean => /\p{sc=Han}/u.test(text);

const google: Search = (query, { every }) => {
  const edition = isChinese(query) ? 'hl=zh-CN&gl=CN&ceid=CN:zh-Hans' : 'hl=en-US&gl=US&ceid=US:en';
  return feedSource(`https://news.google.com/rss/search?q=${encodeURIComponent(`${query} when:1d`)}&${edition}`, every);
};

const brave: Search = (query, news, env) => {
  const params = new URLSearchParams({ q: query, count: '20', freshness: 'pd' });
  if (isChinese(query)) params.set('search_lang', 'zh-hans');
  const key = keyOf('BRAVE_API_KEY', news, env);
  return keyedSource(`https://api.search.brave.com/res/v1/news/search?${params}`, key, news, {
    headers: { accept: 'application/json', 'x-subscription-token': key },
  });
};

const tavily: Search = (query, news, env) => {
  const key = keyOf('TAVILY_API_KEY', news, env);
  return keyedSource('https://api.tavily.com/search', key, news, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${key}` },
    body: JSON.stringify({ query, topic: 'news', time_range: 'day', max_results: 20 }),
  });
};

export const SEARCHES: Record<Engine, Search> = { google, brave, tavily };

function keyOf(name: string, { search }: Config['news'], env: Env): string {
  const key = env[name];
  if (!key) throw new InputError(`news.search is ${search}, which needs ${name} in the environment or .env.`);
  return key;
}

function keyedSource(url: string, key: string, news: Config['news'], init: NewsSource['init']): NewsSource {
  const id = url + (init.body ?? '');
  return { id, url, init, secrets: [key], keyed: true, everyMs: news.search_every, parse: parseResults };
}

const field = z.string().nullish().catch(null);
/** Brave dates a result with `page_age`, and Tavily with `published_date`. */
const replySchema = z.object({
  results: z.array(z.object({ title: field, url: field, page_age: field, published_date: field })),
});

function parseResults(body: Uint8Array): RawHeadline[] {
  try {
    const { results } = replySchema.parse(JSON.parse(new TextDecoder().decode(body)));
    return results.map((hit) => ({ title: hit.title, link: hit.url, date: hit.page_age ?? hit.published_date }));
  } catch {
    throw new Failure('the reply is not a list of search results');
  }
}
