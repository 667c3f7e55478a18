// The gate decides whether proposed parameters are adopted. Tries are backtested only on the recent, shown days. The
// first try that is ahead there is the finalist, and it alone is tested on the older, held-out days.

import type { Params } from '../../domain/parameters.ts';
import { atSizeOf, paramChanges, type Ranges, sameParams, stepRanges } from '../../domain/parameters.ts';
import type { Comparison, GateEvidence, TrackRecord, Try } from '../../domain/playbook-records.ts';
import type { Setup } from '../../domain/setup.ts';
import { clamp } from '../../lib/numbers.ts';
import { DAY_MS } from '../../lib/time.ts';
import { comparisonText } from '../reasons/english.ts';
import { type Reasons, reasonsFor } from '../reasons/index.ts';
import { type Evaluator, type GateResult, waitingEvaluator } from './evaluator.ts';
import { compare, joined, type TrialRun, trackRecord, trialRun } from './measure.ts';
import { type SignalHistory, WINDOW_MS } from './signal-history.ts';
import { HistorySummary } from './summary.ts';

const GATE = {
  minDays: 30,
  shownShare: 0.5,
  /** Fewer differing trades than this cannot tell two sets of parameters apart. */
  minDifferingTrades: 10,
  overallT: 0.5,
};

export interface GateInput {
  signalHistory: SignalHistory;
  setup: Setup;
  /** The parameters in force. */
  incumbent: Params;
  /** The midnight at which the evidence ends. */
  today: number;
  /** The size that the analyst's edge has earned, or 0. A proposal can raise the size that far, and cannot lower it. */
  earnedSizePct: number;
}

/** One part of the history, and how the incumbent did there. */
interface Part {
  from: number;
  to: number;
  incumbent: TrialRun;
  summary: HistorySummary;
}

/** Returns the gate, or an evaluator that changes nothing if the history is too short to test on. */
export async function openGate(input: GateInput): Promise<Evaluator> {
  const { signalHistory, incumbent, today } = input;
  const first = signalHistory.firstSignalTime(today - WINDOW_MS) ?? today;
  const days = Math.max(0, Math.floor((today - first) / DAY_MS));
  const words = reasonsFor(input.setup);
  const tooShort = (have: number) => waitingEvaluator(incumbent, words.tooFewDays(GATE.minDays, have));
  if (days < GATE.minDays) return tooShort(days);

  const split = today - Math.floor(days * GATE.shownShare) * DAY_MS;
  const heldOut = await partOf(input, today - days * DAY_MS, split);
  const shown = await partOf(input, split, today);
  // A market that closes at weekends has fewer days of evidence than the calendar says, and so has a bot that was off.
  const played = heldOut.incumbent.returns.length + shown.incumbent.returns.length;
  if (played < GATE.minDays) return tooShort(played);

  const signals = Math.min(heldOut.summary.signals, shown.summary.signals);
  if (signals >= GATE.minDifferingTrades) return new Gate(input, shown, heldOut);
  return waitingEvaluator(incumbent, words.tooFewSignals(signals));
}

async function partOf({ signalHistory, setup, incumbent }: GateInput, from: number, to: number): Promise<Part> {
  const trial = trialRun(incumbent, setup);
  const summary = new HistorySummary(setup.playbook.params.min_confidence.min);
  await signalHistory.play(from, to, [trial, summary]);
  return { from, to, incumbent: trial.run(), summary };
}

/** Evaluates candidates by backtesting them against the parameters in force. */
class Gate implements Evaluator {
  readonly ranges: Ranges;
  readonly held = null;
  readonly shownFrom: number;
  readonly shown: TrackRecord;
  /** Each candidate's run over the shown days, by its changes. */
  readonly #tried = new Map<string, TrialRun>();
  readonly #input: GateInput;
  readonly #shownPart: Part;
  readonly #heldOutPart: Part;

  constructor(input: GateInput, shownPart: Part, heldOutPart: Part) {
    this.#input = input;
    this.#shownPart = shownPart;
    this.#heldOutPart = heldOutPart;
    const { incumbent, setup, earnedSizePct } = input;
    this.shownFrom = shownPart.from;
    this.shown = trackRecord(shownPart.incumbent);
    const steps = stepRanges(incumbent, setup.playbook.params);
    const size = incumbent.base_pos_pct;
    this.ranges = { ...steps, base_pos_pct: { min: size, max: clamp(earnedSizePct, size, steps.base_pos_pct.max) } };
  }

  async test(proposed: Params): Promise<Pick<Try, 'passed' | 'feedback'>> {
    const { incumbent } = this.#input;
    const candidate = atSizeOf(proposed, incumbent);
    if (sameParams(candidate, incumbent)) return { passed: true, feedback: '' };

    const comparison = compare(await this.#onShownDays(candidate), this.#shownPart.incumbent);
    const standing = comparison.differing_trades === 0 ? 'No trade changes' : comparison.t > 0 ? 'Ahead' : 'Behind';
    return { passed: standing === 'Ahead', feedback: `${standing} on the shown days: ${comparisonText(comparison)}.` };
  }

  async decide(finalist: Params | null, wantedSize: number): Promise<GateResult> {
    const { incumbent, setup } = this.#input;
    const result: GateResult = { params: incumbent, reasons: [], evidence: {} };
    const candidate = finalist && atSizeOf(finalist, incumbent);
    if (candidate && !sameParams(candidate, incumbent)) Object.assign(result, await this.#final(candidate));
    if (wantedSize === incumbent.base_pos_pct) return result;

    // The ceiling has judged the edge, so only the drawdown at the larger size is left to test.
    const words = reasonsFor(setup);
    const larger = { ...result.params, base_pos_pct: wantedSize };
    const changes = paramChanges(result.params, larger);
    const run = joined(await this.#run(larger, this.#heldOutPart), await this.#run(larger, this.#shownPart));
    const fault = this.#drawdownFault(run);
    return {
      params: fault ? result.params : larger,
      reasons: [...result.reasons, fault ? words.rejected(changes, fault) : words.earned(changes)],
      evidence: { ...result.evidence, strategy: trackRecord(run) },
    };
  }

  async #final(candidate: Params): Promise<GateResult> {
    const { incumbent } = this.#input;
    const shownRun = await this.#onShownDays(candidate);
    const heldOutRun = await this.#run(candidate, this.#heldOutPart);
    const overallRun = joined(heldOutRun, shownRun);
    const evidence = {
      shown: compare(shownRun, this.#shownPart.incumbent),
      held_out: compare(heldOutRun, this.#heldOutPart.incumbent),
      overall: compare(overallRun, this.#incumbentOverall()),
    } satisfies Partial<GateEvidence>;

    const words = reasonsFor(this.#input.setup);
    const changes = paramChanges(incumbent, candidate);
    const fault = rejectionReason(evidence.held_out, evidence.overall, words) ?? this.#drawdownFault(overallRun);
    const verdict = fault ? words.rejected(changes, fault) : words.passed(changes);
    const figures = words.figures(evidence.held_out, evidence.overall);
    return { params: fault ? incumbent : candidate, reasons: [verdict, figures], evidence };
  }

  /** A drawdown past the limit still passes if it is no deeper than that of the current parameters. */
  #drawdownFault(run: TrialRun): string | null {
    const limitPct = this.#input.setup.limits.max_drawdown_pct;
    const drawdownPct = trackRecord(run).max_drawdown_pct;
    if (drawdownPct <= Math.max(limitPct, trackRecord(this.#incumbentOverall()).max_drawdown_pct)) return null;
    return reasonsFor(this.#input.setup).faults.drawdown(drawdownPct, limitPct);
  }

  #incumbentOverall(): TrialRun {
    return joined(this.#heldOutPart.incumbent, this.#shownPart.incumbent);
  }

  async #onShownDays(candidate: Params): Promise<TrialRun> {
    const key = paramChanges(this.#input.incumbent, candidate).join();
    const run = this.#tried.get(key) ?? (await this.#run(candidate, this.#shownPart));
    this.#tried.set(key, run);
    return run;
  }

  async #run(params: Params, { from, to }: Part): Promise<TrialRun> {
    const trial = trialRun(params, this.#input.setup);
    await this.#input.signalHistory.play(from, to, [trial]);
    return trial.run();
  }
}

function rejectionReason(heldOut: Comparison, overall: Comparison, { faults }: Reasons): string | null {
  if (overall.differing_trades < GATE.minDifferingTrades) return faults.tooFewTrades;
  if (heldOut.t <= 0) return faults.notAhead;
  return overall.t > GATE.overallT ? null : faults.chance(GATE.overallT);
}
