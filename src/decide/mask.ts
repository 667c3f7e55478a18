// Hides dates and price levels from a model that may remember the period that a replay is showing it.
import { knowledgeCutoff } from '../domain/model-catalog.ts';
import type { Setup } from '../domain/setup.ts';
import { minuteText } from '../lib/time.ts';

/** The form in which a prompt shows whatever could tell a model the date or the price level. */
export interface Mask {
  /** Lines that tell the model what is hidden. */
  notice: string[];
  time(time: number): string;
  price(price: number): number;
  headline(title: string): string;
  /** For reasons, lessons and rules, whose indicator thresholds have to stay readable. */
  text(text: string): string;
}

export type MaskSetup = Pick<Setup, 'mode' | 'analyst'>;

const unchanged = <T>(value: T) => value;
const NO_MASK: Mask = { notice: [], time: minuteText, price: unchanged, headline: unchanged, text: unchanged };

/** Returns the mask for a prompt about `time`. If it hides prices, `basePrice` is shown as 100. */
export function maskAt({ mode, analyst }: MaskSetup, time: number, basePrice = 100): Mask {
  // A model with no known cutoff may remember any day.
  if (mode !== 'replay' || time >= (knowledgeCutoff(analyst) ?? Infinity)) return NO_MASK;
  return {
    notice: [
      'Dates are hidden, # stands for a hidden figure, and prices are rescaled in every prompt. Name no price level.',
    ],
    time: (shown) => minuteText(shown).slice(-5),
    price: (price) => (price / basePrice) * 100,
    headline: (title) => withoutDates(title).replace(FIGURE, (figure, percent) => (percent ? figure : '#')),
    text: (text) => withoutDates(text).replace(PRICE_LIKE, '#'),
  };
}

const DATES = [
  /\b\d{4}[-/.]\d{1,2}[-/.]\d{1,2}\b|\b\d{1,2}[/.]\d{1,2}[/.]\d{2,4}\b/g,
  /\b(?:january|february|april|june|july|august|september|october|november|december|[qh][1-4])\b/gi,
  /\b(?:uptober|christmas|xmas|santa|thanksgiving|halloween|easter|new year|black friday|year-end)\b/gi,
  /\b(?:Jan|Feb|Mar|March|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b/g,
  // "May" is a verb in a title unless a preposition or a number shows it to be the month.
  /(?<=\b(?:[Ii]n|[Oo]f|[Bb]y|[Oo]n|[Tt]o|[Ff]or|[Ff]rom|[Ss]ince|[Uu]ntil|[Ee]arly|[Ll]ate|[Ll]ast|[Mm]id|\d\d?)[ -])May\b|^May\b|\bMay(?= \d|['’]s|[,.:;]|$)/g,
  /[\d〇一二三四五六七八九十]+ ?[年月]份?(?:[\d一二三四五六七八九十]+[日号])?/g,
];
const SPELLED_PRICE =
  /\b(?:five|six|seven|triple)[- ](?:figure|digit)s?\b|(?<!\d)[一二两三四五六七八九十百千万]+(?=美元|美金|关口)/gi;
/** Matches any figure with its magnitude, and captures the unit of a percentage, which tells no level. */
const FIGURE = /\p{Nd}+(?:[.,]\p{Nd}+)*(?:( ?(?:[%％]|percent|bps))|k\b|[万千])?/giu;
const PRICE_LIKE =
  /[$€£¥] ?\d+(?:[.,]\d+)*k?|\b\d[\d.]*(?:k\b|万)|\b(?:\d{1,3}(?:,\d{3})+|\d{4,})(?:\.\d+)?|\b0\.000\d+/gi;

const withoutDates = (text: string): string =>
  DATES.reduce((rest, date) => rest.replace(date, '#'), text).replace(SPELLED_PRICE, '#');
