// Tries see only the recent, shown days. One finalist then meets the older, held-out ones.
import type { Verdict } from '../../backtest/verify.ts';
import { count, percent } from '../../lib/format.ts';
import { DAY_MS } from '../../lib/time.ts';
import type { Setup } from '../../loop/setup.ts';
import { atSizeOf, type Ranges, sameParams, stepRanges } from '../bounds.ts';
import { paramChanges } from '../diff.ts';
import type { Params } from '../playbook.ts';
import type { Comparison, Evidence, TrackRecord } from '../records.ts';
import type { Judge, Ruling } from './judge.ts';
import { waitingJudge } from './judge.ts';
import { compare, comparisonText, joined, type Run, trackRecord, trialRun } from './measure.ts';
import { judgeSize } from './size.ts';
import { Survey } from './survey.ts';
import { type Tape, WINDOW_MS } from './tape.ts';

const GATE = {
  minDays: 30,
  shownShare: 0.5,
  /** Fewer differing trades than this cannot tell two sets of parameters apart. */
  minDifferingTrades: 10,
  overallT: 0.5,
};

export interface Hearing {
  tape: Tape;
  setup: Setup;
  incumbent: Params;
  /** The midnight at which the evidence ends. */
  today: number;
  equity: number;
  /** The net profit of each trade really made in the evidence window. */
  realProfits: readonly number[];
}

/** One part of the history, and how the incumbent did there. */
interface Part {
  from: number;
  to: number;
  incumbent: Run;
  survey: Survey;
}

/** The gate, or a judge that only waits if the history is too short for any verdict. */
export async function openGate(hearing: Hearing): Promise<Judge> {
  const { tape, incumbent, today } = hearing;
  const first = tape.firstSignalTime(today - WINDOW_MS) ?? today;
  const days = Math.max(0, Math.floor((today - first) / DAY_MS));
  const tooShort = (have: number) =>
    waitingJudge(incumbent, `the gate needs ${GATE.minDays} days of this analyst's signals, and has ${have}`);
  if (days < GATE.minDays) return tooShort(days);

  const split = today - Math.floor(days * GATE.shownShare) * DAY_MS;
  const heldOut = await partOf(hearing, today - days * DAY_MS, split);
  const shown = await partOf(hearing, split, today);
  // A market that closes at weekends has fewer days of evidence than the calendar says, and so has a bot that was off.
  const played = heldOut.incumbent.returns.length + shown.incumbent.returns.length;
  if (played < GATE.minDays) return tooShort(played);

  const signals = Math.min(heldOut.survey.signals, shown.survey.signals);
  if (signals >= GATE.minDifferingTrades) return new Gate(hearing, shown, heldOut);
  return waitingJudge(incumbent, `one part of the history has ${count(signals, 'usable signal')}, too few to tell`);
}

async function partOf({ tape, setup, incumbent }: Hearing, from: number, to: number): Promise<Part> {
  const trial = trialRun(incumbent, setup);
  const survey = new Survey(setup.playbook.params.min_confidence.min);
  await tape.play(from, to, [trial, survey]);
  return { from, to, incumbent: trial.run(), survey };
}

class Gate implements Judge {
  readonly ranges: Ranges;
  readonly held = null;
  readonly shownFrom: number;
  readonly shown: TrackRecord;
  /** Each candidate's run over the shown days, by its changes. */
  readonly #tried = new Map<string, Run>();
  readonly #hearing: Hearing;
  readonly #shownPart: Part;
  readonly #heldOutPart: Part;

  constructor(hearing: Hearing, shownPart: Part, heldOutPart: Part) {
    this.#hearing = hearing;
    this.#shownPart = shownPart;
    this.#heldOutPart = heldOutPart;
    const { incumbent, setup } = hearing;
    this.shownFrom = shownPart.from;
    this.shown = trackRecord(shownPart.incumbent);
    this.ranges = stepRanges(incumbent, setup.playbook.params);
  }

  async test(proposed: Params): Promise<Verdict> {
    const { incumbent } = this.#hearing;
    const candidate = atSizeOf(proposed, incumbent);
    if (sameParams(candidate, incumbent)) return { passed: true, feedback: '' };

    const comparison = compare(await this.#onShownDays(candidate), this.#shownPart.incumbent);
    const standing = comparison.differing_trades === 0 ? 'No trade changes' : comparison.t > 0 ? 'Ahead' : 'Behind';
    return { passed: standing === 'Ahead', feedback: `${standing} on the shown days: ${comparisonText(comparison)}.` };
  }

  async rule(finalist: Params | null, wantedSize: number): Promise<Ruling> {
    const { incumbent, setup, equity, realProfits } = this.#hearing;
    const ruling: Ruling = { params: incumbent, reasons: [], evidence: {} };
    const candidate = finalist && atSizeOf(finalist, incumbent);
    if (candidate && !sameParams(candidate, incumbent)) Object.assign(ruling, await this.#final(candidate));
    if (wantedSize === incumbent.base_pos_pct) return ruling;

    // The incumbent's record, since the finalist's is flattered by having been chosen on these same days.
    const record = trackRecord(this.#incumbentOverall());
    const price = this.#shownPart.survey.lastPrice;
    const sizeCase = { params: ruling.params, wanted: wantedSize, record, realProfits, equity, price };
    const { size, reason } = judgeSize(sizeCase, setup);
    return {
      params: { ...ruling.params, base_pos_pct: size },
      reasons: [...ruling.reasons, reason],
      evidence: { ...ruling.evidence, strategy: record },
    };
  }

  async #final(candidate: Params): Promise<Ruling> {
    const { incumbent } = this.#hearing;
    const shownRun = await this.#onShownDays(candidate);
    const heldOutRun = await this.#run(candidate, this.#heldOutPart);
    const overallRun = joined(heldOutRun, shownRun);
    const evidence = {
      shown: compare(shownRun, this.#shownPart.incumbent),
      held_out: compare(heldOutRun, this.#heldOutPart.incumbent),
      overall: compare(overallRun, this.#incumbentOverall()),
    } satisfies Partial<Evidence>;

    const fault = weakness(evidence.held_out, evidence.overall) ?? this.#drawdownFault(overallRun);
    const verdict = `${paramChanges(incumbent, candidate).join(', ')} ${fault ? `is rejected: ${fault}` : 'passed the gate'}.`;
    const figures = `Held out ${comparisonText(evidence.held_out)}; overall ${comparisonText(evidence.overall)}.`;
    return { params: fault ? incumbent : candidate, reasons: [verdict, figures], evidence };
  }

  /** An incumbent that is itself past the limit must not be kept by it, so a shallower drawdown also passes. */
  #drawdownFault(run: Run): string | null {
    const limitPct = this.#hearing.setup.limits.max_drawdown_pct;
    const drawdownPct = trackRecord(run).max_drawdown_pct;
    if (drawdownPct <= Math.max(limitPct, trackRecord(this.#incumbentOverall()).max_drawdown_pct)) return null;
    return `its drawdown of ${percent(drawdownPct)} is past the limit of ${limitPct}%`;
  }

  #incumbentOverall(): Run {
    return joined(this.#heldOutPart.incumbent, this.#shownPart.incumbent);
  }

  async #onShownDays(candidate: Params): Promise<Run> {
    const key = paramChanges(this.#hearing.incumbent, candidate).join();
    const run = this.#tried.get(key) ?? (await this.#run(candidate, this.#shownPart));
    this.#tried.set(key, run);
    return run;
  }

  async #run(params: Params, { from, to }: Part): Promise<Run> {
    const trial = trialRun(params, this.#hearing.setup);
    await this.#hearing.tape.play(from, to, [trial]);
    return trial.run();
  }
}

function weakness(heldOut: Comparison, overall: Comparison): string | null {
  if (overall.differing_trades < GATE.minDifferingTrades) return 'too few trades differ to tell';
  if (heldOut.t <= 0) return 'it is not ahead on the held-out days';
  return overall.t > GATE.overallT ? null : `its lead overall could be chance (t must exceed ${GATE.overallT})`;
}
