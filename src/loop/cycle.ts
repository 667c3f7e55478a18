import { inBlackout } from '../domain/blackouts.ts';
import { VenueError } from '../domain/broker.ts';
import type { Candle } from '../domain/candles.ts';
import type { Blocker, Decision } from '../domain/decision.ts';
import { withAvoidingRule } from '../domain/entry-rules.ts';
import type { DecisionInput, Signal } from '../domain/signal.ts';
import { floorTo, MINUTE_MS } from '../lib/time.ts';
import { Perception } from '../perceive/perception.ts';
import type { Execution } from './execution.ts';
import type { TradingParts } from './parts.ts';

const MAX_ANSWER_MS = 5 * MINUTE_MS;

/** The job that runs once for each candle: it perceives the market, asks the analyst and executes the signal. */
export class Cycle {
  /** When the last decided candle closed. */
  decidedAt: number;
  /** Why the last candle could not be traded on; null if it could. */
  doubt: string | null = null;
  /** Why the last request for candles failed; null if it was answered. */
  fault: string | null = null;
  readonly #perception: Perception;
  readonly #parts: TradingParts;
  readonly #execution: Execution;

  constructor(parts: TradingParts, execution: Execution) {
    this.#parts = parts;
    this.#execution = execution;
    this.#perception = new Perception(parts.setup.timeframeMs);
    this.decidedAt = parts.journal.decisions.lastTime() ?? 0;
  }

  /**
   * Decides the newest closed candle, unless that is done. While `patient`, a candle that cannot be had is left for the
   * next try instead of being recorded as stale. `priceFault` is the guard's reason to distrust the price.
   */
  async run(patient = false, priceFault: string | null = null): Promise<Decision | null> {
    const { market, clock, setup, analyst, store, rules } = this.#parts;
    const { timeframeMs } = setup;

    try {
      this.#perceive(await this.#perception.fetch(market, clock.now()));
      this.fault = null;
    } catch (error) {
      if (!(error instanceof VenueError)) throw error;
      this.fault = error.message;
    }
    const now = clock.now();
    const { snapshot } = this.#perception;
    const missing = !snapshot || now >= snapshot.time + 2 * timeframeMs;
    const time = missing ? floorTo(now, timeframeMs) : snapshot.time + timeframeMs;
    if (time <= this.decidedAt) {
      // The alert about a candle that could not be traded on ends as soon as the data is sound again.
      this.doubt &&= (missing && this.fault) || this.#perception.staleReason(now);
      return null;
    }
    if (missing && patient) return null;
    this.decidedAt = time;
    this.doubt = (missing && this.fault) || this.#perception.staleReason(now);
    if (!missing) store.recordEquity(time, snapshot.price);
    const stale = this.doubt ?? priceFault ?? undefined;
    if (!snapshot || stale) return this.#record(this.#standIn(time, null, 'stale_data', stale));

    const { position, obeyed, orders } = store.account;
    this.#parts.promoter?.promoteIfDue(!position && orders.length === 0);
    const input: DecisionInput = {
      time,
      snapshot,
      fundingRate: market.fundingRate(),
      news: this.#parts.news.at(now),
      position: position && { ...position },
      playbook: this.#parts.learner.playbook(),
    };
    if (obeyed.paused && !position) return this.#record(this.#standIn(time, input, 'paused'));
    if (!position && inBlackout(setup.limits.blackouts, now, rules.priceIntervalMs))
      return this.#record(this.#standIn(time, input, 'blackout'));

    const answer = await analyst.decide(input);
    const decision = answer.ok
      ? this.#decision(time, withAvoidingRule(input, answer.value), answer.value)
      : this.#standIn(time, input, answer.failure === 'budget' ? 'budget' : 'analyst_failed', answer.detail);
    decision.costUsd = answer.costUsd;
    decision.callId = answer.callId;
    if (decision.signal.action === 'hold') return this.#record(decision);

    const late = decision.signal.action !== 'close' && clock.now() - now > Math.min(timeframeMs / 2, MAX_ANSWER_MS);
    decision.block = late ? { rule: 'late' } : this.#execution.blockWhileFlat(decision);
    if (decision.block) return this.#record(decision);
    await this.#execution.act(decision);
    return this.#passOn(decision);
  }

  #perceive(candles: Candle[]): void {
    for (const candle of candles) if (this.#perception.add(candle)) this.#parts.store.recordCandle(candle);
  }

  #decision(time: number, input: DecisionInput | null, signal: Signal): Decision {
    const { analyst, learner } = this.#parts;
    const playbookVersion = (input?.playbook ?? learner.playbook()).version;
    return {
      time,
      analyst: analyst.name,
      answered: true,
      signal,
      input,
      executed: false,
      block: null,
      playbookVersion,
      costUsd: 0,
      callId: null,
    };
  }

  /** The hold that stands for a candle on which the analyst failed or was not asked. */
  #standIn(time: number, input: DecisionInput | null, rule: Blocker, detail?: string): Decision {
    const hold: Signal = {
      action: 'hold',
      direction: 'none',
      confidence: 0,
      technical_view: 'neutral',
      news_view: 'no_data',
      reason: detail ?? '',
    };
    return { ...this.#decision(time, input, hold), answered: false, block: { rule, detail } };
  }

  /** Records a decision that sent no order. */
  #record(decision: Decision): Decision {
    this.#parts.store.recordInaction(decision);
    return this.#passOn(decision);
  }

  /** Challengers are asked only now, so that not even a server that they share with the analyst can delay its order. */
  #passOn(decision: Decision): Decision {
    this.#parts.learner.observe(decision);
    this.#parts.challengers?.ask(decision);
    return decision;
  }
}
