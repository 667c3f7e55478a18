import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { type Instrument, instrumentOf, type Sector } from '../../perceive/instrument.ts';
import { feedSource } from './feed.ts';
import { isChinese, SEARCHES } from './search.ts';
import type { NewsSource } from './source.ts';

export type NewsSettings = { config: Pick<Config, 'news' | 'exchange' | 'language'>; env: Env; fetch?: typeof fetch };

const COMMODITIES = 'https://www.investing.com/rss/news_11.rss';

const PUBLISHERS: Record<Sector, string[]> = {
  crypto: [
    'https://www.coindesk.com/arc/outboundfeeds/rss',
    'https://cointelegraph.com/rss',
    'https://decrypt.co/feed',
    'https://www.theblock.co/rss.xml',
  ],
  metals: ['https://www.fxstreet.com/rss/news', COMMODITIES, 'https://www.mining.com/feed/'],
  energy: ['https://oilprice.com/rss/main', COMMODITIES, 'https://www.eia.gov/rss/todayinenergy.xml'],
};

/** Lists the configured or default news sources. Throws `InputError` if a search needs a key that is missing. */
export function sourcesOf({ config: { news, exchange, language }, env }: NewsSettings): NewsSource[] {
  const instrument = instrumentOf(exchange.symbol);
  const feeds = news.feeds ?? PUBLISHERS[instrument.sector];
  // The publishers write about other coins too seldom for a conflict check, so those are also searched for by name.
  const seldomCovered = instrument.sector === 'crypto' && !['BTC', 'ETH'].includes(instrument.ticker);
  const engine = news.search ?? (news.queries || (seldomCovered && !news.feeds) ? 'google' : null);
  const queries = news.queries ?? [queryFor(instrument, language)];
  return [
    ...[...new Set(feeds)].map((url) => feedSource(url, news.every)),
    ...(engine ? [...new Set(queries)].map((query) => SEARCHES[engine](query, news, env)) : []),
  ];
}

function queryFor({ ticker, sector, names }: Instrument, language: string): string {
  if (/^(?:zh|chinese)/i.test(language) || isChinese(language)) return names.find(isChinese) ?? `${ticker} 加密货币`;
  return `${names[0] ?? ticker} ${sector === 'crypto' ? 'crypto' : 'price'}`;
}
