// Limits on what a model may spend, and the most that one call can cost.
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Question } from '../../domain/model.ts';
import { priceOf } from '../../domain/model-catalog.ts';
import type { Tokens } from '../../journal/calls.ts';
import { formatNumber } from '../../lib/format.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';
import type { CallLog } from './call-log.ts';
import { type CacheTtl, costUsd, NO_TOKENS, THINKING_TOKENS } from './cost.ts';
import type { ModelRequest } from './provider.ts';

/** A limit on spending. It is counted from the call log, so it survives restarts and includes calls in flight. */
export interface Budget {
  leftUsd(now: number): number;
  /** When the budget was last renewed. */
  periodStart(now: number): number;
  /** What the owner is told when the budget stops a call. */
  spentMessage: string;
}

export function dailyBudget(calls: CallLog, capUsd: number): Budget {
  const periodStart = (now: number) => floorTo(now, DAY_MS);
  return {
    periodStart,
    leftUsd: (now) => capUsd - calls.totalCostUsd(periodStart(now), periodStart(now) + DAY_MS),
    spentMessage: `the daily cap of ${capUsd} USD (analyst.max_daily_cost_usd) cannot pay for another call before 00:00 UTC`,
  };
}

export function totalBudget(calls: CallLog, budgetUsd: number): Budget {
  const earlierUsd = calls.paidUsd();
  return {
    periodStart: () => 0,
    leftUsd: () => budgetUsd - (calls.paidUsd() - earlierUsd),
    spentMessage: `this run's budget of ${formatNumber(budgetUsd)} USD cannot pay for another call`,
  };
}

/** The most that a call can cost: a price for its prompt, and a price for each token of its reply. */
export interface CostCeiling {
  promptUsd: number;
  replyTokenUsd: number;
  /** Room for the answer and for three times the usual thinking, which counts against the same limit. */
  wantedTokens: number;
  /** With less room than this, the call would probably be billed and then cut off. */
  fewestTokens: number;
}

/** What an API adds around a prompt: role markers, and its own instructions on structured output. */
const FRAMING_TOKENS = 400;

/** The `last` call of the same purpose shows how long the model thinks, and whether a gateway adds its own prompt. */
export function costCeiling(
  call: { question: Question<unknown>; request: ModelRequest; cacheTtl: CacheTtl | null },
  analyst: AnalystConfig,
  last: Tokens = NO_TOKENS,
): CostCeiling {
  const { cacheTtl } = call;
  const { system, user, schema } = call.request;
  const price = priceOf(analyst);
  // The system prompt and the schema are our own English, at three to four bytes a token. The user text may hold
  // anything, so each of its bytes counts as a token.
  const promptTokens =
    Math.ceil(Buffer.byteLength(system + JSON.stringify(schema)) / 2) + Buffer.byteLength(user) + FRAMING_TOKENS;
  const promptUsd = costUsd({ [cacheTtl ? 'cacheWrite' : 'input']: promptTokens }, price, cacheTtl);
  // The least allows for no thinking, because at low effort or behind a gateway a model may not think at all.
  const answerTokens = call.question.purpose === 'propose' ? { least: 700, most: 4500 } : { least: 200, most: 1500 };
  const wantedTokens = answerTokens.most + 3 * THINKING_TOKENS[analyst.effort];
  return {
    promptUsd: Math.max(promptUsd, costUsd({ ...last, output: 0 }, price, cacheTtl)),
    replyTokenUsd: costUsd({ output: 1 }, price),
    wantedTokens,
    fewestTokens: clamp(last.output, answerTokens.least, wantedTokens),
  };
}

/** Near the limit a call gets a shorter reply instead of a refusal, so that a small budget can be used up. */
export function affordableTokens({ promptUsd, replyTokenUsd, wantedTokens }: CostCeiling, leftUsd: number): number {
  if (promptUsd === 0 && replyTokenUsd === 0) return wantedTokens;
  if (leftUsd <= 0 || leftUsd < promptUsd) return 0;
  return replyTokenUsd === 0 ? wantedTokens : clamp(Math.floor((leftUsd - promptUsd) / replyTokenUsd), 0, wantedTokens);
}
