// What the journal keeps of the playbook's past. Evidence is printed as it is stored, so its keys are snake_case.
import type { Params } from './playbook.ts';

export interface Version {
  version: number;
  createdAt: number;
  /** `update` and `auto_rollback` are the learner's doing; `approval`, `rollback` and `import` a person's. */
  source: 'start' | 'update' | 'auto_rollback' | 'approval' | 'rollback' | 'import';
  /** As stored, which may be anything: read it through `clampParams`. */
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

export interface Try {
  /** After clamping; null if the answer was no proposal. */
  params: Params | null;
  changes: string[];
  passed: boolean;
  feedback: string;
}

export interface Evidence {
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
  /** `lapsed`: it waited for approval until something newer took its place. */
  outcome: 'adopted' | 'rejected' | 'unchanged' | 'awaiting_approval' | 'lapsed';
  version: number | null;
  /** What was asked for, if it was rejected; otherwise what passed. */
  params: unknown;
  ruleIds: string[];
  reason: string;
  evidence: Evidence;
  costUsd: number;
}

export interface ForwardScore extends Comparison {
  until: number;
}
