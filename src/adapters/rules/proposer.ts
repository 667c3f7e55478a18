// The rule-based proposer suggests playbook updates by fixed heuristics, from the same briefing that a model gets.

import type { ParamName, Params } from '../../domain/parameters.ts';
import {
  atSizeOf,
  changedParams,
  eachParam,
  namesInUse,
  type Ranges,
  sameParams,
  withinRanges,
} from '../../domain/parameters.ts';
import { gainPct } from '../../domain/position.ts';
import type { Setup } from '../../domain/setup.ts';
import type { ReviewedTrade } from '../../journal/evidence.ts';
import type { Briefing, Proposer } from '../../learn/proposal.ts';
import { draftRules } from './drafts.ts';

/** Each idea is tried at the full allowed step and, with half the priority, at half the step. */
const STEP_SHARES = [1, 0.5];

export function rulesProposer(setup: Setup): Proposer {
  return {
    name: 'rules',
    async propose(briefing) {
      const rules = briefing.failures.length === 0 ? draftRules(briefing, setup.language) : [];
      // A larger size is on offer only once the evidence has earned it, so it is always taken.
      const { ranges } = briefing;
      const params = withinRanges({ ...nextIdea(briefing), base_pos_pct: ranges.base_pos_pct.max }, ranges);
      return { ok: true, value: { rules, params }, costUsd: 0, callId: null };
    },
  };
}

interface Idea {
  /** Which end of its allowed range each parameter goes toward. */
  moves: Partial<Record<ParamName, 'min' | 'max'>>;
  /** How many of the shown trades support the idea. */
  support: number;
}

function ideasFrom({ trades, params }: Briefing): Idea[] {
  const tally = (test: (trade: ReviewedTrade) => boolean) => trades.filter(test).length;
  const blamed = (mistake: ReviewedTrade['mistake_type']) => tally((trade) => trade.mistake_type === mistake);
  const best = (trade: ReviewedTrade) => gainPct(trade, trade.bestPrice);
  const lost = (trade: ReviewedTrade) => trade.outcome === 'loss';
  const stopped = (trade: ReviewedTrade) => trade.exitReason === 'hard_stop';
  const marginal = (trade: ReviewedTrade) => (trade.entry?.signal.confidence ?? 100) < params.min_confidence + 7.5;

  const marginalBalance =
    tally((trade) => marginal(trade) && lost(trade)) - tally((trade) => marginal(trade) && !lost(trade));
  const gaveBack = tally((trade) => lost(trade) && best(trade) > params.trail_activate_pct / 2);
  const trailedEarly = tally(
    (trade) => trade.exitReason === 'trailing_stop' && best(trade) < 2 * params.trail_activate_pct,
  );
  const neverWorked = tally((trade) => stopped(trade) && best(trade) < params.hard_stop_pct / 10);
  const reasoned: Idea[] = [
    { moves: { min_confidence: 'max' }, support: marginalBalance + blamed('chased_move') / 2 },
    { moves: { min_confidence: 'min' }, support: trades.length < 3 ? 3 : -marginalBalance },
    { moves: { hard_stop_pct: 'max' }, support: blamed('stop_too_tight') + tally(stopped) / 2 },
    { moves: { hard_stop_pct: 'min' }, support: blamed('stop_too_wide') + neverWorked / 2 },
    { moves: { trail_activate_pct: 'max', trail_giveback_pct: 'max' }, support: trailedEarly },
    { moves: { trail_giveback_pct: 'max' }, support: trailedEarly / 2 },
    { moves: { trail_activate_pct: 'min' }, support: blamed('held_too_long') + gaveBack / 2 },
    { moves: { trail_giveback_pct: 'min' }, support: blamed('held_too_long') / 2 },
  ];
  // A parameter with no reasoning of its own is still tried in both directions.
  const others = namesInUse(params).filter(
    (name) => name !== 'base_pos_pct' && !reasoned.some(({ moves }) => name in moves),
  );
  const bothWays = (name: ParamName) =>
    (['min', 'max'] as const).map((end) => ({ moves: { [name]: end }, support: 1 }));
  return [...reasoned, ...others.flatMap(bothWays)];
}

/** Returns the best supported idea that is still untried. A failed try adds support to the opposite move. */
function nextIdea(briefing: Briefing): Params {
  const { params, ranges, failures, turnedDown } = briefing;
  const failed = failures.flatMap((failure) => failure.params ?? []);
  const spent = [params, ...failed, ...turnedDown].map((other) => atSizeOf(other, params));
  const opposes = (candidate: Params) => (other: Params) =>
    changedParams(params, candidate).some(
      (name) => (candidate[name] - params[name]) * (other[name] - params[name]) < 0,
    );

  const ranked = ideasFrom(briefing)
    .flatMap(({ moves, support }) =>
      STEP_SHARES.map((stepShare) => {
        const candidate = moved(params, ranges, moves, stepShare);
        return { candidate, support: (support + failed.filter(opposes(candidate)).length) * stepShare };
      }),
    )
    .filter(({ candidate }) => !spent.some((other) => sameParams(other, candidate)))
    .sort((a, b) => b.support - a.support);
  return ranked[0]?.candidate ?? params;
}

function moved(params: Params, ranges: Ranges, moves: Idea['moves'], stepShare: number): Params {
  const target = eachParam((name) => {
    const end = moves[name];
    return end ? params[name] + (ranges[name][end] - params[name]) * stepShare : params[name];
  });
  return withinRanges(target, ranges);
}
