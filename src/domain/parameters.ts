// The table of playbook parameters, and the arithmetic that keeps their values within a person's bounds.
import { clamp } from '../lib/numbers.ts';

interface ParameterSpec {
  /** The parameter's name on the page. */
  label: string;
  /** What the parameter does, as the model that proposes values is told. */
  meaning: string;
  /** The starting value and the bounds that apply unless the configuration gives others. */
  defaults: { start: number; min: number; max: number };
  /** The lowest and the highest value that the configuration accepts, apart from a 0 that means off. */
  allowed: [number, number];
  /** The direction in which a change takes more risk, and so may need approval. */
  riskier: 'higher' | 'lower';
  /**
   * Marks a protection that 0 turns off. Off is its riskiest value, and an imported playbook may leave it out. With
   * defaults of 0 it stays off until a person configures it.
   */
  offAtZero?: true;
  /** Marks a parameter whose lower bound may be 0, though its start may not. */
  minMayBeZero?: true;
  /** Marks a count, whose values are whole numbers. */
  whole?: true;
}

const OFF = { start: 0, min: 0, max: 0 };

const TABLE = {
  min_confidence: {
    label: 'Confidence floor',
    meaning: 'a signal below this does not trade.',
    defaults: { start: 65, min: 55, max: 85 },
    allowed: [0, 100],
    riskier: 'lower',
  },
  base_pos_pct: {
    label: 'Base size, %',
    meaning:
      'margin per order, in percent of equity. Code lowers it while no edge shows, and allows you a higher value only once the signals have earned it.',
    defaults: { start: 10, min: 2, max: 15 },
    allowed: [0.01, 100],
    riskier: 'higher',
    minMayBeZero: true,
  },
  hard_stop_pct: {
    label: 'Hard stop, %',
    meaning: "the stop's distance from the entry, in percent of price.",
    defaults: { start: 2, min: 0.8, max: 4 },
    allowed: [0.01, 50],
    riskier: 'higher',
  },
  trail_activate_pct: {
    label: 'Trail arms at, %',
    meaning: 'the gain that arms the trailing stop.',
    defaults: { start: 2, min: 0.5, max: 6 },
    allowed: [0.01, 1000],
    riskier: 'higher',
  },
  trail_giveback_pct: {
    label: 'Trail gives back, %',
    meaning: 'how far that stop follows behind the best price.',
    defaults: { start: 1, min: 0.3, max: 3 },
    allowed: [0.01, 50],
    riskier: 'higher',
  },
  take_profit_pct: {
    label: 'Take-profit, %',
    meaning: 'the gain from the entry at which the position is closed, in percent of price.',
    defaults: OFF,
    allowed: [0.01, 1000],
    riskier: 'higher',
    offAtZero: true,
  },
  max_hold_candles: {
    label: 'Longest hold, candles',
    meaning: 'how many candles a position may stay open.',
    defaults: OFF,
    allowed: [1, 100_000],
    riskier: 'higher',
    offAtZero: true,
    whole: true,
  },
  cooldown_candles: {
    label: 'Cooldown, candles',
    meaning: 'how many candles must pass after an exit before the next entry.',
    defaults: OFF,
    allowed: [1, 100_000],
    riskier: 'lower',
    offAtZero: true,
    whole: true,
  },
} satisfies Record<string, ParameterSpec>;

export type ParamName = keyof typeof TABLE;
export type Params = Record<ParamName, number>;

/** The configuration schema, the proposal schema, the prompts, the export and the page all follow from these rows. */
export const PARAMETERS: Record<ParamName, ParameterSpec> = TABLE;
export const PARAM_NAMES = Object.keys(TABLE) as readonly ParamName[];

/** The starting value and the bounds that a person has configured for each parameter. */
export type Bounds = Record<ParamName, ParameterSpec['defaults']>;

/** The lowest and the highest value that each parameter may take. */
export type Ranges = Record<ParamName, { min: number; max: number }>;

/** One update moves a parameter by at most this share of the span between its bounds. */
const STEP_SHARE = 0.25;

export const eachParam = <T>(make: (name: ParamName) => T): Record<ParamName, T> =>
  Object.fromEntries(PARAM_NAMES.map((name) => [name, make(name)])) as Record<ParamName, T>;

export const round4 = (value: number): number => Math.round(value * 1e4) / 1e4;

/** Settings that a journal stored before a parameter existed have no bounds for it, so its defaults apply. */
export const completeBounds = (bounds: Partial<Bounds>): Bounds =>
  eachParam((name) => bounds[name] ?? PARAMETERS[name].defaults);

export const startParams = (bounds: Bounds): Params => clampParams({}, bounds);

const rounded = (name: ParamName, value: number): number =>
  PARAMETERS[name].whole ? Math.round(value) : round4(value);

export const withinRanges = (params: Params, ranges: Ranges): Params =>
  eachParam((name) => clamp(rounded(name, params[name]), ranges[name].min, ranges[name].max));

export function storedValue(stored: unknown, name: ParamName): number | null {
  const value = (stored as Partial<Record<ParamName, unknown>> | null | undefined)?.[name];
  return typeof value === 'number' && Number.isFinite(value) ? value : null;
}

/**
 * Reads stored parameters into the person's bounds. A value that is missing or not a number reads as its start, and so
 * does one that was stored while its parameter was off.
 */
export function clampParams(stored: unknown, configured: Bounds): Params {
  const bounds = completeBounds(configured);
  const numbers = eachParam((name) => {
    const value = storedValue(stored, name);
    return value === null || (value === 0 && PARAMETERS[name].offAtZero) ? bounds[name].start : value;
  });
  return withinRanges(numbers, bounds);
}

/** Returns how far one update may move each parameter from its current value. */
export function stepRanges(params: Params, bounds: Bounds): Ranges {
  return eachParam((name) => {
    const { min, max } = bounds[name];
    const step = Math.max((max - min) * STEP_SHARE, PARAMETERS[name].whole ? 1 : 0);
    const stepped = (by: number) =>
      clamp(round4(params[name] + (PARAMETERS[name].whole ? Math.trunc(by) : by)), min, max);
    return { min: stepped(-step), max: stepped(step) };
  });
}

/** Returns the names of the parameters that are not off. */
export const namesInUse = (params: Params): ParamName[] =>
  PARAM_NAMES.filter((name) => params[name] > 0 || !PARAMETERS[name].offAtZero);

/** Returns the parameters that are not off, which are the ones that are stored and shown. */
export const paramsInUse = (params: Params): Partial<Params> =>
  Object.fromEntries(namesInUse(params).map((name) => [name, params[name]]));

export const changedParams = (from: Params, to: Params): ParamName[] =>
  PARAM_NAMES.filter((name) => from[name] !== to[name]);

export const sameParams = (a: Params, b: Params): boolean => changedParams(a, b).length === 0;

export const paramChanges = (from: Params, to: Params): string[] =>
  changedParams(from, to).map((name) => `${name} ${from[name]} → ${to[name]}`);

function riskOf(params: Params, name: ParamName): number {
  const { riskier, offAtZero } = PARAMETERS[name];
  if (offAtZero && params[name] === 0) return Infinity;
  return riskier === 'higher' ? params[name] : -params[name];
}

export const isRiskier = (from: Params, to: Params): boolean =>
  PARAM_NAMES.some((name) => riskOf(to, name) > riskOf(from, name));

/**
 * Returns `params` with the position size of `other`. Size is evaluated separately, so backtests compare at one size.
 */
export const atSizeOf = (params: Params, other: Params): Params => ({ ...params, base_pos_pct: other.base_pos_pct });
