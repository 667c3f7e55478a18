// Cleans the untrusted titles, outlet names and links of headlines.
import { decodeHTMLStrict } from 'entities/decode';
import { oneLine, truncate } from '../lib/text.ts';

export const MAX_TITLE_CHARS = 240;
export const MAX_SOURCE_CHARS = 40;
const MAX_MARKUP_CHARS = 4000;
/** Feeds escape markup twice or more, and each pass takes off one layer. */
const MAX_PASSES = 8;

/** An unclosed block matches to the end, so that the text is not searched again from every later opening. */
const HIDDEN_BLOCKS = [/<!--.*?(-->|$)/gs, /<script\b.*?(<\/script\s*>|$)/gis, /<style\b.*?(<\/style\s*>|$)/gis];
const CDATA_MARK = /<!\[CDATA\[|\]\]>/gi;
const BREAKING_TAG = /<\/?(?:br|p|div|li|h\d)\b[^<>]*>/gi;
const TAG = /<\/?[a-z][^<>]*>/gi;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const NEEDS_CLEANING = /[^ -~‘’“”–—…]|[<>&]| {2}/;

/** Strips markup, entities, control characters and invisible text. Returns '' if `MAX_PASSES` is not enough. */
export function plainText(markup: string, maxChars: number): string {
  let text = markup.slice(0, MAX_MARKUP_CHARS);
  for (let passes = 0, before = ''; text !== before && NEEDS_CLEANING.test(text); passes++) {
    if (passes === MAX_PASSES) return '';
    before = text;
    const visible = oneLine(decodeHTMLStrict(text)).replace(INVISIBLE, '');
    text = HIDDEN_BLOCKS.reduce(withoutClosed, visible)
      .replace(CDATA_MARK, '')
      .replace(BREAKING_TAG, ' ')
      .replace(TAG, '')
      .replace(/\s+/g, ' ');
  }
  return truncate(text.trim(), maxChars);
}

const withoutClosed = (text: string, block: RegExp): string => text.replace(block, (whole, end) => (end ? '' : whole));

const TRACKING = /^(?:utm_|wt_|mc_|at_|ns_|(?:fbclid|gclid|ref|ref_src|src|source|from|cmp|oc|ocid|spm|amp)$)/i;

/** Gives every link to one article the same key. Returns '' for a link to no article, such as a home page. */
export function canonicalUrl(link: string): string {
  const url = URL.parse(link);
  if (!url?.protocol.startsWith('http')) return '';
  const path = url.pathname.replace(/(?:\/amp)?\/?$/, '');
  const params = url.search ? [...url.searchParams].filter(([name]) => !TRACKING.test(name)) : [];
  const query = params.length > 0 ? `?${new URLSearchParams(params.sort())}` : '';
  // A fragment is a place in an article, unless it is a single-page site's route.
  const route = /^#[!/]/.test(url.hash) ? url.hash : '';
  const page = path + query + route;
  return page && url.host.replace(/^(?:www|m|amp)\./, '') + page;
}
