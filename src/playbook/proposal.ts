import * as z from 'zod';
import type { ReviewedTrade } from '../journal/evidence.ts';
import type { Answer } from '../loop/ports.ts';
import { eachParam, type Ranges } from './bounds.ts';
import type { Params } from './playbook.ts';
import type { TrackRecord, Try } from './records.ts';
import type { WrittenRule } from './rules/rule.ts';

/** The condition is plain text here, so that one bad condition cannot invalidate the whole answer. */
const ruleDraftSchema = z.object({
  id: z.string().nullable(),
  kind: z.enum(['do', 'avoid']),
  text: z.string(),
  side: z.enum(['long', 'short']).nullable(),
  when: z.string().nullable(),
  reviews: z.array(z.number()),
});

/** The parameters have no bounds here: a value out of range is clamped, not refused. */
export const proposalSchema = z.object({
  rules: z.array(ruleDraftSchema),
  params: z.object(eachParam(() => z.number())),
});

export type RuleDraft = z.infer<typeof ruleDraftSchema>;
export type Proposal = z.infer<typeof proposalSchema>;

/** Everything a proposer is shown. It holds no trade or figure from the held-out days. */
export interface Briefing {
  params: Params;
  /** Where each parameter may go in this update. */
  ranges: Ranges;
  /** Why the gate holds some or all of the parameters still, if it does. */
  held: string | null;
  /** The parameters in force, replayed over the shown days; null while the gate waits. */
  shown: TrackRecord | null;
  trades: ReviewedTrade[];
  rules: readonly WrittenRule[];
  droppedRules: readonly WrittenRule[];
  /** Earlier finalists against the same parameters: rejected, rolled back or waiting for approval. */
  turnedDown: Params[];
  /** This update's earlier tries, oldest first. */
  failures: Try[];
}

/** A proposer never throws: a failure is an answer. */
export interface Proposer {
  /** `rules`, or the model's id. */
  readonly name: string;
  propose(briefing: Briefing): Promise<Answer<Proposal>>;
}
