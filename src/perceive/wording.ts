// Whether two titles tell one story. A wrong merge hides news and a missed one only repeats it, so this errs toward two.
import type { Headline } from './headline.ts';
import { DECISIVE, FALLING, FILLER, NEGATIONS, PREFERRED, RISING, stem } from './vocabulary.ts';

/** A title's words in order, in a form that ignores case, punctuation, inflection and the spelling of figures. */
export type Wording = readonly string[];

/** The shorter title must hold this share of the longer one's words. */
const MIN_SHARE = 0.7;

const SCALES: Record<string, number> = {
  ...{ k: 1e3, m: 1e6, b: 1e9, bn: 1e9, t: 1e12 },
  ...{ thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12, 万: 1e4, 亿: 1e8 },
};
const FIGURE = String.raw`((?<!\S)[-−])?\$?(\d+(?:,\d{3})*(?:\.\d+)?)(?: ?((?:${Object.keys(SCALES).join('|')})(?![a-z])))?`;
const WORD = String.raw`\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}])+|\?`;
const TOKEN = new RegExp(`${FIGURE}|${WORD}`, 'gu');

const LABEL = /^(?:just in|rt @\w+|update \d|【[^】]{1,6}】|快讯|突发)[:| -]*/;
/** Up to three words after a dash or bar, or in brackets, at the end of a sentence: usually the outlet's name. */
const SIGNATURE = /(?<=.{12})(?: [-–—] | ?\| ?| \()((?:[^\s|()]+ ?){1,3})\)?$/;

const isDecisive = (word: string) => DECISIVE.has(word) || /\d/.test(word);

function wordsOf(text: string): string[] {
  const spelledOut = text.replace(/n['’]t\b|(?<=can)not\b/g, ' not').replace(/['’]s\b|(?<=\b[a-z])\./g, '');
  const words: string[] = [];
  for (const [token, minus, digits, scale = ''] of spelledOut.matchAll(TOKEN)) {
    const amount = digits && Math.round(Number(digits.replaceAll(',', '')) * (SCALES[scale] ?? 1) * 1e9) / 1e9;
    const word = digits ? `${minus ? '-' : ''}${amount}` : stem(token);
    if (!FILLER.has(word)) words.push(PREFERRED.get(word) ?? word);
  }
  return words;
}

export function wordingOf({ title, source }: Pick<Headline, 'title' | 'source'>): Wording {
  const text = title.normalize('NFKC').toLowerCase().replace(LABEL, '');
  const [ending, outlet] = SIGNATURE.exec(text) ?? [];
  const signed = ending && outlet && (outlet === source.toLowerCase() || !wordsOf(outlet).some(isDecisive));
  const words = wordsOf(signed ? text.slice(0, -ending.length) : text);
  return words.length > 0 ? words : [text];
}

/**
 * True if one title is the other with a few harmless words added. Any replaced or reordered word makes two stories,
 * so "approved" and "rejected", or "A sues B" and "B sues A", stay apart with no list of opposites.
 */
export function nearIdentical(one: Wording, other: Wording): boolean {
  const shorter = one.length <= other.length ? one : other;
  const longer = shorter === one ? other : one;
  if (shorter.length < longer.length * MIN_SHARE) return false;
  let spare = longer.length - shorter.length;
  let matched = 0;
  for (const word of longer) {
    if (word === shorter[matched]) matched++;
    else if (--spare < 0 || isDecisive(word)) return false;
  }
  return true;
}

/** True if a new title for an article takes back the old one. */
export function contradicts(one: Wording, other: Wording): boolean {
  const has = (words: Wording, kind: ReadonlySet<string>) => words.some((word) => kind.has(word));
  const lean = (words: Wording) => Number(has(words, RISING)) - Number(has(words, FALLING));
  return has(one, NEGATIONS) !== has(other, NEGATIONS) || lean(one) * lean(other) < 0;
}
