// Formats market data, news and parameters for the decision and review prompts, within fixed limits on length.

import type { NewsView } from '../domain/news.ts';
import { PARAM_NAMES, type Params } from '../domain/parameters.ts';
import type { Snapshot } from '../domain/snapshot.ts';
import { formatNumber, signed } from '../lib/format.ts';
import { oneLine, truncate } from '../lib/text.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../lib/time.ts';

/** The limit on system and user text together. It leaves room under 8,000 characters for the reply's schema. */
export const MAX_PROMPT_CHARS = 7300;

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
export function marketLines(snapshot: Snapshot, fundingRate: number | null): string[] {
  const { price, trend, momentum, volatility } = snapshot;
  const level = (value: number) => `${formatNumber(value)} (${signedPct((value / price - 1) * 100)})`;
  const macd = formatNumber(Number(trend.macd_hist.toPrecision(4)));
  return [
    `price ${formatNumber(price)}`,
    `ema_fast ${level(trend.ema_fast)}, ema_slow ${level(trend.ema_slow)}`,
    `macd_hist ${macd}, macd_hist_rising ${trend.macd_hist_rising}`,
    `rsi14 ${momentum.rsi14.toFixed(1)}, kdj_k ${momentum.kdj_k.toFixed(1)}, kdj_d ${momentum.kdj_d.toFixed(1)}`,
    `boll_upper ${level(volatility.boll_upper)}, boll_lower ${level(volatility.boll_lower)}`,
    `atr_pct ${volatility.atr_pct.toFixed(3)}`,
    `vol_ratio_to_ma20 ${snapshot.volume.vol_ratio_to_ma20?.toFixed(2) ?? 'unknown'}`,
    `funding ${fundingText(fundingRate)}`,
  ];
}

function fundingText(rate: number | null): string {
  if (rate === null) return 'unknown';
  if (rate === 0) return '0%';
  return `${signed(rate * 100, 4)}% of the position's value each funding period, usually 8 h (${rate > 0 ? 'longs' : 'shorts'} pay)`;
}

export const paramsText = (params: Params): string => PARAM_NAMES.map((name) => `${name} ${params[name]}`).join(', ');

const NEWS_STATUS = {
  ok: 'No recent headline has come in.',
  off: 'No news source is set up.',
  down: 'Every news source is down. Something may have happened unseen, so code blocks new risk.',
};

/** Lists headlines newest first, so that the oldest are left out when room runs short. */
function newsLines({ status, headlines }: NewsView, now: number, maxChars: number): string[] {
  if (headlines.length === 0) return [NEWS_STATUS[status]];
  const warning = status === 'down' ? [NEWS_STATUS.down] : [];
  const newest = headlines.toSorted((a, b) => b.time - a.time).slice(0, MAX_HEADLINES);
  const items = newest.map(({ time, source, title }) => {
    const outlet = source ? `, ${quoted(source, MAX_SOURCE_CHARS)}` : '';
    return `${spanText(now - time)} ago${outlet}: ${quoted(title, MAX_TITLE_CHARS)}`;
  });
  return [...warning, ...listWithin(items, maxChars - (warning[0]?.length ?? 0) - 1)];
}

export const section = (title: string, lines: readonly string[]): string => [`# ${title}`, ...lines].join('\n');

/** Joins the sections, and appends as many headlines as fit beside them and the system prompt. */
export function withNews(system: string, sections: string[], title: string, news: NewsView, now: number): string {
  const usedChars = system.length + [...sections, section(title, [])].join('\n\n').length;
  return [...sections, section(title, newsLines(news, now, MAX_PROMPT_CHARS - usedChars))].join('\n\n');
}
