import type { DecisionSummary } from '../../journal/decisions.ts';
import type { Journal } from '../../journal/journal.ts';
import { iso } from '../../lib/time.ts';

export type DecisionView = ReturnType<typeof decisionView>;

/** A decision as the commands, the export and the page show it. */
export function decisionView(decision: DecisionSummary) {
  return {
    id: decision.id,
    time: iso(decision.time),
    price: decision.price,
    analyst: decision.analyst,
    answered: decision.answered,
    ...decision.signal,
    executed: decision.executed,
    blocked_by: decision.block?.rule ?? null,
    blocked_detail: decision.block?.detail ?? null,
    playbook_version: decision.playbookVersion,
    cost_usd: decision.costUsd,
  };
}

/** The newest `limit` decisions, oldest first, as `decisions --json` prints them. */
export const decisionsOf = (journal: Journal, limit?: number): DecisionView[] =>
  journal.decisions.list(limit).map(decisionView);
