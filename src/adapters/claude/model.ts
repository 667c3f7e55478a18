import { once } from 'node:events';
import type { Config } from '../../config/schema.ts';
import { type CallEnd, type CallStart, CallStore } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';
import type { ReplyStore } from '../../journal/replies.ts';
import { messageOf } from '../../lib/errors.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import type { Model, Question } from '../../loop/model.ts';
import type { Answer, Clock } from '../../loop/ports.ts';
import { affordableTokens, type Budget, FEWEST_REPLY_TOKENS, type Quote } from './budget.ts';
import { type Client, Deadline } from './client.ts';
import { type CacheTtl, costUsd } from './cost.ts';
import type { Fault } from './faults.ts';
import type { Health } from './health.ts';
import { priceOf } from './models.ts';
import { parseMessage, readAnswer, tokensOf } from './reply.ts';
import { fingerprintOf, mostPromptTokens, paramsOf, type Request, requestOf, wantedReplyTokens } from './request.ts';

const MAX_DETAIL_CHARS = 300;

export interface ModelParts {
  analyst: Config['analyst'];
  client: Client;
  journal: Journal;
  clock: Clock;
  budget: Budget;
  health: Health;
  /** A replay's stored replies. */
  replies: ReplyStore | null;
  /** Decisions are tied to the candle, and come often enough for the provider's cache to matter. */
  decisions: { deadlineMs: number; cacheTtl: CacheTtl | null };
}

interface Call<T> {
  question: Question<T>;
  request: Request;
  fingerprint: string;
  ttl: CacheTtl | null;
  deadline: Deadline;
  quote: Quote;
}

type Failed = Omit<Extract<Answer<unknown>, { ok: false }>, 'costUsd' | 'callId'>;
type Result<T> = { ok: true; value: T } | Failed;
type Bill = Omit<CallEnd, 'outcome' | 'detail'>;

const FREE: Bill = { reply: null, tokens: null, costUsd: 0, estimated: false, reused: false };
const NOT_A_MESSAGE: Fault = { kind: 'lost', detail: 'what came back is not a message from the Claude API' };

const brief = (detail: string) => truncate(oneLine(detail), MAX_DETAIL_CHARS);
const failed = (failure: Failed['failure'], detail: string): Failed => ({ ok: false, failure, detail: brief(detail) });
const unsent = (result: Failed): Answer<never> => ({ ...result, costUsd: 0, callId: null });

/** A question's way through: stored reply, budget, reservation, request, reading, settlement. */
export class ClaudeModel implements Model {
  readonly name: string;
  readonly #calls: CallStore;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(private readonly parts: ModelParts) {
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
    const { analyst, client, decisions } = this.parts;
    const request = requestOf(question, analyst);
    const { deadlineMs, cacheTtl: ttl } =
      question.purpose === 'decide' ? decisions : { deadlineMs: analyst.timeout, cacheTtl: null };
    const price = priceOf(analyst);
    const quote = {
      promptUsd: costUsd({ [ttl ? 'cacheWrite' : 'input']: mostPromptTokens(request) }, price, ttl),
      replyTokenUsd: costUsd({ output: 1 }, price),
      wantedTokens: wantedReplyTokens(question.purpose, analyst.effort),
    };
    const fingerprint = fingerprintOf(request, client.host);
    return { question, request, fingerprint, ttl, deadline: new Deadline(deadlineMs), quote };
  }

  #reuse<T>({ question, request, fingerprint }: Call<T>): Answer<T> | null {
    const reply = this.parts.replies?.get(fingerprint);
    const message = reply ? parseMessage(reply) : null;
    if (!reply || !message) return null;
    const reading = readAnswer(message, question.schema, request.schema);
    const result = reading.ok ? reading : failed('invalid', reading.detail);
    return this.parts.journal.transaction(() => {
      const id = this.#calls.begin(this.#start(question, 0));
      return this.#settle(id, result, { ...FREE, reply, tokens: tokensOf(message), reused: true });
    });
  }

  async #buy<T>(call: Call<T>): Promise<Answer<T>> {
    const { budget, clock, health } = this.parts;
    const affordable = () => affordableTokens(call.quote, budget.leftUsd(clock.now()));

    // Calls under way hold more of the budget than they will use, so they are waited for before it counts as short.
    while (this.#underWay.size > 0 && affordable() < call.quote.wantedTokens) {
      await Promise.race([Promise.allSettled(this.#underWay), once(call.deadline.signal, 'abort')]);
      if (call.deadline.signal.aborted) return unsent(failed('unavailable', 'an earlier call is still under way'));
    }

    const restingFor = health.restingFor(clock.now());
    if (restingFor) return unsent(failed('unavailable', `calls are paused because ${restingFor}`));
    const maxTokens = affordable();
    if (maxTokens < FEWEST_REPLY_TOKENS) return unsent(this.#outOfBudget());
    health.withinBudget(budget.period(clock.now()));

    const answer = this.#send(call, maxTokens).finally(() => this.#underWay.delete(answer));
    this.#underWay.add(answer);
    return answer;
  }

  /** Reserves before its first pause, so no other call can be promised the same money. */
  async #send<T>(call: Call<T>, maxTokens: number): Promise<Answer<T>> {
    const { analyst, client, health, journal, replies } = this.parts;
    const { question, request, quote, ttl } = call;
    const reserved: Bill = { ...FREE, costUsd: quote.promptUsd + maxTokens * quote.replyTokenUsd, estimated: true };
    let id = 0;
    journal.durably(() => {
      id = this.#calls.begin(this.#start(question, reserved.costUsd));
    });

    const sent = await client.send(paramsOf(request, maxTokens, ttl), call.deadline, health.down);
    if (sent.fault) return this.#settle(id, this.#outage(sent.fault), sent.fault.kind === 'lost' ? reserved : FREE);
    const reply = sent.body;
    const message = parseMessage(reply);
    if (!message) return this.#settle(id, this.#outage(NOT_A_MESSAGE), { ...reserved, reply });

    const tokens = tokensOf(message);
    const charged = tokens ? { ...FREE, tokens, costUsd: costUsd(tokens, priceOf(analyst), ttl) } : reserved;
    const bill = { ...charged, reply };
    // The budget cut this one short. It is not the model's answer, so a run with more money asks again.
    if (message.stop_reason === 'max_tokens' && maxTokens < quote.wantedTokens) {
      return this.#settle(id, this.#outOfBudget(), bill);
    }

    replies?.add(call.fingerprint, reply);
    const reading = readAnswer(message, question.schema, request.schema);
    if (reading.ok) health.answered();
    else health.answeredUnusably(brief(reading.detail));
    return this.#settle(id, reading.ok ? reading : failed('invalid', reading.detail), bill);
  }

  #start({ purpose, system, user }: Question<unknown>, costUsd: number): CallStart {
    return { time: this.parts.clock.now(), model: this.name, purpose, system, user, costUsd };
  }

  #settle<T>(callId: number, result: Result<T>, bill: Bill): Answer<T> {
    const outcome = result.ok ? 'ok' : result.failure;
    const detail = result.ok ? null : result.detail;
    this.parts.journal.transaction(() => this.#calls.end(callId, { ...bill, outcome, detail }));
    return { ...result, costUsd: bill.costUsd, callId };
  }

  #outage(fault: Fault): Failed {
    const result = failed('unavailable', fault.detail);
    this.parts.health.failed({ ...fault, detail: result.detail }, this.parts.clock.now());
    return result;
  }

  #outOfBudget(): Failed {
    const { budget, clock, health } = this.parts;
    health.outOfBudget(budget.period(clock.now()), budget.spent);
    return failed('budget', budget.spent);
  }
}
