// Cleans the untrusted titles and outlet names of headlines.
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
