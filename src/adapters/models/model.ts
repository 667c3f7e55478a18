import { once } from 'node:events';
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Model, Question } from '../../domain/model.ts';
import { priceOf } from '../../domain/model-catalog.ts';
import type { Answer, Clock } from '../../domain/ports.ts';
import type { CallEnd, CallStart } from '../../journal/calls.ts';
import { messageOf } from '../../lib/errors.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import { readAnswer } from './answer.ts';
import { affordableTokens, type Budget, type CostCeiling, costCeiling } from './budget.ts';
import type { CallLog } from './call-log.ts';
import { type CacheTtl, costUsd } from './cost.ts';
import type { ModelFault } from './faults.ts';
import type { ModelHealth } from './health.ts';
import type { ModelReply, ModelRequest } from './provider.ts';
import type { ReplyCache } from './reply-cache.ts';
import { Deadline, sendWithRetries, type Transport } from './transport.ts';

const MAX_DETAIL_CHARS = 300;

interface BudgetedModelParts extends Transport {
  analyst: AnalystConfig;
  calls: CallLog;
  clock: Clock;
  budget: Budget;
  health: ModelHealth;
  /** Only a replay has a reply cache. */
  cache: ReplyCache | null;
  /** Decisions have to keep up with the candles, and may come often enough for the provider's prompt cache to pay. */
  decisions: { deadlineMs: number; cacheTtl: CacheTtl | null };
}

interface ModelCall<T> {
  question: Question<T>;
  request: ModelRequest;
  cacheTtl: CacheTtl | null;
  deadline: Deadline;
}

type CallFailure = Omit<Extract<Answer<unknown>, { ok: false }>, 'costUsd' | 'callId'>;
type CallResult<T> = { ok: true; value: T } | CallFailure;
type Bill = Omit<CallEnd, 'outcome' | 'detail'>;

const FREE: Bill = { reply: null, tokens: null, costUsd: 0, estimated: false, reused: false };

const failed = (failure: CallFailure['failure'], detail: string): CallFailure => ({
  ok: false,
  failure,
  detail: truncate(oneLine(detail), MAX_DETAIL_CHARS),
});
const unsent = (result: CallFailure): Answer<never> => ({ ...result, costUsd: 0, callId: null });
const reservation = ({ promptUsd, replyTokenUsd }: CostCeiling, maxTokens: number): Bill => ({
  ...FREE,
  costUsd: promptUsd + maxTokens * replyTokenUsd,
  estimated: true,
});
const callEnd = (result: CallResult<unknown>, bill: Bill): CallEnd =>
  result.ok ? { ...bill, outcome: 'ok', detail: null } : { ...bill, outcome: result.failure, detail: result.detail };

/**
 * A model of any provider, held to a budget. It answers from the reply cache if it can. Otherwise it reserves the most
 * that the call can cost, sends the request, reads the answer and records the real cost.
 */
export class BudgetedModel implements Model {
  readonly name: string;
  readonly #inFlight = new Set<Promise<unknown>>();
  readonly #parts: BudgetedModelParts;

  constructor(parts: BudgetedModelParts) {
    this.#parts = parts;
    this.name = parts.analyst.model;
  }

  async ask<T>(question: Question<T>): Promise<Answer<T>> {
    const { analyst, decisions, provider } = this.#parts;
    const { deadlineMs, cacheTtl: wantedTtl } =
      question.purpose === 'decide' ? decisions : { deadlineMs: analyst.timeout, cacheTtl: null };
    const cacheTtl = provider.fixedCacheTtl ?? wantedTtl;
    try {
      const call = { question, request: provider.buildRequest(question), cacheTtl, deadline: new Deadline(deadlineMs) };
      return this.#fromCache(call) ?? (await this.#sendIfAllowed(call));
    } catch (error) {
      // The likely cause is a full disk. A call that cannot be recorded is not sent.
      return unsent(failed('unavailable', `the call could not be recorded: ${messageOf(error)}`));
    }
  }

  #fromCache<T>(call: ModelCall<T>): Answer<T> | null {
    const { cache, calls, provider } = this.#parts;
    const body = cache?.get(call.request);
    const reply = body && provider.parseReply(body);
    if (!reply) return null;
    const result = this.#read(reply, call);
    const ceiling = this.#ceiling(call);
    const bill = { ...this.#bill(reply, call, reservation(ceiling, ceiling.wantedTokens)), reply: body, reused: true };
    const callId = calls.addCached({ ...this.#callStart(call, 0), ...callEnd(result, bill) });
    return { ...result, costUsd: bill.costUsd, callId };
  }

  async #sendIfAllowed<T>(call: ModelCall<T>): Promise<Answer<T>> {
    const { budget, clock, health } = this.#parts;
    let ceiling = this.#ceiling(call);
    const affordable = () => affordableTokens(ceiling, budget.leftUsd(clock.now()));

    // Calls in flight have reserved more than they will use, so a short budget may suffice once they have ended.
    while (this.#inFlight.size > 0 && affordable() < ceiling.wantedTokens) {
      await Promise.race([Promise.allSettled(this.#inFlight), once(call.deadline.signal, 'abort')]);
      if (call.deadline.signal.aborted) return unsent(failed('unavailable', 'an earlier call is still under way'));
      ceiling = this.#ceiling(call);
    }

    const pauseReason = health.pauseReason(call.question.purpose, clock.now());
    if (pauseReason) return unsent(failed('unavailable', `calls are paused because ${pauseReason}`));
    const maxTokens = affordable();
    if (maxTokens < ceiling.fewestTokens) return unsent(this.#outOfBudget());
    health.withinBudget(budget.periodStart(clock.now()));

    const answer = this.#send(call, ceiling, maxTokens).finally(() => this.#inFlight.delete(answer));
    this.#inFlight.add(answer);
    return answer;
  }

  /** The reservation is recorded before the first `await`, so no other call can reserve the same money. */
  async #send<T>(call: ModelCall<T>, ceiling: CostCeiling, maxTokens: number): Promise<Answer<T>> {
    const { cache, calls, health, provider } = this.#parts;
    const reserved = reservation(ceiling, maxTokens);
    const callId = calls.begin(this.#callStart(call, reserved.costUsd));
    const settle = (result: CallResult<T>, bill: Bill): Answer<T> => {
      calls.end(callId, callEnd(result, bill));
      return { ...result, costUsd: bill.costUsd, callId };
    };

    const sent = await sendWithRetries(this.#parts, { ...call, maxTokens }, health.down);
    if (sent.fault) return settle(this.#outage(sent.fault), sent.fault.kind === 'lost' ? reserved : FREE);
    const reply = provider.parseReply(sent.body);
    if (!reply) {
      const detail = `what came back is not a message from the ${provider.name} API`;
      return settle(this.#outage({ kind: 'lost', detail }), { ...reserved, reply: sent.body });
    }

    const bill = { ...this.#bill(reply, call, reserved), reply: sent.body };
    // A reply that the budget cut short is not cached, so that a run with more money asks again.
    if (reply.hitTokenLimit && maxTokens < ceiling.wantedTokens) return settle(this.#outOfBudget(), bill);

    cache?.add(call.request, sent.body);
    const result = this.#read(reply, call);
    health.answered(result.ok ? null : result.detail);
    return settle(result, bill);
  }

  #ceiling(call: ModelCall<unknown>): CostCeiling {
    const { analyst, budget, calls, clock } = this.#parts;
    const last = calls.lastTokens(call.question.purpose, this.name, budget.periodStart(clock.now()));
    return costCeiling(call, analyst, last);
  }

  /** A reply that reports no tokens counts at what was reserved for it. */
  #bill({ tokens }: ModelReply, { cacheTtl }: ModelCall<unknown>, reserved: Bill): Bill {
    return tokens ? { ...FREE, tokens, costUsd: costUsd(tokens, priceOf(this.#parts.analyst), cacheTtl) } : reserved;
  }

  #read<T>(reply: ModelReply, { question, request }: ModelCall<T>): CallResult<T> {
    const answer = readAnswer(reply, question.schema, request.schema);
    if (answer.ok) return answer;
    this.#parts.cache?.markUnusable(request);
    return failed('invalid', answer.detail);
  }

  #callStart({ question: { purpose, system, user } }: ModelCall<unknown>, costUsd: number): CallStart {
    return { time: this.#parts.clock.now(), model: this.name, purpose, system, user, costUsd };
  }

  #outage(fault: ModelFault): CallFailure {
    const result = failed('unavailable', fault.detail);
    this.#parts.health.failed({ ...fault, detail: result.detail }, this.#parts.clock.now());
    return result;
  }

  #outOfBudget(): CallFailure {
    const { budget, clock, health } = this.#parts;
    health.outOfBudget(budget.periodStart(clock.now()), budget.spentMessage);
    return failed('budget', budget.spentMessage);
  }
}
