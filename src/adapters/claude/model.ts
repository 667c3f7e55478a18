import { once } from 'node:events';
import type { Config } from '../../config/schema.ts';
import { type CallEnd, type CallStart, CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import { messageOf } from '../../lib/errors.ts';
import { clamp } from '../../lib/numbers.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import type { Model, Question } from '../../loop/model.ts';
import type { Answer, Clock } from '../../loop/ports.ts';
import { affordableTokens, type Budget, type Quote } from './budget.ts';
import { type Client, Deadline } from './client.ts';
import { type CacheTtl, costUsd, NO_TOKENS } from './cost.ts';
import type { Fault } from './faults.ts';
import type { Health } from './health.ts';
import { priceOf } from './models.ts';
import { type Message, parseMessage, readAnswer, tokensOf } from './reply.ts';
import {
  fewestReplyTokens,
  mostPromptTokens,
  paramsOf,
  type Request,
  requestOf,
  wantedReplyTokens,
} from './request.ts';
import type { Reruns } from './reruns.ts';

const MAX_DETAIL_CHARS = 300;

export interface ModelParts {
  analyst: Config['analyst'];
  client: Client;
  journal: Journal;
  clock: Clock;
  budget: Budget;
  health: Health;
  /** Only a replay has them. */
  reruns: Reruns | null;
  /** Decisions are tied to the candle, and come often enough for the provider's cache to matter. */
  decisions: { deadlineMs: number; cacheTtl: CacheTtl | null };
}

interface Call<T> {
  question: Question<T>;
  request: Request;
  ttl: CacheTtl | null;
  deadline: Deadline;
}

type Failed = Omit<Extract<Answer<unknown>, { ok: false }>, 'costUsd' | 'callId'>;
type Result<T> = { ok: true; value: T } | Failed;
type Bill = Omit<CallEnd, 'outcome' | 'detail'>;

const FREE: Bill = { reply: null, tokens: null, costUsd: 0, estimated: false, reused: false };
const NOT_A_MESSAGE: Fault = { kind: 'lost', detail: 'what came back is not a message from the Claude API' };

const failed = (failure: Failed['failure'], detail: string): Failed => ({
  ok: false,
  failure,
  detail: truncate(oneLine(detail), MAX_DETAIL_CHARS),
});
const reservation = ({ promptUsd, replyTokenUsd }: Quote, maxTokens: number): Bill => ({
  ...FREE,
  costUsd: promptUsd + maxTokens * replyTokenUsd,
  estimated: true,
});
const unsent = (result: Failed): Answer<never> => ({ ...result, costUsd: 0, callId: null });

/** A question's way through: stored reply, budget, reservation, request, reading, settlement. */
export class ClaudeModel implements Model {
  readonly name: string;
  readonly #calls: CallStore;
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #parts: ModelParts;

  constructor(parts: ModelParts) {
    this.#parts = parts;
    this.name = parts.analyst.model;
    this.#calls = parts.journal.store(CallStore);
  }

  async ask<T>(question: Question<T>): Promise<Answer<T>> {
    try {
      const call = this.#prepare(question);
      return this.#reuse(call) ?? (await this.#buy(call));
    } catch (error) {
      // A full disk, most likely. A call that cannot be counted is not made.
      return unsent(failed('unavailable', `the call could not be recorded: ${messageOf(error)}`));
    }
  }

  #prepare<T>(question: Question<T>): Call<T> {
    const { analyst, decisions } = this.#parts;
    const request = requestOf(question, analyst);
    const { deadlineMs, cacheTtl: ttl } =
      question.purpose === 'decide' ? decisions : { deadlineMs: analyst.timeout, cacheTtl: null };
    return { question, request, ttl, deadline: new Deadline(deadlineMs) };
  }

  /** The last such call shows how long the model thinks, and whether a gateway adds a prompt of its own. */
  #quote({ question: { purpose }, request, ttl }: Call<unknown>): Quote {
    const { analyst, budget, clock } = this.#parts;
    const price = priceOf(analyst);
    const last = this.#calls.lastTokens(purpose, this.name, budget.period(clock.now())) ?? NO_TOKENS;
    const ownPromptUsd = costUsd({ [ttl ? 'cacheWrite' : 'input']: mostPromptTokens(request) }, price, ttl);
    const wantedTokens = wantedReplyTokens(purpose, analyst.effort);
    return {
      promptUsd: Math.max(ownPromptUsd, costUsd({ ...last, output: 0 }, price, ttl)),
      replyTokenUsd: costUsd({ output: 1 }, price),
      wantedTokens,
      fewestTokens: clamp(last.output, fewestReplyTokens(purpose), wantedTokens),
    };
  }

  #reuse<T>(call: Call<T>): Answer<T> | null {
    const reply = this.#parts.reruns?.find(call.request);
    const message = reply ? parseMessage(reply) : null;
    if (!reply || !message) return null;
    const result = this.#read(message, call);
    const quote = this.#quote(call);
    const bill = this.#billFor(message, call, reservation(quote, quote.wantedTokens));
    return this.#parts.journal.transaction(() => {
      const id = this.#calls.begin(this.#start(call.question, 0));
      return this.#settle(id, result, { ...bill, reply, reused: true });
    });
  }

  async #buy<T>(call: Call<T>): Promise<Answer<T>> {
    const { budget, clock, health } = this.#parts;
    let quote = this.#quote(call);
    const affordable = () => affordableTokens(quote, budget.leftUsd(clock.now()));

    // Calls under way hold more of the budget than they will use, so they are waited for before it counts as short.
    while (this.#underWay.size > 0 && affordable() < quote.wantedTokens) {
      await Promise.race([Promise.allSettled(this.#underWay), once(call.deadline.signal, 'abort')]);
      if (call.deadline.signal.aborted) return unsent(failed('unavailable', 'an earlier call is still under way'));
      quote = this.#quote(call);
    }

    const restingFor = health.restingFor(call.question.purpose, clock.now());
    if (restingFor) return unsent(failed('unavailable', `calls are paused because ${restingFor}`));
    const maxTokens = affordable();
    if (maxTokens < quote.fewestTokens) return unsent(this.#outOfBudget());
    health.withinBudget(budget.period(clock.now()));

    const answer = this.#send(call, quote, maxTokens).finally(() => this.#underWay.delete(answer));
    this.#underWay.add(answer);
    return answer;
  }

  /** Reserves before its first pause, so no other call can be promised the same money. */
  async #send<T>(call: Call<T>, quote: Quote, maxTokens: number): Promise<Answer<T>> {
    const { client, health, journal, reruns } = this.#parts;
    const { question, request, ttl } = call;
    const reserved = reservation(quote, maxTokens);
    let id = 0;
    journal.durably(() => {
      id = this.#calls.begin(this.#start(question, reserved.costUsd));
    });

    const sent = await client.send(paramsOf(request, maxTokens, ttl), call.deadline, health.down);
    if (sent.fault) return this.#settle(id, this.#outage(sent.fault), sent.fault.kind === 'lost' ? reserved : FREE);
    const reply = sent.body;
    const message = parseMessage(reply);
    if (!message) return this.#settle(id, this.#outage(NOT_A_MESSAGE), { ...reserved, reply });

    const bill = { ...this.#billFor(message, call, reserved), reply };
    // The budget cut this one short. It is not the model's answer, so a run with more money asks again.
    if (message.stop_reason === 'max_tokens' && maxTokens < quote.wantedTokens) {
      return this.#settle(id, this.#outOfBudget(), bill);
    }

    reruns?.keep(request, reply);
    const result = this.#read(message, call);
    health.answered(result.ok ? null : result.detail);
    return this.#settle(id, result, bill);
  }

  /** A message that reports no tokens counts at what was reserved for it. */
  #billFor(message: Message, { ttl }: Call<unknown>, reserved: Bill): Bill {
    const tokens = tokensOf(message);
    return tokens ? { ...FREE, tokens, costUsd: costUsd(tokens, priceOf(this.#parts.analyst), ttl) } : reserved;
  }

  #read<T>(message: Message, { question, request }: Call<T>): Result<T> {
    const reading = readAnswer(message, question.schema, request.schema);
    if (reading.ok) return reading;
    this.#parts.reruns?.provedUnusable(request);
    return failed('invalid', reading.detail);
  }

  #start({ purpose, system, user }: Question<unknown>, costUsd: number): CallStart {
    return { time: this.#parts.clock.now(), model: this.name, purpose, system, user, costUsd };
  }

  #settle<T>(callId: number, result: Result<T>, bill: Bill): Answer<T> {
    const outcome = result.ok ? 'ok' : result.failure;
    const detail = result.ok ? null : result.detail;
    this.#parts.journal.transaction(() => this.#calls.end(callId, { ...bill, outcome, detail }));
    return { ...result, costUsd: bill.costUsd, callId };
  }

  #outage(fault: Fault): Failed {
    const result = failed('unavailable', fault.detail);
    this.#parts.health.failed({ ...fault, detail: result.detail }, this.#parts.clock.now());
    return result;
  }

  #outOfBudget(): Failed {
    const { budget, clock, health } = this.#parts;
    health.outOfBudget(budget.period(clock.now()), budget.spent);
    return failed('budget', budget.spent);
  }
}
