// The running estimate of an analyst's edge, and the two decisions that follow from it: how large a position may be,
// and which analyst should be in charge. docs/evidence.md gives the method and the reasons for its thresholds.
import { YEAR_DAYS } from '../lib/time.ts';

/** Before any evidence, the annual Sharpe ratio before costs is taken to be 0, give or take this much. */
const PRIOR_SHARPE = 3;
const PRIOR_VARIANCE = PRIOR_SHARPE ** 2 / YEAR_DAYS;
/** The share of an edge that is expected to last from one day to the next. It halves in 1,500 days. */
const PERSISTENCE = 0.5 ** (1 / 1500);
/** Volatility and costs are averages in which each day counts this much less than the next. */
const DECAY = 0.995;
const Z_95 = 1.96;

/** `z` is the edge after costs in standard errors, and `skillZ` the edge before costs. */
const NONE = { z: -0.25 };
const LIKELY = { z: 0.5, trades: 10 };
/** `skillZ` keeps lucky analysts out however low their costs are, and `z` keeps out skill that does not pay. */
const STRONG = { z: 1, skillZ: 2.2, days: 30, trades: 20 };
const FIRST_VERDICT_DAYS = 14;
const ABOVE_START_DAYS = 60;
/** A challenger must lead by this many standard errors of the difference. */
const LEAD_Z = 0.7;

/** One day of an analyst's signals in the backtest. Amounts are fractions of a full-size position's value. */
export interface DayResult {
  /** The return before fees and slippage. */
  gross: number;
  tradingCost: number;
  modelCost: number;
  trades: number;
}

/** The state of a Kalman filter on the mean daily return before costs. It is plain data, so that it can be stored. */
export interface Estimate {
  days: number;
  trades: number;
  mean: number;
  /** The variance of `mean`, as a share of the variance of one day's return. */
  variance: number;
  /** Decaying sums over the days. Dividing by `weight` gives their averages. */
  recent: { weight: number; squares: number; tradingCost: number; modelCost: number };
}

export const priorEstimate = (): Estimate => ({
  days: 0,
  trades: 0,
  mean: 0,
  variance: PRIOR_VARIANCE,
  recent: { weight: 0, squares: 0, tradingCost: 0, modelCost: 0 },
});

/** Moves an estimate on by one day. A day without a result only makes the earlier evidence older. */
export function nextEstimate(estimate: Estimate, day: DayResult | null): Estimate {
  const mean = estimate.mean * PERSISTENCE;
  const variance = PRIOR_VARIANCE + (estimate.variance - PRIOR_VARIANCE) * PERSISTENCE ** 2;
  if (!day) return { ...estimate, mean, variance };

  const gain = variance / (variance + 1);
  const { recent } = estimate;
  return {
    days: estimate.days + 1,
    trades: estimate.trades + day.trades,
    mean: mean + gain * (day.gross - mean),
    variance: variance * (1 - gain),
    recent: {
      weight: recent.weight * DECAY + 1,
      squares: recent.squares * DECAY + day.gross ** 2,
      tradingCost: recent.tradingCost * DECAY + day.tradingCost,
      modelCost: recent.modelCost * DECAY + day.modelCost,
    },
  };
}

export type EdgeVerdict = 'too_early' | 'none' | 'unclear' | 'likely' | 'strong';

/** What an estimate says, as an annual Sharpe ratio after costs with its 95% interval. */
export interface Edge {
  days: number;
  trades: number;
  sharpe: number;
  low: number;
  high: number;
  verdict: EdgeVerdict;
}

/** The edge after trading costs. The model is paid at any size, so its cost has no bearing on the size. */
export const tradingEdge = (estimate: Estimate): Edge => edgeAfter(estimate, estimate.recent.tradingCost);

/** The edge after trading costs and the model's cost, by which analysts are compared. */
export const netEdge = (estimate: Estimate): Edge =>
  edgeAfter(estimate, estimate.recent.tradingCost + estimate.recent.modelCost);

function edgeAfter({ days, trades, mean, variance, recent }: Estimate, costs: number): Edge {
  const volatility = Math.sqrt(recent.squares / recent.weight);
  const annual = (daily: number) => (volatility > 0 ? (daily / volatility) * Math.sqrt(YEAR_DAYS) : 0);
  const error = Math.sqrt(variance * YEAR_DAYS);
  const sharpe = annual(mean - costs / recent.weight);
  const [z, skillZ] = [sharpe / error, annual(mean) / error];

  let verdict: EdgeVerdict = 'unclear';
  if (days < FIRST_VERDICT_DAYS) verdict = 'too_early';
  else if (z < NONE.z) verdict = 'none';
  else if (z >= STRONG.z && skillZ >= STRONG.skillZ && days >= STRONG.days && trades >= STRONG.trades)
    verdict = 'strong';
  else if (z >= LIKELY.z && trades >= LIKELY.trades) verdict = 'likely';
  return { days, trades, sharpe, low: sharpe - Z_95 * error, high: sharpe + Z_95 * error, verdict };
}

/** Which bound of `base_pos_pct` is the ceiling. `initial` is the start before any evidence has earned it. */
export type SizeLevel = 'initial' | 'min' | 'start' | 'max';

/** Each level takes more evidence to reach than to keep, so that the ceiling seldom moves. */
export function nextSizeLevel(level: SizeLevel, { verdict, days }: Edge): SizeLevel {
  if (verdict === 'none') return 'min';
  if (verdict === 'strong' && days >= ABOVE_START_DAYS) return 'max';
  if (verdict === 'strong' || verdict === 'likely') return level === 'max' ? 'max' : 'start';
  return level === 'max' ? 'start' : level;
}

/**
 * Returns the challenger that should take charge, or null. It needs a strong edge of its own after its model's cost,
 * and a clear lead over the analyst in charge. Of several, the one whose edge is highest at worst is chosen.
 */
export function challengerToPromote<Challenger extends { estimate: Estimate }>(
  inCharge: Estimate,
  challengers: readonly Challenger[],
): Challenger | null {
  const standardError = ({ low, high }: Edge) => (high - low) / (2 * Z_95);
  const incumbent = netEdge(inCharge);
  const [best] = challengers
    .map((challenger) => ({ challenger, edge: netEdge(challenger.estimate) }))
    .filter(({ edge }) => {
      const lead = (edge.sharpe - incumbent.sharpe) / Math.hypot(standardError(edge), standardError(incumbent));
      return edge.verdict === 'strong' && lead >= LEAD_Z;
    })
    .sort((a, b) => b.edge.low - a.edge.low);
  return best?.challenger ?? null;
}
