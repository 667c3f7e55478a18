// Reads the answer out of any model's reply and checks it against the question's schema. The reply is untrusted.
import type * as z from 'zod';
import { oneLine, truncate } from '../../lib/text.ts';
import type { ModelReply } from './provider.ts';

const MAX_TEXT_CHARS = 2000;

/** Some chat templates put the opening tag in the prompt, so a reply's thinking is known by its closing tag. */
const THINKING_END = /<\/think(?:ing)?>/;
const CODE_FENCE = /^```(?:json)?(.*)```$/is;

type Reviver = (key: string, value: unknown) => unknown;

/** Returns undefined if the text is not JSON. */
export function parseJson(text: string, reviver?: Reviver): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

export function readAnswer<T>(
  { texts, stoppedEarly }: ModelReply,
  schema: z.ZodType<T>,
  jsonSchema: object,
): { ok: true; value: T } | { ok: false; detail: string } {
  // A refusal or a truncated reply can hold JSON that looks valid, so only a finished turn is read.
  if (stoppedEarly) return { ok: false, detail: stoppedEarly };
  if (texts.length === 0) return { ok: false, detail: 'the reply holds no text' };
  const normalize = stringNormalizer(jsonSchema);
  const values = texts.map((text) => parseWrapped(text, normalize)).filter((value) => value !== undefined);
  if (values.length === 0) return { ok: false, detail: 'the reply is not JSON' };
  if (values.length > 1) return { ok: false, detail: 'the reply holds more than one answer' };

  const parsed = schema.safeParse(values[0]);
  if (parsed.success) return { ok: true, value: parsed.data };
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.') || 'reply'}: ${message}`);
  return { ok: false, detail: `the reply does not fit its schema (${faults.join('; ')})` };
}

/** Parses JSON that stands alone, in one code fence, or either way after a thinking block. Other text spoils it. */
function parseWrapped(text: string, reviver: Reviver): unknown {
  const parse = (part: string) => parseJson(CODE_FENCE.exec(part.trim())?.[1] ?? part, reviver);
  const end = THINKING_END.exec(text);
  const whole = parse(text);
  return whole === undefined && end ? parse(text.slice(end.index + end[0].length)) : whole;
}

/** Returns a JSON reviver that makes each string one bounded line, and gives a choice like "Hold" the case of its enum. */
function stringNormalizer(jsonSchema: object): Reviver {
  const choices = new Map(choicesIn(jsonSchema).map((choice) => [choice.toLowerCase(), choice]));
  return (_key, value) => {
    if (typeof value !== 'string') return value;
    const line = oneLine(value);
    return choices.get(line.toLowerCase()) ?? truncate(line, MAX_TEXT_CHARS);
  };
}

function choicesIn(node: unknown): string[] {
  if (typeof node !== 'object' || node === null) return [];
  return Object.entries(node).flatMap(([key, value]) =>
    key === 'enum' || key === 'const' ? [value].flat().filter((item) => typeof item === 'string') : choicesIn(value),
  );
}
