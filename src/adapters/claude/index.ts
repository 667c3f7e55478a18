import * as z from 'zod';
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { CallStore } from '../../journal/calls.ts';
import { Journal } from '../../journal/journal.ts';
import { ReplyStore } from '../../journal/replies.ts';
import type { Check } from '../../lib/check.ts';
import { InputError } from '../../lib/errors.ts';
import { money } from '../../lib/format.ts';
import { redactor } from '../../lib/secrets.ts';
import { durationMs } from '../../lib/time.ts';
import { Troubles } from '../../loop/events.ts';
import type { Model } from '../../loop/model.ts';
import type { Clock } from '../../loop/ports.ts';
import { dailyBudget, totalBudget } from './budget.ts';
import { Client } from './client.ts';
import { cacheTtlFor, monthlyCostUsd } from './cost.ts';
import { Health } from './health.ts';
import { ClaudeModel } from './model.ts';
import { priceOf } from './models.ts';
import { Reruns } from './reruns.ts';

interface Access {
  config: Config;
  env: Env;
  fetch?: typeof globalThis.fetch;
}

export interface ClaudeParts extends Access {
  journal: Journal;
  clock: Clock;
  troubles: Troubles;
  /** One budget for the whole run in place of the daily cap, and a file of the replies already paid for. */
  replay?: { budgetUsd: number; cachePath: string };
}

export function createClaude({ config, env, journal, clock, troubles, replay, fetch }: ClaudeParts): Model {
  const { analyst } = config;
  const calls = journal.store(CallStore);
  const timeframeMs = durationMs(config.timeframe);
  const client = new Client(env, redactor(env, config), fetch);
  return new ClaudeModel({
    analyst,
    client,
    journal,
    clock,
    health: new Health(troubles),
    budget: replay ? totalBudget(calls, replay.budgetUsd) : dailyBudget(calls, analyst.max_daily_cost_usd),
    reruns: replay ? new Reruns(new ReplyStore(replay.cachePath), client.host) : null,
    // A replay's candles wait for the answer, and follow each other at once.
    decisions: replay
      ? { deadlineMs: analyst.timeout, cacheTtl: cacheTtlFor(0) }
      : { deadlineMs: Math.min(analyst.timeout, timeframeMs / 3), cacheTtl: cacheTtlFor(timeframeMs) },
  });
}

export async function checkClaude(access: Access): Promise<Check[]> {
  if (access.config.analyst.kind !== 'claude') return [];
  return [await checkCall(access), checkCost(access.config)];
}

/** One real call, for a fraction of a cent: nothing less shows that key, credit, model and gateway all work. */
async function checkCall(access: Access): Promise<Check> {
  const name = 'Claude';
  const journal = new Journal();
  try {
    const model = createClaude({ ...access, journal, clock: Date, troubles: new Troubles(() => {}) });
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
  } finally {
    journal.close();
  }
}

function checkCost(config: Config): Check {
  const { model, max_daily_cost_usd: capUsd } = config.analyst;
  const monthUsd = monthlyCostUsd(config);
  const ok = monthUsd / 30 <= capUsd;
  const sentences = [`about ${money(monthUsd / 30)} USD a day (${money(monthUsd)} a month), capped at ${capUsd}.`];
  if (!ok) sentences.push('It would hold for part of each day: raise analyst.max_daily_cost_usd or the timeframe.');
  if (priceOf(config.analyst).guessed) {
    sentences.push(`The price of ${model} is not known, so a high one is assumed: set analyst.usd_per_million_tokens.`);
  }
  return { name: 'Model cost', ok, detail: sentences.join(' ') };
}
