// Builds a language model from the configuration, and checks it for `doctor`.
import * as z from 'zod';
import type { ChallengerConfig } from '../../config/challengers.ts';
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { Alerts } from '../../domain/events.ts';
import type { Model } from '../../domain/model.ts';
import type { Clock } from '../../domain/ports.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReplyStore } from '../../journal/replies.ts';
import type { CheckResult } from '../../lib/check.ts';
import { InputError } from '../../lib/errors.ts';
import { redactor } from '../../lib/secrets.ts';
import { durationMs } from '../../lib/time.ts';
import { anthropicProvider } from './anthropic.ts';
import { dailyBudget, totalBudget } from './budget.ts';
import { type CallLog, journalCallLog, NO_CALL_LOG } from './call-log.ts';
import { cacheTtlFor } from './cost.ts';
import { type ModelAlerts, ModelHealth } from './health.ts';
import { BudgetedModel } from './model.ts';
import { openaiProvider } from './openai.ts';
import type { Provider } from './provider.ts';
import { ReplyCache } from './reply-cache.ts';

export interface ModelSettings {
  config: Config;
  /** The challenger that describes the model and pays for it, if `config.analyst` does not. */
  analyst?: ChallengerConfig;
  env: Env;
  fetch?: typeof globalThis.fetch;
}

export interface ModelParts extends ModelSettings {
  journal: Journal;
  clock: Clock;
  alerts: ModelAlerts;
  /** A replay has one budget in place of the daily cap, and a file of the replies that it has already paid for. */
  replay?: { budgetUsd: number; cachePath: string };
}

/** Picks the section's provider. It sends nothing, and throws an `InputError` if a key or a price is missing or wrong. */
export function createProvider({ config, analyst: challenger, env }: ModelSettings): Provider {
  const analyst = challenger ?? config.analyst;
  return analyst.kind === 'openai' ? openaiProvider(analyst, env) : anthropicProvider(analyst, env);
}

export const createModel = (parts: ModelParts): Model =>
  buildModel(parts, journalCallLog(parts.journal, parts.analyst?.name ?? null));

function buildModel(parts: Omit<ModelParts, 'journal'>, calls: CallLog): Model {
  const { config, env, clock, alerts, replay, fetch } = parts;
  const analyst = parts.analyst ?? config.analyst;
  const timeframeMs = durationMs(config.timeframe);
  const provider = createProvider(parts);
  return new BudgetedModel({
    analyst,
    provider,
    fetch,
    redact: redactor(env, config),
    calls,
    clock,
    health: new ModelHealth(alerts),
    budget: replay ? totalBudget(calls, replay.budgetUsd) : dailyBudget(calls, analyst.max_daily_cost_usd),
    cache: replay ? new ReplyCache(new ReplyStore(replay.cachePath), provider.host) : null,
    // In a replay, each candle waits for its answer and the next one follows at once.
    decisions: replay
      ? { deadlineMs: analyst.timeout, cacheTtl: cacheTtlFor(0) }
      : { deadlineMs: Math.min(analyst.timeout, timeframeMs / 3), cacheTtl: cacheTtlFor(timeframeMs) },
  });
}

/** Makes one real call for a fraction of a cent, because only a call shows that key, credit, model and gateway work. */
export async function checkModel(settings: ModelSettings): Promise<CheckResult> {
  const name = (settings.analyst ?? settings.config.analyst).kind === 'claude' ? 'Claude' : 'model';
  try {
    const model = buildModel({ ...settings, clock: Date, alerts: new Alerts(() => {}) }, NO_CALL_LOG);
    const answer = await model.ask({
      purpose: 'windows',
      system: 'This is a connection test. Answer with the two numbers that you are given.',
      user: 'short_window is 5 and long_window is 20.',
      schema: z.object({ short_window: z.number(), long_window: z.number() }),
    });
    return { name, ok: answer.ok, detail: answer.ok ? `${model.name} answers` : answer.detail };
  } catch (error) {
    if (error instanceof InputError) return { name, ok: false, detail: error.message };
    throw error;
  }
}
