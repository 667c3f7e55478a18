// Schemas for the kinds of value in the configuration. Each error text says what is allowed, and `explain.ts` adds the
// key and the given value.
import * as z from 'zod';
import { durationMs } from '../lib/time.ts';

const fromText = (pattern: RegExp) => (value: unknown) =>
  typeof value === 'string' && pattern.test(value) ? Number.parseFloat(value) : value;

const within = (min: number, max: number, error: string) => z.number({ error }).min(min, { error }).max(max, { error });

export function number(min: number, max: number) {
  return z.preprocess(fromText(/^\d*\.?\d+$/), within(min, max, `a number from ${min} to ${max}`));
}

export function whole(min: number, max: number) {
  const error = `a whole number from ${min} to ${max}`;
  return z.preprocess(fromText(/^\d+$/), within(min, max, error).refine(Number.isInteger, { error }));
}

/** A percentage, for which `2` and `2%` are the same. */
export function percent(min: number, max: number) {
  return z.preprocess(fromText(/^\d*\.?\d+ ?%?$/), within(min, max, `a percentage from ${min} to ${max}`));
}

/** A duration that is written like `12h` and parsed to milliseconds. */
export function duration(min: string, max: string) {
  const error = `a duration from ${min} to ${max}, with a unit: s, m, h or d`;
  return z
    .string({ error })
    .transform(durationMs)
    .pipe(within(durationMs(min), durationMs(max), error));
}

export function choice<const T extends readonly [string, ...string[]]>(...options: T) {
  const lowered = (value: unknown) => (typeof value === 'string' ? value.toLowerCase() : value);
  return z.preprocess(lowered, z.enum(options, { error: `one of ${options.join(', ')}` }));
}

const KEY_OR_BOT_TOKEN = /sk-ant-|\bsk-[\w-]{20}|\d{6}:[\w-]{30}/;
const FLAG_WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export const flag = () =>
  z.preprocess((value) => FLAG_WORDS[String(value).toLowerCase()] ?? value, z.boolean({ error: 'true or false' }));

/** Free text. It reaches the journal, the page and the prompts, so a secret pasted into it is refused. */
export const text = () =>
  z
    .string({ error: 'text' })
    .trim()
    .min(1, { error: 'text', abort: true })
    .refine((value) => !KEY_OR_BOT_TOKEN.test(value), { error: 'no secret: those belong in .env', abort: true });

export const url = () => z.url({ protocol: /^https?$/, error: 'an http:// or https:// URL' });

/** A group of keys, all optional, which may itself be left out. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape);
  const error = (issue: { code?: string }) =>
    issue.code === 'unrecognized_keys' ? keys.join(' ') : `a group of keys: ${keys.join(', ')}`;
  const group = z.strictObject(shape, { error });
  return group.prefault({} as z.input<typeof group>);
}
