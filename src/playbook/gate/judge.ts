import type { Verdict } from '../../backtest/verify.ts';
import { type Bounds, eachParam, type Ranges, stepRanges } from '../bounds.ts';
import type { Params } from '../playbook.ts';
import type { Evidence, TrackRecord } from '../records.ts';

export interface Ruling {
  /** What may be adopted: the incumbent's own values where nothing passed. */
  params: Params;
  reasons: string[];
  evidence: Omit<Evidence, 'tries'>;
}

/** Decides one update's parameters. */
export interface Judge {
  readonly ranges: Ranges;
  /** Why the parameters cannot move in this update. */
  readonly held: string | null;
  /** The proposer sees nothing from before this. */
  readonly shownFrom: number;
  readonly shown: TrackRecord | null;
  test(candidate: Params): Promise<Verdict>;
  /** Called once. `finalist` is the try that passed, if one did. */
  rule(finalist: Params | null, wantedSize: number): Promise<Ruling>;
}

/** Passes the first answer, since more tries would cost money and could only be told to wait. */
export function waitingJudge(incumbent: Params, why: string): Judge {
  return {
    ranges: eachParam((name) => ({ min: incumbent[name], max: incumbent[name] })),
    held: `The parameters wait: ${why}.`,
    shownFrom: 0,
    shown: null,
    test: async () => ({ passed: true, feedback: '' }),
    rule: async () => ({ params: incumbent, reasons: [], evidence: {} }),
  };
}

/** Adopts whatever is proposed, within the bounds and the step. The benchmark measures the gate against it. */
export function credulousJudge(incumbent: Params, bounds: Bounds): Judge {
  return {
    ...waitingJudge(incumbent, ''),
    ranges: stepRanges(incumbent, bounds),
    held: null,
    rule: async (finalist) => ({ params: finalist ?? incumbent, reasons: ['Adopted untested.'], evidence: {} }),
  };
}
