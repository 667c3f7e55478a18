// The simulator's default answers. They are read from the prompt, and are sensible enough to exercise the whole loop.
import type { JsonSchema, SeenRequest } from './request.ts';

const STARTING_PARAMS = {
  min_confidence: 65,
  base_pos_pct: 10,
  hard_stop_pct: 2,
  trail_activate_pct: 2,
  trail_giveback_pct: 1,
  take_profit_pct: 0,
  max_hold_candles: 0,
  cooldown_candles: 0,
};

export function defaultAnswer({ purpose, user, schema }: SeenRequest): Record<string, unknown> {
  if (purpose === 'decide') return followTrend(user);
  if (purpose === 'review') return review(user);
  const simplest = simplestValue(schema) as Record<string, unknown>;
  if (purpose === 'propose') return { ...simplest, ...proposal(user, schema) };
  return purpose === 'windows' ? { ...simplest, short_window: 5, long_window: 20 } : simplest;
}

/** The first number after `name` in the prompt; NaN if there is none. */
const figureAfter = (name: string, prompt: string) =>
  Number(new RegExp(`${name}\\W*?([-+]?\\d[\\d.]*\\d|\\d)`).exec(prompt)?.[1]);

function followTrend(prompt: string) {
  const up = figureAfter('ema_fast', prompt) >= figureAfter('ema_slow', prompt);
  const direction = up ? 'long' : 'short';
  const held = /^(Long|Short) from/m.exec(prompt)?.[1]?.toLowerCase();
  const whileHolding = held === direction ? 'hold' : 'close';
  return {
    action: held ? whileHolding : `open_${direction}`,
    direction,
    confidence: 72,
    technical_view: up ? 'bullish' : 'bearish',
    news_view: / ago(, ".*")?: "/.test(prompt) ? 'neutral' : 'no_data',
    reason: `Simulated: the fast average is ${up ? 'above' : 'below'} the slow one.`,
  };
}

function review(prompt: string) {
  return {
    outcome: figureAfter('Net profit', prompt) > 0 ? 'win' : 'loss',
    mistake_type: 'none',
    lesson: 'Simulated: when ema_fast crosses ema_slow against the position, close it.',
    tags: ['simulated'],
  };
}

/** Proposes one new rule and leaves the parameters unchanged. */
function proposal(prompt: string, schema: JsonSchema) {
  const rule = simplestValue(schema.properties?.rules?.items ?? {}) as object;
  const params = Object.entries(STARTING_PARAMS).map(([name, start]) => [name, figureAfter(name, prompt) || start]);
  return {
    rules: [{ ...rule, kind: 'avoid', text: 'Simulated: entries against the slow average.' }],
    params: Object.fromEntries(params),
  };
}

/** Returns the simplest value that fits a schema: null if allowed, the first choice of an enum, or an empty list. */
function simplestValue(schema: JsonSchema): unknown {
  const types = [schema, ...(schema.anyOf ?? [])].flatMap((option) => option.type ?? []);
  if (types.includes('null')) return null;
  if (schema.anyOf?.[0]) return simplestValue(schema.anyOf[0]);
  if (Array.isArray(schema.enum)) return schema.enum[0];
  if (schema.properties) {
    return Object.fromEntries(Object.entries(schema.properties).map(([key, value]) => [key, simplestValue(value)]));
  }
  const byType: Record<string, unknown> = { array: [], string: 'simulated', number: 1, integer: 1, boolean: true };
  return schema.const ?? byType[types[0] ?? ''];
}
