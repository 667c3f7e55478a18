// From a response's body to a checked value. The body is untrusted: a gateway may send anything with status 200.
import * as z from 'zod';
import type { Tokens } from '../../journal/calls.ts';
import { oneLine, truncate } from '../../lib/text.ts';

const MAX_TEXT_CHARS = 2000;

const tokenCount = z.int().nonnegative();

const messageSchema = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  stop_reason: z.string().nullish(),
  stop_details: z.object({ category: z.string().nullish() }).nullish().catch(null),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount.nullish(),
      cache_read_input_tokens: tokenCount.nullish(),
    })
    .nullable()
    .catch(null),
});

export type Message = z.infer<typeof messageSchema>;

export type Reading<T> = { ok: true; value: T } | { ok: false; detail: string };

const STOPS = new Map([
  ['max_tokens', 'the reply was cut off at its token limit'],
  ['refusal', 'the model refused to answer'],
  ['model_context_window_exceeded', "the reply ran past the model's context window"],
  ['schema_enforcement_failed', 'the provider could not hold the reply to its schema'],
]);

export function parseJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

/** Null if the body is not a message from the Messages API. */
export const parseMessage = (body: string): Message | null => messageSchema.safeParse(parseJson(body)).data ?? null;

export const textsOf = (message: Message): string[] =>
  message.content.flatMap(({ type, text }) => (type === 'text' && text ? [text] : []));

/** Null if the figures are missing or cannot be true: no prompt is empty. */
export function tokensOf({ usage }: Message): Tokens | null {
  if (!usage) return null;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  if (usage.input_tokens + cacheWrite + cacheRead === 0) return null;
  return { input: usage.input_tokens, output: usage.output_tokens, cacheWrite, cacheRead };
}

/** Only a finished turn counts: a refusal or a cut-off reply can hold JSON that looks valid. */
export function readAnswer<T>(message: Message, schema: z.ZodType<T>, jsonSchema: object): Reading<T> {
  if (message.stop_reason !== 'end_turn') return { ok: false, detail: whyStopped(message) };

  const texts = textsOf(message);
  if (texts.length === 0) return { ok: false, detail: 'the reply holds no text' };
  const tidy = tidier(jsonSchema);
  const values = texts.map((text) => parseJson(text, tidy)).filter((value) => value !== undefined);
  if (values.length === 0) return { ok: false, detail: 'the reply is not JSON' };
  if (values.length > 1) return { ok: false, detail: 'the reply holds more than one answer' };

  const parsed = schema.safeParse(values[0]);
  if (parsed.success) return { ok: true, value: parsed.data };
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.') || 'reply'}: ${message}`);
  return { ok: false, detail: `the reply does not fit its schema (${faults.join('; ')})` };
}

function whyStopped({ stop_reason: reason, stop_details: details }: Message): string {
  const words = STOPS.get(reason ?? '') ?? `the reply ended early (stop reason ${reason ?? 'missing'})`;
  return details?.category ? `${words} (${details.category})` : words;
}

/** Makes each string one harmless line of bounded length, and puts a choice such as "Hold" in the schema's own case. */
function tidier(jsonSchema: object): (key: string, value: unknown) => unknown {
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
