import type { FundingRate } from '../domain/broker.ts';
import { type Candle, type Series, seriesOf } from '../domain/candles.ts';
import type { Headline } from '../domain/news.ts';
import { type Random, seededRandom } from '../lib/random.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../lib/time.ts';

const START = Date.UTC(2025, 0, 1);
const DAILY_VOLATILITY = 0.02;
const DAILY_TREND = 0.009;
const REGIME_DAYS = 5;
const STORIES_A_DAY = 3;

const SUBJECTS = ['Bitcoin', 'BTC', 'The crypto market', 'Bitcoin open interest', 'Demand for Bitcoin funds'];
const VERBS = {
  up: ['climbs', 'rallies', 'jumps'],
  flat: ['steadies', 'drifts', 'waits'],
  down: ['falls', 'slumps', 'tumbles'],
};
const SETTINGS = [
  'in Asian hours',
  'ahead of jobs data',
  'as options expire',
  'after the rate decision',
  'on thin volume',
];

export interface History {
  series: Series;
  headlines: Headline[];
  funding: FundingRate[];
  /** What the readers had to say about the files. */
  notes?: string[];
}

/** A made-up market that drifts up, down or nowhere for days at a time. Real markets are less obliging. */
export function syntheticMarket({
  seed,
  days,
  stepMs = 5 * MINUTE_MS,
  trendlessDays = 0,
}: {
  seed: number;
  days: number;
  stepMs?: number;
  /** The market begins with this many days of a pure random walk. */
  trendlessDays?: number;
}): History {
  const random = seededRandom(seed);
  const stepDays = stepMs / DAY_MS;
  const candles: Candle[] = [];
  const headlines: Headline[] = [];
  const funding: FundingRate[] = [];
  let trend = 0;
  let heat = 0;

  for (let time = START; time < START + days * DAY_MS; time += stepMs) {
    if (random.next() < stepDays / REGIME_DAYS) trend = Math.floor(random.next() * 3) - 1;
    if (time < START + trendlessDays * DAY_MS) trend = 0;
    heat += -heat * (stepDays / 3) + 0.25 * Math.sqrt(stepDays) * random.normal();
    const open = candles.at(-1)?.close ?? 60_000;
    candles.push(
      randomCandle(
        time,
        open,
        trend * DAILY_TREND * stepDays,
        DAILY_VOLATILITY * Math.exp(heat) * Math.sqrt(stepDays),
        random,
      ),
    );
    if (random.next() < STORIES_A_DAY * stepDays) headlines.push(story(time, trend, random));
    if (time % (8 * HOUR_MS) === 0) funding.push({ time, rate: 0.0001 + 0.00005 * trend });
  }
  return { series: seriesOf(candles, stepMs), headlines, funding };
}

/**
 * One candle of a continuous random walk. Its high and low are drawn as the extremes of a Brownian bridge: those of a
 * few discrete steps would be too narrow, and a stop that fills at its level would then earn money from nothing.
 */
export function randomCandle(time: number, open: number, drift: number, volatility: number, random: Random): Candle {
  const move = drift - volatility ** 2 / 2 + volatility * random.normal();
  const reach = () => Math.sqrt(move ** 2 - 2 * volatility ** 2 * Math.log(1 - random.next()));
  const priceAfter = (change: number) => Math.round(open * Math.exp(change) * 1e4) / 1e4;
  return {
    time,
    open,
    high: priceAfter((move + reach()) / 2),
    low: priceAfter((move - reach()) / 2),
    close: priceAfter(move),
    volume: Math.round(100 * Math.exp(0.5 * random.normal())),
  };
}

/** Half of the stories follow the trend, and the rest are noise. */
function story(time: number, trend: number, random: Random): Headline {
  const pick = (options: string[]) => options[Math.floor(random.next() * options.length)];
  const mood = random.next() < 0.5 ? trend : Math.floor(random.next() * 3) - 1;
  const verbs = mood === 0 ? VERBS.flat : mood > 0 ? VERBS.up : VERBS.down;
  return { time, title: `${pick(SUBJECTS)} ${pick(verbs)} ${pick(SETTINGS)}`, source: 'synthetic', url: '' };
}
