// The playbook's history as the journal stores it. Evidence is printed as it is stored, so its keys are snake_case.
import type { Params } from './parameters.ts';

export interface StoredVersion {
  version: number;
  createdAt: number;
  /**
   * The learner makes `update` and `auto_rollback` versions. A person makes `approval`, `rollback` and `import` ones.
   */
  source: 'start' | 'update' | 'auto_rollback' | 'approval' | 'rollback' | 'import';
  /** The stored value may be damaged or out of bounds, so read it through `clampParams`. */
  params: unknown;
  ruleIds: string[];
  reason: string;
  /** The version that a rollback went back to. */
  restores: number | null;
}

/** Two sets of parameters replayed over the same days. */
export interface Comparison {
  days: number;
  differing_trades: number;
  /** The sum of the daily differences, in percent of equity; positive when the new parameters did better. */
  ahead_pct: number;
  /** The paired t statistic of those differences. */
  t: number;
}

/** One set of parameters replayed alone. */
export interface TrackRecord {
  days: number;
  trades: number;
  return_pct: number;
  t: number;
  sharpe: number;
  max_drawdown_pct: number;
}

/** One proposal within an update, and how it did on the shown days. */
export interface Try {
  /** The clamped values, or null if the answer was not a usable proposal. */
  params: Params | null;
  changes: string[];
  passed: boolean;
  feedback: string;
}

export interface GateEvidence {
  tries: Try[];
  shown?: Comparison;
  held_out?: Comparison;
  overall?: Comparison;
  /** The record on which a change of size was judged. */
  strategy?: TrackRecord;
}

export interface ProposalRecord {
  id: number;
  createdAt: number;
  analyst: string;
  baseVersion: number;
  /** A proposal is `lapsed` if something newer replaced it while it awaited approval. */
  outcome: 'adopted' | 'rejected' | 'unchanged' | 'awaiting_approval' | 'lapsed';
  version: number | null;
  /** The requested values if the proposal was rejected, and otherwise the values that passed. */
  params: unknown;
  ruleIds: string[];
  reason: string;
  evidence: GateEvidence;
  costUsd: number;
}

/** A version compared with the one it replaced, from its adoption up to `until`. */
export interface ForwardScore extends Comparison {
  until: number;
}
