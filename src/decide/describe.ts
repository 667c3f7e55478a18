// Formats market data, news and parameters for the decision and review prompts, within fixed limits on length.

import type { Headline, NewsView } from '../domain/news.ts';
import { namesInUse, type Params } from '../domain/parameters.ts';
import type { Snapshot } from '../domain/snapshot.ts';
import { formatNumber, signed } from '../lib/format.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../lib/time.ts';
import type { Mask } from './mask.ts';

/** The limit on system and user text together, apart from the owner's instructions. */
export const MAX_PROMPT_CHARS = 7900;

const MAX_TITLE_CHARS = 200;
const MAX_SOURCE_CHARS = 40;
const MAX_HEADLINES = 15;

/**
 * Matches format characters, which a model reads but a person cannot see, and lone surrogates, which the API refuses.
 */
const UNSEEN = /[\p{Cf}\p{Surrogate}]/gu;

/** Quotes untrusted text on one line, replacing every character that could close the quotes or seem to. */
export function quoted(text: string, maxChars: number): string {
  const line = oneLine(text.replace(UNSEEN, ''))
    .replace(/["“”„‟″＂〝〞]/g, "'")
    .replaceAll('\\', '/');
  return `"${truncate(line, maxChars)}"`;
}

/** Formats items as bullets, stopping before the first that would exceed `maxChars`. */
export function listWithin(items: readonly string[], maxChars: number): string[] {
  let chars = 0;
  const fits = (line: string) => {
    chars += line.length + 1;
    return chars <= maxChars;
  };
  return items.map((item) => `- ${item}`).filter(fits);
}

export const shortName = (setting: string): string => truncate(oneLine(setting), 40);

export const signedPct = (pct: number): string => `${signed(pct)}%`;

export function spanText(ms: number): string {
  if (ms < 2 * HOUR_MS) return `${Math.max(0, Math.floor(ms / MINUTE_MS))} min`;
  return ms < 2 * DAY_MS ? `${Math.floor(ms / HOUR_MS)} h` : `${Math.floor(ms / DAY_MS)} days`;
}

/** Lists the indicators by the names that rules use. It computes distances, as models handle tiny prices badly. */
export function marketLines(snapshot: Snapshot, fundingRate: number | null, mask: Mask): string[] {
  const { price, trend, momentum, volatility } = snapshot;
  const level = (value: number) => `${formatNumber(mask.price(value))} (${signedPct((value / price - 1) * 100)})`;
  const macd = formatNumber(Number(mask.price(trend.macd_hist).toPrecision(4)));
  return [
    `price ${formatNumber(mask.price(price))}`,
    `ema_fast ${level(trend.ema_fast)}, ema_slow ${level(trend.ema_slow)}`,
    `macd_hist ${macd}, macd_hist_rising ${trend.macd_hist_rising}`,
    `rsi14 ${momentum.rsi14.toFixed(1)}, kdj_k ${momentum.kdj_k.toFixed(1)}, kdj_d ${momentum.kdj_d.toFixed(1)}`,
    `boll_upper ${level(volatility.boll_upper)}, boll_lower ${level(volatility.boll_lower)}`,
    `atr_pct ${volatility.atr_pct.toFixed(3)}`,
    `vol_ratio_to_ma20 ${snapshot.volume.vol_ratio_to_ma20?.toFixed(2) ?? 'unknown'}`,
    `funding ${fundingText(fundingRate)}`,
    ...contextLines(snapshot),
  ];
}

function contextLines({ price, context }: Snapshot): string[] {
  if (!context) return [];
  const distance = (level: number) => signedPct((level / price - 1) * 100);
  const ranges = Object.entries(context.ranges).flatMap(([span, range]) => {
    if (!range) return [];
    const change = signed((price / range.from - 1) * 100);
    return `change_${span}_pct ${change}, high ${distance(range.high)}, low ${distance(range.low)}`;
  });
  const trends = Object.entries(context.trends).flatMap(([name, trend]) => (trend ? `trend_${name} ${trend}` : []));
  return [...ranges, [...trends, `weekday ${context.weekday}`].join(', ')];
}

function fundingText(rate: number | null): string {
  if (rate === null) return 'unknown';
  if (rate === 0) return '0%';
  return `${signed(rate * 100, 4)}% of the position's value each funding period, usually 8 h (${rate > 0 ? 'longs' : 'shorts'} pay)`;
}

/** Lists the parameters in force. One that is off, or that an older decision did not store, is left out. */
export const paramsText = (params: Params): string =>
  namesInUse(params)
    .filter((name) => name in params)
    .map((name) => `${name} ${params[name]}`)
    .join(', ');

const NEWS_STATUS = {
  ok: 'No recent headline has come in.',
  off: 'No news source is set up.',
  down: 'Every news source is down. Something may have happened unseen, so code blocks new risk.',
};

/** Lists headlines newest first, so that the oldest are left out when room runs short. */
export function headlineLines(headlines: readonly Headline[], now: number, mask: Mask, maxChars: number): string[] {
  const newest = headlines.toSorted((a, b) => b.time - a.time).slice(0, MAX_HEADLINES);
  const items = newest.map(({ time, source, title }) => {
    const outlet = source ? `, ${quoted(source, MAX_SOURCE_CHARS)}` : '';
    return `${spanText(now - time)} ago${outlet}: ${quoted(mask.headline(title), MAX_TITLE_CHARS)}`;
  });
  return listWithin(items, maxChars);
}

export function newsLines({ status, headlines }: NewsView, now: number, mask: Mask, maxChars: number): string[] {
  if (headlines.length === 0) return [NEWS_STATUS[status]];
  const warning = status === 'down' ? [NEWS_STATUS.down] : [];
  return [...warning, ...headlineLines(headlines, now, mask, maxChars - (warning[0]?.length ?? 0) - 1)];
}

/** Formats a titled section, or returns nothing if it has no lines. */
export const section = (title: string, lines: readonly string[]): string =>
  lines.length > 0 ? [`# ${title}`, ...lines].join('\n') : '';

export const joinSections = (sections: readonly string[]): string => sections.filter(Boolean).join('\n\n');

/** Leaves room for the title of one more section. */
const TITLE_CHARS = 30;

/** Returns how many characters one more section may have beside the system prompt and these sections. */
export const roomBeside = (system: string, sections: readonly string[]): number =>
  MAX_PROMPT_CHARS - system.length - joinSections(sections).length - TITLE_CHARS;
