// Ranks variants on the earlier part of a history, measures them on the later part, and asks whether the best is luck.
import { firstAtOrAfter } from '../../domain/candles.ts';
import { maxDrawdown, returnsOf } from '../../lib/statistics.ts';
import { iso } from '../../lib/time.ts';
import { ENOUGH_TRADES, figuresOf, splitAtCutoff } from '../figures.ts';
import { bestOnShifts, luckRuns, SHIFTS } from './luck.ts';
import { canTrade, type Sweep, type Variant, type VariantOutcome } from './sweep.ts';

/** The share of the history on which variants are ranked. */
const EARLIER_SHARE = 0.7;
const MAX_P_VALUE = 0.05;

/** The values that a variant was given with `--set`, under the keys as they were typed. */
export type GivenSettings = Record<string, unknown>;

export interface ComparisonInput<V extends Variant> {
  sweep: Sweep;
  variants: readonly V[];
  today: Variant;
  /** The price at each of the sweep's times. */
  prices: readonly number[];
  analyst: string;
  onProgress?(fraction: number): void;
}

export type VariantComparison = ReturnType<typeof compareVariants>['comparison'];
export type Measured = VariantComparison['today'];

/** Returns the comparison as `--json` prints it, and the variants in the order of its runs. */
export function compareVariants<V extends Variant & { given: GivenSettings }>(input: ComparisonInput<V>) {
  const { sweep, variants, today, prices, analyst, onProgress } = input;
  const { times, series } = sweep.input;
  const splitAt = splitTime(sweep);
  let done = 0;
  const onRun = () => onProgress?.(++done / (variants.length + luckRuns(variants.length)));

  const measure = (outcome: VariantOutcome) => ({
    ...figuresOf(outcome),
    max_drawdown_pct: outcome.maxDrawdownPct,
    drawdown_tripped_at: outcome.trippedAt === null ? null : iso(outcome.trippedAt),
    earlier: figuresOf(outcome, 0, splitAt),
    later: figuresOf(outcome, splitAt),
    model_memory: splitAtCutoff(analyst, () => outcome),
  });
  const runs = Array.from(sweep.run(variants), (outcome, index) => {
    onRun();
    return { variant: variants[index] as V, figures: measure(outcome) };
  });
  const ranked = runs.toSorted((a, b) => b.figures.earlier.sharpe - a.figures.earlier.sharpe);
  const sharpes = runs.map(({ figures }) => figures.sharpe);
  const best = (ranked[0] as (typeof runs)[number]).figures;
  // Daily prices alone would hide the falls within a day, which the variants' drawdowns include.
  const closes = [prices[0] as number, ...series.close.subarray(firstAtOrAfter(series.time, times[0] as number))];
  const held = { times, equities: prices, exits: [], maxDrawdownPct: 100 * maxDrawdown(returnsOf(closes)) };

  const comparison = {
    analyst,
    from: iso(times[0] as number),
    split_at: iso(splitAt),
    to: iso(times.at(-1) as number),
    variants: variants.length,
    runs: ranked.map(({ variant, figures }, index) => ({ rank: index + 1, settings: variant.given, ...figures })),
    today: measure(sweep.run([today]).next().value as VariantOutcome),
    buy_and_hold: measure({ ...held, trippedAt: null }),
    luck: luckOf(best, bestOnShifts(sweep, variants, sharpes, onRun)),
  };
  return { comparison, ranked: ranked.map(({ variant }) => variant) };
}

/** The history is divided within the span of its signals, so that the later part has some even if they end early. */
function splitTime({ input: { times, signals } }: Sweep): number {
  const [from = 0, to = 0] = [times[0], signals.findLast(canTrade)?.time ?? times.at(-1)];
  return times.findLast((time) => time > from && time <= from + EARLIER_SHARE * (to - from)) ?? times[1] ?? from;
}

function luckOf({ sharpe, trades }: { sharpe: number; trades: number }, shifted: readonly number[]) {
  const asGood = shifted.filter((best) => best >= sharpe).length;
  const pValue = (asGood + 1) / (SHIFTS + 1);
  const beatsChance = sharpe > 0 ? 'real' : 'loses';
  return {
    verdict: trades < ENOUGH_TRADES ? 'too_few' : pValue > MAX_P_VALUE ? 'luck' : beatsChance,
    p_value: pValue,
    shifts: SHIFTS,
    shifts_as_good: asGood,
    median_best_sharpe: shifted[SHIFTS >> 1] as number,
  } as const;
}
