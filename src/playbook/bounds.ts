import { clamp } from '../lib/numbers.ts';
import type { Setup } from '../loop/setup.ts';
import { PARAM_NAMES, type ParamName, type Params } from './playbook.ts';

export type Bounds = Setup['playbook']['params'];

/** Where each parameter may go. */
export type Ranges = Record<ParamName, { min: number; max: number }>;

/** One update moves a parameter by at most this share of the span between its bounds. */
const STEP_SHARE = 0.25;

/** The way in which each parameter takes more risk. A trailing stop that arms later is a wider stop. */
const RISKIER: Record<ParamName, 1 | -1> = {
  min_confidence: -1,
  base_pos_pct: 1,
  hard_stop_pct: 1,
  trail_activate_pct: 1,
  trail_giveback_pct: 1,
};

export const eachParam = <T>(make: (name: ParamName) => T): Record<ParamName, T> =>
  Object.fromEntries(PARAM_NAMES.map((name) => [name, make(name)])) as Record<ParamName, T>;

export const round4 = (value: number): number => Math.round(value * 1e4) / 1e4;

export const startParams = (bounds: Bounds): Params => clampParams({}, bounds);

export const withinRanges = (params: Params, ranges: Ranges): Params =>
  eachParam((name) => clamp(round4(params[name]), ranges[name].min, ranges[name].max));

export function storedValue(stored: unknown, name: ParamName): number | null {
  const value = (stored as Partial<Record<ParamName, unknown>> | null | undefined)?.[name];
  return typeof value === 'number' && Number.isFinite(value) ? value : null;
}

/** Whatever was stored, as parameters inside the person's bounds. A value that is no number reads as its start. */
export function clampParams(stored: unknown, bounds: Bounds): Params {
  const numbers = eachParam((name) => storedValue(stored, name) ?? bounds[name].start);
  return withinRanges(numbers, bounds);
}

export function stepRanges(params: Params, bounds: Bounds): Ranges {
  return eachParam((name) => {
    const { min, max } = bounds[name];
    const step = (max - min) * STEP_SHARE;
    return { min: clamp(round4(params[name] - step), min, max), max: clamp(round4(params[name] + step), min, max) };
  });
}

export const changedParams = (from: Params, to: Params): ParamName[] =>
  PARAM_NAMES.filter((name) => from[name] !== to[name]);

export const sameParams = (a: Params, b: Params): boolean => changedParams(a, b).length === 0;

export const isRiskier = (from: Params, to: Params): boolean =>
  PARAM_NAMES.some((name) => (to[name] - from[name]) * RISKIER[name] > 0);

/** Stops and the confidence floor are judged apart from size, so they are compared at the same size. */
export const atSizeOf = (params: Params, other: Params): Params => ({ ...params, base_pos_pct: other.base_pos_pct });
