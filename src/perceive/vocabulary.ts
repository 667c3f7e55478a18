// The words that matter when two titles are compared. Chinese is compared character by character.
import { KNOWN_INSTRUMENTS } from './instrument.ts';

/** Crude, but the same on both sides: approve, approves, approved and approving all give "approv". */
export const stem = (word: string): string =>
  word.length > 3 ? word.replace(/(?:(?:(?<=p)p|(?<=n)n)?(?:ing|ed)|es?|(?<!s)s)$/, '') : word;

const stems = (words: string) => words.split(/\s+/).map(stem);

/** Dropped before comparing. */
export const FILLER = new Set(
  stems(`a an the of in on at for by as and with is are has have its it this that here just breaking update exclusive
    report says said according announces reveals today now officially price news rt 的 了 已`),
);

const OUTLETS = `reuters bloomberg cnbc cnn bbc ap wsj ft forbes fortune axios benzinga marketwatch kitco fxstreet yahoo
  coindesk cointelegraph decrypt block blockworks`.split(/\s+/);

/** An outlet's name, as it ends a title that reached us through someone else. */
export const OUTLET = new RegExp(
  `^(?:the )?(?:${OUTLETS.join('|')})(?: news| finance)?$|(?:\\.com| times| journal|财经|日报|新闻|网)$`,
);

/** Words that outlets swap freely. Each line is read as its first word. */
const SYNONYMS = [
  'rise rose gain climb jump surge soar rally rallies rallied spike',
  'fall fell drop slide slip dip sink sank tumble plunge plummet slump decline',
  'approve greenlight okay',
  'buy bought purchase acquire',
  'sell sold',
  'hit reach touch',
  'above past',
  'below under',
  'launch unveil introduce debut',
  ...KNOWN_INSTRUMENTS.filter(({ sector }) => sector === 'crypto').map(({ tickers, names }) =>
    [...tickers, ...names.filter((name) => /^[a-z]+$/.test(name))].join(' ').toLowerCase(),
  ),
].map(stems);

export const PREFERRED = new Map(SYNONYMS.flatMap(([first = '', ...others]) => others.map((word) => [word, first])));

/** Words that turn a report into its opposite. */
export const NEGATIONS = new Set(
  stems(`not no never without deny denies denied reject refuse fail false fake hoax debunk retract delay postpone cancel
    halt suspend withdraw withdrawn revoke reverse overturn unlikely against 不 未 没 沒 无 無 非 否 拒 驳 假 谣 撤 停 迟`),
);

export const RISING = new Set(stems('rise up above high higher bullish inflow buy 涨 漲 升'));
export const FALLING = new Set(stems('fall down below low lower bearish outflow sell crash 跌 降'));

/** A title that adds one of these says something else: it denies, doubts, points a way or names another market. */
export const DECISIVE = new Set([
  ...NEGATIONS,
  ...RISING,
  ...FALLING,
  ...SYNONYMS.flat(),
  ...stems(`? may might could would will if rumor rumour expect almost nearly to from but end stop ban off out again
    gold silver oil cash 或 将 拟 传 若 吗`),
]);
