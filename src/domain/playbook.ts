// The playbook is all that the bot may change about itself: its parameters and its written rules.
import type { Condition } from './condition.ts';
import type { Params } from './parameters.ts';

/** A rule is advice to the model, and a supported `avoid` rule also blocks entries. No rule can open a trade or loosen a limit. */
export interface Rule {
  id: string;
  kind: 'do' | 'avoid';
  text: string;
  status: 'on_trial' | 'supported' | 'dropped';
  /** How many separate times its condition has been scored. */
  count: number;
  /** The entries that this rule blocks, if it does. */
  blocks?: Condition;
}

export interface Playbook {
  version: number;
  params: Params;
  rules: readonly Rule[];
}
