// What a call costs, and what a month or a replay is expected to cost. This file loads no SDK.
import type { ChallengerConfig } from '../../config/challengers.ts';
import type { Config } from '../../config/schema.ts';
import { priceOf, type TokenPrice } from '../../domain/model-catalog.ts';
import type { Tokens } from '../../journal/calls.ts';
import { DAY_MS, durationMs, HOUR_MS, MINUTE_MS } from '../../lib/time.ts';

export type CacheTtl = '5m' | '1h';

const CACHE_WRITE_FACTOR = { '5m': 1.25, '1h': 2 };
const CACHE_READ_FACTOR = 0.1;

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };

/** A gateway may cache a prompt without being asked to. Such a write is counted at the higher rate. */
export function costUsd(tokens: Partial<Tokens>, price: TokenPrice, ttl: CacheTtl | null = null): number {
  const { input, output, cacheWrite, cacheRead } = { ...NO_TOKENS, ...tokens };
  const promptTokens = input + cacheWrite * CACHE_WRITE_FACTOR[ttl ?? '1h'] + cacheRead * CACHE_READ_FACTOR;
  return (promptTokens * price.input + output * price.output) / 1e6;
}

/** Writing the cache costs extra, so it pays only if the next call comes before the entry expires. */
export function cacheTtlFor(gapMs: number): CacheTtl | null {
  if (gapMs < 5 * MINUTE_MS) return '5m';
  return gapMs < HOUR_MS ? '1h' : null;
}

/** How many tokens a model thinks for at each effort. These figures are assumed, not measured. */
export const THINKING_TOKENS = { low: 450, medium: 1200, high: 3000, xhigh: 6000, max: 10_000 };

/** Estimates assume a busy bot, which closes a trade on every 12th candle and uses every try of every update. */
const CANDLES_PER_TRADE = 12;
const TRIES_PER_UPDATE = 5;
const BYTES_PER_TOKEN = 3;

export interface CostLine {
  purpose: 'decide' | 'review' | 'propose';
  calls: number;
  inputTokens: number;
  /** This includes thinking. */
  outputTokens: number;
  costUsd: number;
}

/** Estimates the calls and cost of each kind of question over `candles`, with no discount for caching. */
export function costLines(config: Config, candles: number): CostLine[] {
  const { reviews: reviewsPerUpdate, every: updateEveryMs } = config.playbook.update;
  const reviews = Math.ceil(candles / CANDLES_PER_TRADE);
  const updates = Math.max(reviews / reviewsPerUpdate, (candles * durationMs(config.timeframe)) / updateEveryMs);
  const instructionTokens = Math.ceil(Buffer.byteLength(config.analyst.instructions ?? '') / BYTES_PER_TOKEN);
  const thinking = THINKING_TOKENS[config.analyst.effort];

  const line = (purpose: CostLine['purpose'], calls: number, input: number, output: number): CostLine => {
    const each = costUsd({ input, output }, priceOf(config.analyst));
    return { purpose, calls, inputTokens: input, outputTokens: output, costUsd: calls * each };
  };
  return [
    line('decide', candles, 2650 + instructionTokens, 150 + thinking),
    line('review', reviews, 2400, 150 + thinking),
    line('propose', Math.ceil(updates) * TRIES_PER_UPDATE, 4700, 700 + 2 * thinking),
  ];
}

export const expectedCostUsd = (config: Config, candles: number): number =>
  costLines(config, candles).reduce((sum, line) => sum + line.costUsd, 0);

/** A challenger only decides. Reviews and proposals are left to the analyst in charge. */
export function challengerCostUsd(config: Config, challenger: ChallengerConfig, candles: number): number {
  if (challenger.kind === 'rules') return 0;
  return (
    costLines({ ...config, analyst: challenger }, candles).find(({ purpose }) => purpose === 'decide')?.costUsd ?? 0
  );
}

export const candlesPerMonth = (config: Config): number => (30 * DAY_MS) / durationMs(config.timeframe);

/** The expected cost of 30 days, ignoring the daily cap. */
export const monthlyCostUsd = (config: Config): number => expectedCostUsd(config, candlesPerMonth(config));
