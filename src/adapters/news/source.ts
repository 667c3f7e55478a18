import type { Item } from '../../journal/headlines.ts';
import { Failure } from '../../lib/errors.ts';
import { readBody } from '../../lib/http.ts';
import { masker, type Redact } from '../../lib/secrets.ts';
import { SECOND_MS } from '../../lib/time.ts';
import { MAX_SOURCE_CHARS, MAX_TITLE_CHARS, plainText } from '../../perceive/article.ts';

const TIMEOUT_MS = 10 * SECOND_MS;
const MAX_BYTES = 5 * 1024 * 1024;
const MAX_ITEMS = 300;
const MAX_URL_CHARS = 2000;

/** An item before it is cleaned: any part may be missing. */
export type RawItem = Partial<Record<'title' | 'link' | 'date' | 'source', string | null | undefined>>;

/** A place to ask for headlines. */
export interface Source {
  /** Tells sources apart. It may hold a token, so it is never shown or stored. */
  id: string;
  url: string;
  init: { method?: string; headers: Record<string, string>; body?: string };
  /** What the request carries that a reply may quote, and that must not be stored or shown with it. */
  secrets: string[];
  /** Carries a key and costs money: it follows no redirect, and keeps to its schedule across restarts. */
  keyed: boolean;
  everyMs: number;
  /** Throws `Failure` for a reply that is not what was asked for. */
  parse(body: Uint8Array, contentType: string): RawItem[] | Promise<RawItem[]>;
}

/** The headers that ask a server to answer only if something changed. */
export type Conditions = Record<string, string>;

export type Reading =
  { ok: true; items: Item[]; conditions: Conditions } | { ok: false; fault: string; waitMs: number };

/** The path or query of a feed's URL can hold a token, so people see only the host. */
export const nameOf = (source: Source): string => new URL(source.url).host;

/** Asks once, and never throws. */
export async function read(source: Source, request: typeof fetch, conditions: Conditions = {}): Promise<Reading> {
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
      const waitMs = Number(response.headers.get('retry-after')) * SECOND_MS || 0;
      return { ok: false, fault: `HTTP ${response.status}`, waitMs };
    }
    const raw = await source.parse(await readBody(response, MAX_BYTES), response.headers.get('content-type') ?? '');
    const mask = masker(source.secrets);
    const items = itemsOf(raw, nameOf(source), mask);
    return { ok: true, items, conditions: source.keyed ? {} : conditionsOf(response, mask) };
  } catch (error) {
    return { ok: false, fault: faultOf(error), waitMs: 0 };
  }
}

function conditionsOf({ headers }: Response, mask: Redact): Conditions {
  const etag = mask(headers.get('etag') ?? '');
  const modified = mask(headers.get('last-modified') ?? '');
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

/** Only our own messages are repeated: those of `fetch` can quote the URL or a header. */
function faultOf(error: unknown): string {
  if (error instanceof Failure) return error.message;
  const { name, cause } = error as { name?: string; cause?: { code?: unknown } };
  if (name === 'TimeoutError') return `no answer in ${TIMEOUT_MS / SECOND_MS} s`;
  return typeof cause?.code === 'string' ? `the request failed (${cause.code})` : 'the request failed';
}

/** The newest items that have a title, oldest first. */
function itemsOf(raw: RawItem[], host: string, mask: Redact): Item[] {
  const dated = raw.map((item) => ({ ...item, publishedAt: timeOf(item.date ?? '') }));
  const newest = dated.sort((a, b) => (b.publishedAt ?? 0) - (a.publishedAt ?? 0)).slice(0, MAX_ITEMS);
  const linked = newest.map((item) => ({ ...item, page: webUrl(mask(item.link ?? '')) }));
  const byPage = Map.groupBy(linked, ({ page }) => page?.href);
  const items = linked.map(({ title, page, source, publishedAt }) => {
    // Some feeds point every item at one page, which must not make them one story.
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

/** RFC 822 or ISO 8601. A date with no zone is UTC, never the machine's own time. */
function timeOf(date: string): number | null {
  const text = date.trim();
  if (!/\d{4}[-/]\d\d?[-/]\d|\d [a-z]{3,9},? \d\d|[a-z]{3} \d\d?, \d{4}/i.test(text)) return null;
  const time = Date.parse(ZONE.test(text) ? text : `${text.replace(/(?<=\d)T/, ' ')} UTC`);
  return time > 0 ? time : null;
}
