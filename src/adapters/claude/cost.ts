// What calls cost, and what a month or a replay is expected to. Nothing here loads the SDK.
import type { Config } from '../../config/schema.ts';
import type { Tokens } from '../../journal/calls.ts';
import { DAY_MS, durationMs, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import { listingOf, type Price, priceOf } from './models.ts';

export type CacheTtl = '5m' | '1h';

const CACHE_WRITE_FACTOR = { '5m': 1.25, '1h': 2 };
const CACHE_READ_FACTOR = 0.1;

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };

/** A gateway may cache unasked; such a write is counted at the dearer rate. */
export function costUsd(tokens: Partial<Tokens>, price: Price, ttl: CacheTtl | null = null): number {
  const { input, output, cacheWrite, cacheRead } = { ...NO_TOKENS, ...tokens };
  const promptTokens = input + cacheWrite * CACHE_WRITE_FACTOR[ttl ?? '1h'] + cacheRead * CACHE_READ_FACTOR;
  return (promptTokens * price.input + output * price.output) / 1e6;
}

/** Writing the cache costs extra, so it pays only if the next call comes before the entry expires. */
export function cacheTtlFor(gapMs: number): CacheTtl | null {
  if (gapMs < 5 * MINUTE_MS) return '5m';
  return gapMs < HOUR_MS ? '1h' : null;
}

/** The moment up to which the model may remember the market; null if we do not know the model. */
export function knowledgeCutoff(model: string): number | null {
  const month = listingOf(model)?.knownThrough;
  if (!month) return null;
  const start = new Date(`${month}-01T00:00:00Z`);
  return start.setUTCMonth(start.getUTCMonth() + 1);
}

/** Assumed, not measured: how long the model thinks before each kind of answer grows with the effort. */
export const THINKING_TOKENS = { low: 450, medium: 1200, high: 3000, xhigh: 6000, max: 10_000 };

/** A busy bot: it closes a trade on every 12th candle, and every update uses all its tries. */
const CANDLES_PER_TRADE = 12;
const TRIES_PER_UPDATE = 5;

export interface CostLine {
  purpose: 'decide' | 'review' | 'propose';
  calls: number;
  inputTokens: number;
  /** Thinking included. */
  outputTokens: number;
  costUsd: number;
}

/** The count behind every estimate, at list price and with no discount for caching. */
export function costLines(config: Config, candles: number): CostLine[] {
  const { reviews: reviewsPerUpdate, every: updateEveryMs } = config.playbook.update;
  const reviews = Math.ceil(candles / CANDLES_PER_TRADE);
  const updates = Math.max(reviews / reviewsPerUpdate, (candles * durationMs(config.timeframe)) / updateEveryMs);
  const thinking = THINKING_TOKENS[config.analyst.effort];

  const line = (purpose: CostLine['purpose'], calls: number, input: number, output: number): CostLine => {
    const each = costUsd({ input, output }, priceOf(config.analyst));
    return { purpose, calls, inputTokens: input, outputTokens: output, costUsd: calls * each };
  };
  return [
    line('decide', candles, 2200, 150 + thinking),
    line('review', reviews, 1700, 150 + thinking),
    line('propose', Math.ceil(updates) * TRIES_PER_UPDATE, 4000, 700 + 2 * thinking),
  ];
}

export const expectedCostUsd = (config: Config, candles: number): number =>
  costLines(config, candles).reduce((sum, line) => sum + line.costUsd, 0);

export const candlesPerMonth = (config: Config): number => (30 * DAY_MS) / durationMs(config.timeframe);

/** For 30 days, if the daily cap never steps in. */
export const monthlyCostUsd = (config: Config): number => expectedCostUsd(config, candlesPerMonth(config));
