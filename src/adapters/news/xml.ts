import { Parser } from 'htmlparser2';
import { Failure } from '../../lib/errors.ts';
import type { RawHeadline } from './source.ts';

const ROOTS = new Set(['rss', 'feed', 'rdf:rdf']);
const ITEMS = new Set(['item', 'entry']);
const FIELDS = new Set(['title', 'link', 'guid', 'pubdate', 'published', 'dc:date', 'updated', 'source']);
const MAX_DEPTH = 100;

type Fields = Record<string, string>;

/**
 * Parses an RSS, RDF or Atom feed, keeping only the fields in use, since article bodies are large. htmlparser2's own
 * `parseFeed` would drop the outlet, read a date with no zone as local time, and accept a truncated feed.
 */
export function parseFeed(body: Uint8Array, contentType: string): RawHeadline[] {
  const { charset, text } = decode(body, contentType);
  const entries = entriesOf(text);
  if (entries.filter(({ title }) => title?.includes('\ufffd')).length > entries.length / 2) {
    throw new Failure(`its titles are not in ${charset}, the charset that applies to it`);
  }
  return entries.map((entry) => ({
    title: entry.title,
    link: entry.href ?? entry.link ?? entry.guid,
    date: entry.pubdate ?? entry.published ?? entry['dc:date'] ?? entry.updated,
    source: entry.source,
  }));
}

/** The document's own declaration comes first, since servers often put one charset on everything they send. */
function decode(body: Uint8Array, contentType: string): { charset: string; text: string } {
  const head = String.fromCharCode(...body.subarray(0, 200));
  const declared = /<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]{1,40})/.exec(head);
  const charset = (declared ?? /charset="?([\w.:-]{1,40})/i.exec(contentType))?.[1] ?? 'UTF-8';
  try {
    return { charset, text: new TextDecoder(charset).decode(body) };
  } catch {
    throw new Failure(`it declares an unknown charset, ${charset}`);
  }
}

function entriesOf(xml: string): Fields[] {
  const entries: Fields[] = [];
  const path: string[] = [];
  let entry: { depth: number; fields: Fields } | null = null;
  let complete = false;

  const parser = new Parser(
    {
      onopentag(name, { href, rel = 'alternate' }) {
        if (path.length === 0 && !complete && !ROOTS.has(name))
          throw new Failure('the reply is not an RSS or Atom feed');
        if (path.push(name) > MAX_DEPTH) throw new Failure('the feed is nested too deeply');
        if (!entry && ITEMS.has(name)) entry = { depth: path.length, fields: {} };
        else if (entry?.depth === path.length - 1 && name === 'link' && href && rel === 'alternate') {
          entry.fields.href ??= href;
        }
      },
      ontext(text) {
        const field = entry && path[entry.depth];
        if (!entry || !field || !FIELDS.has(field)) return;
        // An Atom title may be XHTML, whose text lies deeper. An Atom source holds a whole feed header.
        const wanted = path.length === entry.depth + 1 || field === 'title' || path.at(-1) === 'title';
        if (wanted) entry.fields[field] = (entry.fields[field] ?? '') + text;
      },
      onclosetag() {
        if (entry?.depth === path.length) {
          entries.push(entry.fields);
          entry = null;
        }
        path.pop();
        complete ||= path.length === 0;
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  // Calling `end` would close the tags that a truncated feed left open, and so hide the truncation.
  parser.write(xml);
  if (!complete) throw new Failure('the reply is not a complete RSS or Atom feed');
  return entries;
}
