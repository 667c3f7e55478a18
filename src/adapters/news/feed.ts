import { basicCredentials, credentialsIn } from '../../lib/secrets.ts';
import type { NewsSource } from './source.ts';

const ACCEPT = 'application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5';

/** Describes an RSS, RDF or Atom feed as a news source. The XML parser is loaded on first use. */
export function feedSource(address: string, everyMs: number): NewsSource {
  const url = new URL(address);
  const headers: Record<string, string> = { accept: ACCEPT };
  if (url.username || url.password) {
    // `fetch` refuses a URL with a password in it, and drops this header when a redirect leaves the origin.
    headers.authorization = `Basic ${basicCredentials(url)}`;
    url.username = '';
    url.password = '';
  }
  const parse: NewsSource['parse'] = async (body, type) => (await import('./xml.ts')).parseFeed(body, type);
  const secrets = credentialsIn(address);
  return { id: address, url: url.href, init: { headers }, secrets, keyed: false, everyMs, parse };
}
