// What a proposer is shown, and the form of its answer.
import * as z from 'zod';
import type { Params } from '../domain/parameters.ts';
import { eachParam, type Ranges } from '../domain/parameters.ts';
import type { TrackRecord, Try } from '../domain/playbook-records.ts';
import type { Answer } from '../domain/ports.ts';
import type { RuleDraft, WrittenRule } from '../domain/rule.ts';
import type { ReviewedTrade } from '../journal/evidence.ts';

/** The condition is plain text here, so that one bad condition cannot invalidate the whole answer. */
const ruleDraftSchema = z.object({
  id: z.string().nullable(),
  kind: z.enum(['do', 'avoid']),
  text: z.string(),
  side: z.enum(['long', 'short']).nullable(),
  when: z.string().nullable(),
  reviews: z.array(z.number()),
}) satisfies z.ZodType<RuleDraft>;

/** The parameters have no bounds here: a value out of range is clamped, not refused. */
export const proposalSchema = z.object({
  rules: z.array(ruleDraftSchema),
  params: z.object(eachParam(() => z.number())),
});

export type Proposal = z.infer<typeof proposalSchema>;

/** Everything a proposer is shown. It holds no trade or figure from the held-out days. */
export interface Briefing {
  params: Params;
  /** Where each parameter may go in this update. */
  ranges: Ranges;
  /** Why the parameters cannot change in this update, or null if they can. */
  held: string | null;
  /** A backtest of the current parameters over the shown days, or null if the gate is not testing. */
  shown: TrackRecord | null;
  trades: ReviewedTrade[];
  /** Reads a longer run of trades from the shown days, for results by group. */
  moreTrades(): ReviewedTrade[];
  rules: readonly WrittenRule[];
  droppedRules: readonly WrittenRule[];
  /** Values that earlier updates tested against the same parameters, and that are not in force. */
  turnedDown: Params[];
  /** This update's earlier tries, oldest first. */
  failures: Try[];
}

/** Suggests rules and parameters. It never throws, but returns a failure as its answer. */
export interface Proposer {
  /** `rules`, or the model's id. */
  readonly name: string;
  propose(briefing: Briefing): Promise<Answer<Proposal>>;
}
