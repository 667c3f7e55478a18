// Word lists for finding duplicate headlines. Chinese is compared character by character.
import { KNOWN_INSTRUMENTS } from './instrument.ts';

/** A crude stemmer, which is enough since both titles go through it: "approves" and "approving" give "approv". */
export const stem = (word: string): string =>
  word.length > 3
    ? word.replace(/(?:(?<=([gmnpt]))\1)?(?:ing|ed)$|(?:es?|(?<!s)s)$/, '').replace(/(?<![aeou])y$/, 'i')
    : word;

const stems = (words: string) => words.split(/\s+/).map(stem);

/** These words are dropped before titles are compared. */
export const FILLER = new Set(
  stems(`a an the of in into on at for by as and with after amid following is are was were be been has have had its their
    it this that here just breaking update exclusive report reportedly says said according announces reveals confirms
    today now officially price percent news rt 的 了 已`),
);

const OUTLETS =
  `reuters bloomberg cnbc cnn bbc ap afp wsj ft forbes fortune axios benzinga marketwatch kitco fxstreet yahoo
  barron's guardian nikkei msn tradingview oilprice coindesk cointelegraph coingape decrypt block blockworks defiant
  beincrypto cryptoslate cryptopotato cryptonews ambcrypto newsbtc bitcoinist u.today`.split(/\s+/);
const OUTLET_ENDINGS = 'news times journal post daily magazine insider wire herald tribune briefing'.split(' ');

/** Matches an outlet's name, which aggregators append to a title. */
export const OUTLET = new RegExp(
  `^(?:the )?(?:${OUTLETS.join('|')})(?: finance)?$|(?:\\.(?:com|net|org|io)| (?:${OUTLET_ENDINGS.join('|')})|财经|日报|新闻|网)$`,
);

/** Each of these phrases is replaced by its standard form before a title is split into words. */
export const PHRASES: [phrase: RegExp, word: string][] = [
  [/\broll(?:s|ed|ing)? out\b/g, 'launch'],
  [/\bsign(?:s|ed)? off on\b|\b(?:(?:gives?|gave) (?:the )?)?green[- ]light(?:s|ed)?\b(?: to\b)?/g, 'approve'],
  [/\bturn(?:s|ed)? down\b/g, 'reject'],
  [/\b(?:tops?|topped|(?:breaks?|broke) (?:above|past)) (?=\$?\d)/g, 'rise above '],
  [/\b(?:surpass|exceed)(?:e?s|ed|ing)?\b/g, 'rise above'],
  [/\b(?:breaks?|broke) below\b/g, 'fall below'],
  [/\b(?:(?:new|fresh) )?(?:all[- ]time|record)(?= (?:high|low))/g, 'record'],
  [/\bbitcoin cash\b/g, 'bch'],
  [/\bwrapped bitcoin\b/g, 'wbtc'],
  [/\bfederal reserve\b/g, 'fed'],
  [/\binterest (?=rate)/g, ''],
  [/\bbasis points?\b/g, 'bps'],
  [/升破|涨破|站上/g, '突破'],
  [/跌穿|失守/g, '跌破'],
];

// Words that outlets swap freely, and tenses that `stem` misses. Each line is read as its first word.

/** These synonyms carry a title's claim, so they are also part of `DECISIVE`. */
const DECISIVE_SYNONYMS = [
  'rise rose risen gain climb jump surge soar rally spike leap skyrocket',
  'fall fell fallen drop slide slid slip dip sink sank sunk tumble plunge plummet slump decline dive',
  'approve greenlight greenlit okay ok oks authorize authorise',
  'reject refuse',
  'delay postpone defer',
  'halt suspend pause',
  'withdraw withdrew withdrawn',
  'cut slash',
  'raise hike',
  'buy bought purchase acquire',
  'sell sold offload dump',
  'hit reach touch',
  'above past beyond',
  'below under beneath',
  'launch unveil introduce debut',
  'may might could',
  ...KNOWN_INSTRUMENTS.filter(({ sector }) => sector === 'crypto').map(({ tickers, names }) =>
    [...tickers, ...names.filter((name) => /^[a-z]+$/.test(name))].join(' ').toLowerCase(),
  ),
].map(stems);

const OTHER_SYNONYMS =
  `begin began begun start initiate commence, resume restart, hold held keep kept, steady unchanged,
  predict forecast, warn caution, seek sought, file submit, move transfer, hack exploit breach, steal stole stolen,
  probe investigate investigation, resign quit, sue sues, win won, lose lost, pay paid, see saw seen, take took taken,
  make made, break broke broken, lead led, send sent, grow grew grown, freeze froze frozen, strike struck, draw drew attract,
  big large huge massive, biggest largest, firm company, chair chairman, lawmaker legislator, fear worry concern,
  crypto cryptocurrency, output production`
    .split(/,\s+/)
    .map(stems);

/** Maps each synonym's stem to the stem that stands for its group. */
export const PREFERRED = new Map(
  [...DECISIVE_SYNONYMS, ...OTHER_SYNONYMS].flatMap(([first = '', ...others]) => others.map((word) => [word, first])),
);

/** Words that turn a report into its opposite. */
export const NEGATIONS = new Set(
  stems(`not no never without deny reject fail false fake hoax debunk retract delay cancel
    halt withdraw revoke reverse overturn unlikely against 不 未 没 沒 无 無 非 否 拒 驳 假 谣 撤 停 迟`),
);

export const RISING = new Set(stems('rise up above high higher bullish inflow buy 涨 漲 升'));
export const FALLING = new Set(stems('fall down below low lower bearish outflow sell crash 跌 降'));

/** A title that adds one of these says something else: it denies, doubts, points a way or names another market. */
export const DECISIVE = new Set([
  ...NEGATIONS,
  ...RISING,
  ...FALLING,
  ...DECISIVE_SYNONYMS.flat(),
  ...stems(`? would will if rumor rumour expect almost nearly to from but before ahead despite end stop ban off out again
    gold silver oil wbtc 或 将 拟 传 若 吗`),
]);
