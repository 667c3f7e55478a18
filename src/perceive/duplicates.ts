// Detects duplicate titles. A wrong merge hides news and a missed one only repeats it, so doubtful pairs stay apart.
import type { Headline } from '../domain/news.ts';
import { DECISIVE, FALLING, FILLER, NEGATIONS, OUTLET, PHRASES, PREFERRED, RISING, stem } from './vocabulary.ts';

/** A title's words in order, in a form that ignores case, punctuation, inflection and the spelling of figures. */
export type TitleTokens = readonly string[];

/** The shorter title must hold this share of the longer one's words. */
const MIN_SHARE = 0.65;

const SCALES: Record<string, number> = {
  ...{ k: 1e3, m: 1e6, b: 1e9, bn: 1e9, t: 1e12 },
  ...{ thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12, 万: 1e4, 亿: 1e8 },
};
const FIGURE = String.raw`((?<!\S)[-−])?\$?(\d+(?:,\d{3})*(?:\.\d+)?)(?: ?((?:${Object.keys(SCALES).join('|')})(?![a-z])))?`;
const WORD = String.raw`\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}])+|\?`;
const TOKEN = new RegExp(`${FIGURE}|${WORD}`, 'gu');

const LABEL = /^(?:just in|rt @\w+|update \d|【[^】]{1,6}】|快讯|突发)[:| -]*/;
/** Up to three words after a dash or bar, or in brackets, at the end of a sentence. */
const OUTLET_SUFFIX = /(?<=.{12})(?: [-–—] | ?\| ?| \()([^\s|(),]+(?: [^\s|(),]+){0,2})\)?$/;

/** "A sued by B", but not "A dropped by 5%". */
const PASSIVE = /^(.+?) ([a-z]+ed|bought|sold|hit|beaten|overtaken) by (?!\$?\d)(.+?)(\??)$/;

/** Standardises phrases and turns the passive voice active, so that word order tells who did what. */
function normalizePhrasing(text: string): string {
  const spelledOut = text.replace(/n['’]t\b|(?<=can)not\b/g, ' not').replace(/['’]s\b|(?<=\b[a-z])\./g, '');
  const active = spelledOut.replace(PASSIVE, '$3 $2 $1$4');
  return PHRASES.reduce((put, [phrase, word]) => put.replace(phrase, word), active);
}

function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const [token, minus, digits, scale = ''] of normalizePhrasing(text).matchAll(TOKEN)) {
    const amount = digits && Math.round(Number(digits.replaceAll(',', '')) * (SCALES[scale] ?? 1) * 1e9) / 1e9;
    const word = digits ? `${minus ? '-' : ''}${amount}` : stem(token);
    const preferred = PREFERRED.get(word) ?? word;
    // "Bitcoin (BTC)" names the coin once.
    if (!FILLER.has(preferred) && preferred !== words.at(-1)) words.push(preferred);
  }
  return words;
}

export function tokenizeTitle({ title, source }: Pick<Headline, 'title' | 'source'>): TitleTokens {
  const text = title.normalize('NFKC').toLowerCase().replace(LABEL, '');
  const words = wordsOf(withoutOutletSuffix(text, source));
  return words.length > 0 ? words : [text];
}

/** Drops " - Reuters", but not " - granted". */
function withoutOutletSuffix(text: string, source: string): string {
  const [ending, name] = OUTLET_SUFFIX.exec(text) ?? [];
  if (!ending || !name) return text;
  const squeezed = (words: string) => words.toLowerCase().replace(/^the |[ .]/g, '');
  const isOutlet = OUTLET.test(name) || squeezed(source).startsWith(squeezed(name));
  return isOutlet ? text.slice(0, -ending.length) : text;
}

/**
 * Returns true if one title is the other with a few harmless words added or moved. Replacing a word, except by a listed
 * synonym, makes titles distinct. So "approved" and "rejected", or "Binance" and "Kraken", stay apart without a list of
 * opposites or names.
 */
export function nearIdentical(one: TitleTokens, other: TitleTokens): boolean {
  const shorter = one.length <= other.length ? one : other;
  const longer = shorter === one ? other : one;
  if (shorter.length < longer.length * MIN_SHARE) return false;
  const inShorter = placesOf(shorter);
  const inLonger = placesOf(longer);
  if (inShorter.keys().some((word) => !inLonger.has(word))) return false;
  const places = Array.from(inShorter.keys(), (word) => inLonger.get(word) as number);
  // A figure that only the longer title gives is a detail, and that title is the one shown.
  const isDecisive = (word: string) => DECISIVE.has(word) || (/\d/.test(word) && inShorter.has(word));
  const claim = (words: TitleTokens) => words.filter(isDecisive).join(' ');
  return !swapsRoles(places) && claim(one) === claim(other);
}

const PLACES = new WeakMap<TitleTokens, Map<string, number>>();

/** Maps each word to its position, in order. A word that repeats is listed as "word", "word 2" and so on. */
const placesOf = (words: TitleTokens) => PLACES.getOrInsertComputed(words, findPlaces);

function findPlaces(words: TitleTokens): Map<string, number> {
  const counts = new Map<string, number>();
  const places = new Map<string, number>();
  for (const [place, word] of words.entries()) {
    const count = (counts.get(word) ?? 0) + 1;
    counts.set(word, count);
    places.set(count === 1 ? word : `${word} ${count}`, place);
  }
  return places;
}

/** "A sues B" against "B sues A" has three words in reverse order. A phrase that merely moved has two at most. */
function swapsRoles(places: readonly number[]): boolean {
  let furthest = -1;
  let furthestOutOfOrder = -1;
  for (const place of places) {
    if (place > furthest) furthest = place;
    else if (place > furthestOutOfOrder) furthestOutOfOrder = place;
    else return true;
  }
  return false;
}

/** Returns true if an article's new title negates its old one, or reverses its direction. */
export function contradicts(one: TitleTokens, other: TitleTokens): boolean {
  const has = (words: TitleTokens, kind: ReadonlySet<string>) => words.some((word) => kind.has(word));
  const direction = (words: TitleTokens) => Number(has(words, RISING)) - Number(has(words, FALLING));
  return has(one, NEGATIONS) !== has(other, NEGATIONS) || direction(one) * direction(other) < 0;
}
