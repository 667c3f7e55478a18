// The interface through which an update tests parameters, and two evaluators that run no backtest.

import type { Params } from '../../domain/parameters.ts';
import { type Bounds, eachParam, type Ranges, stepRanges } from '../../domain/parameters.ts';
import type { GateEvidence, TrackRecord, Try } from '../../domain/playbook-records.ts';

export interface GateResult {
  /** The values that may be adopted. They equal the current ones where no change passed. */
  params: Params;
  reasons: string[];
  evidence: Omit<GateEvidence, 'tries'>;
}

/** Tests the proposed parameters of one update, and decides which are adopted. */
export interface Evaluator {
  readonly ranges: Ranges;
  /** Why the parameters cannot move in this update. */
  readonly held: string | null;
  /** The proposer is shown nothing from before this time. */
  readonly shownFrom: number;
  readonly shown: TrackRecord | null;
  test(candidate: Params): Promise<Pick<Try, 'passed' | 'feedback'>>;
  /** Makes the final decision, once for each update. `finalist` is the try that passed, if one did. */
  decide(finalist: Params | null, wantedSize: number): Promise<GateResult>;
}

/**
 * Keeps the parameters as they are. It accepts the first answer, since more tries would cost money and change nothing.
 */
export function waitingEvaluator(incumbent: Params, held: string): Evaluator {
  return {
    ranges: eachParam((name) => ({ min: incumbent[name], max: incumbent[name] })),
    held,
    shownFrom: 0,
    shown: null,
    test: async () => ({ passed: true, feedback: '' }),
    decide: async () => ({ params: incumbent, reasons: [], evidence: {} }),
  };
}

/** Adopts whatever is proposed, within the bounds and the step, at a constant size. The benchmark measures the gate against it. */
export function adoptAllEvaluator(incumbent: Params, bounds: Bounds): Evaluator {
  const size = incumbent.base_pos_pct;
  return {
    ...waitingEvaluator(incumbent, ''),
    ranges: { ...stepRanges(incumbent, bounds), base_pos_pct: { min: size, max: size } },
    held: null,
    decide: async (finalist) => ({ params: finalist ?? incumbent, reasons: ['Adopted untested.'], evidence: {} }),
  };
}
