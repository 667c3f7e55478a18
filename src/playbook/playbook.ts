export const PARAM_NAMES = [
  'min_confidence',
  'base_pos_pct',
  'hard_stop_pct',
  'trail_activate_pct',
  'trail_giveback_pct',
] as const;

export type ParamName = (typeof PARAM_NAMES)[number];
export type Params = Record<ParamName, number>;

/** Advice to the model. No rule can open a trade or loosen a limit. */
export interface Rule {
  id: string;
  kind: 'do' | 'avoid';
  text: string;
  status: 'on_trial' | 'supported' | 'dropped';
  /** How many separate times its condition has been scored. */
  count: number;
}

export interface Playbook {
  version: number;
  params: Params;
  rules: readonly Rule[];
}
