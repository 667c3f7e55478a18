// Fetches one news source and cleans the headlines in its reply.
import type { FetchedHeadline } from '../../journal/headlines.ts';
import { Failure } from '../../lib/errors.ts';
import { readBody } from '../../lib/http.ts';
import { retryAfterMs } from '../../lib/retry.ts';
import { masker, type Redact } from '../../lib/secrets.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { MAX_SOURCE_CHARS, MAX_TITLE_CHARS, plainText } from '../../perceive/article.ts';

const TIMEOUT_MS = 10 * SECOND_MS;
const MAX_BYTES = 5 * 1024 * 1024;
const MAX_ITEMS = 300;
const MAX_URL_CHARS = 2000;

/** A headline as parsed from a reply, before it is cleaned. Any field may be missing. */
export type RawHeadline = Partial<Record<'title' | 'link' | 'date' | 'source', string | null | undefined>>;

/** A feed or a search that is polled for headlines. */
export interface NewsSource {
  /** The id tells sources apart. It may hold a token, so it is never shown or stored. */
  id: string;
  url: string;
  init: { method?: string; headers: Record<string, string>; body?: string };
  /** The secrets in the request. A reply may quote them, so they are masked before it is stored or shown. */
  secrets: string[];
  /** A keyed source costs money, so it keeps its schedule across restarts. Its key never follows a redirect. */
  keyed: boolean;
  everyMs: number;
  /** Throws `Failure` for a reply that is not what was asked for. */
  parse(body: Uint8Array, contentType: string): RawHeadline[] | Promise<RawHeadline[]>;
}

/** The headers that ask a server to answer only if something changed. */
export type ConditionalHeaders = Record<string, string>;

export type PollResult =
  | { ok: true; items: FetchedHeadline[]; conditions: ConditionalHeaders }
  | { ok: false; fault: string; retryAfterMs?: number };

/** The path or query of a feed's URL can hold a token, so people see only the host. */
export const hostOf = (source: NewsSource): string => new URL(source.url).host;

/** Makes one request to a source. A failure is returned, never thrown. */
export async function fetchHeadlines(
  source: NewsSource,
  request: typeof fetch,
  conditions: ConditionalHeaders = {},
): Promise<PollResult> {
  try {
    const response = await request(source.url, {
      ...source.init,
      headers: { 'user-agent': 'looptrader', ...source.init.headers, ...conditions },
      redirect: source.keyed ? 'manual' : 'follow',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) {
      await response.body?.cancel();
      if (response.status === 304 && Object.keys(conditions).length > 0) return { ok: true, items: [], conditions };
      const waitMs = retryAfterMs(response.headers.get('retry-after'), Date.parse(response.headers.get('date') ?? ''));
      return { ok: false, fault: `HTTP ${response.status}`, retryAfterMs: waitMs };
    }
    const raw = await source.parse(await readBody(response, MAX_BYTES), response.headers.get('content-type') ?? '');
    const mask = masker(source.secrets);
    const items = itemsOf(raw, hostOf(source), mask);
    return { ok: true, items, conditions: source.keyed ? {} : conditionsOf(response, mask) };
  } catch (error) {
    return { ok: false, fault: faultOf(error) };
  }
}

function conditionsOf({ headers }: Response, mask: Redact): ConditionalHeaders {
  const etag = mask(headers.get('etag') ?? '');
  const modified = mask(headers.get('last-modified') ?? '');
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

/** Describes an error without repeating a message from `fetch`, which can quote the URL or a header. */
function faultOf(error: unknown): string {
  if (error instanceof Failure) return error.message;
  const { name, cause } = error as { name?: string; cause?: { code?: unknown } };
  if (name === 'TimeoutError') return `no answer in ${TIMEOUT_MS / SECOND_MS} s`;
  return typeof cause?.code === 'string' ? `the request failed (${cause.code})` : 'the request failed';
}

/** The newest items that have a title, oldest first. */
function itemsOf(raw: RawHeadline[], host: string, mask: Redact): FetchedHeadline[] {
  const dated = raw.map((item) => ({ ...item, publishedAt: timeOf(item.date ?? '') }));
  const newest = dated.sort((a, b) => (b.publishedAt ?? 0) - (a.publishedAt ?? 0)).slice(0, MAX_ITEMS);
  const linked = newest.map((item) => ({ ...item, page: webUrl(mask(item.link ?? '')) }));
  const byPage = Map.groupBy(linked, ({ page }) => page?.href);
  const items = linked.map(({ title, page, source, publishedAt }) => {
    // Some feeds link every item to one page. That link is dropped, or the items would merge as duplicates.
    const shared = (byPage.get(page?.href)?.length ?? 0) > 2;
    const url = shared ? null : page;
    const outlet = plainText(mask(source ?? ''), MAX_SOURCE_CHARS) || (url?.host ?? host).replace(/^www\./, '');
    return { publishedAt, title: plainText(mask(title ?? ''), MAX_TITLE_CHARS), source: outlet, url: url?.href ?? '' };
  });
  return items.filter(({ title }) => title).reverse();
}

function webUrl(link: string): URL | null {
  const url = link.length > MAX_URL_CHARS ? null : URL.parse(link);
  return url && /^https?:$/.test(url.protocol) && !url.username && !url.password ? url : null;
}

const ZONE = /\dZ$|\b(?:Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(?:\.\d+)?\s*[+-]\d\d/i;

/** Parses an RFC 822 or ISO 8601 date. A date with no zone is UTC, never the machine's own time. */
function timeOf(date: string): number | null {
  const text = date.trim();
  if (!/\d{4}[-/]\d\d?[-/]\d|\d [a-z]{3,9},? \d\d|[a-z]{3} \d\d?, \d{4}/i.test(text)) return null;
  const time = Date.parse(ZONE.test(text) ? text : `${text.replace(/(?<=\d)T/, ' ')} UTC`);
  return time > 0 ? time : null;
}
