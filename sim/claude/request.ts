// Reads a request as strictly as the real API does.
import * as z from 'zod';
import type { Question } from '../../src/domain/model.ts';

export type Purpose = Question<unknown>['purpose'];

export interface JsonSchema {
  type?: string | string[];
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  allOf?: JsonSchema[];
  $defs?: Record<string, JsonSchema>;
  [keyword: string]: unknown;
}

const textBlock = z.strictObject({
  type: z.literal('text'),
  text: z.string().min(1),
  cache_control: z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).optional(),
});
const content = z.union([z.string().min(1), z.array(textBlock)]);

/** The schema is strict, so `temperature`, `top_p`, `top_k`, `thinking`, `tool_choice` and a prefilled reply are all refused. */
const bodySchema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(1).max(128_000),
  stream: z.literal(false).optional(),
  system: content.optional(),
  messages: z.array(z.strictObject({ role: z.literal('user'), content })).min(1),
  output_config: z.strictObject({
    effort: z.enum(['low', 'medium', 'high', 'xhigh', 'max']).optional(),
    format: z.strictObject({ type: z.literal('json_schema'), schema: z.record(z.string(), z.unknown()) }),
  }),
});

export interface SeenRequest {
  /** Null if the schema matches none of looptrader's questions. */
  purpose: Purpose | null;
  system: string;
  user: string;
  schema: JsonSchema;
  body: z.infer<typeof bodySchema>;
}

const KEYS_BY_PURPOSE: [Purpose, string[]][] = [
  ['decide', ['action', 'direction', 'confidence', 'technical_view', 'news_view', 'reason']],
  ['review', ['outcome', 'mistake_type', 'lesson', 'tags']],
  ['propose', ['rules', 'params']],
  ['windows', ['short_window', 'long_window']],
];

const UNSUPPORTED_KEYWORDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'maxItems',
  'uniqueItems',
  'oneOf',
  'not',
];

const textOf = (given: z.infer<typeof content> = '') =>
  typeof given === 'string' ? given : given.map((block) => block.text).join('\n');

/** Throws with the message that goes into a 400. */
export function readRequest(text: string): SeenRequest {
  const parsed = bodySchema.safeParse(JSON.parse(text));
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const body = parsed.data;
  const { effort, format } = body.output_config;
  if (effort && body.model.startsWith('claude-haiku-4-5')) throw new Error('This model does not support effort.');

  const schema: JsonSchema = format.schema;
  checkSchema(schema);
  const system = textOf(body.system);
  const user = body.messages.map((message) => textOf(message.content)).join('\n');
  if (/\p{Surrogate}/u.test(system + user)) throw new Error('The body is not valid JSON: half a surrogate pair.');
  const [purpose = null] = KEYS_BY_PURPOSE.find(([, keys]) => keys.every((key) => schema.properties?.[key])) ?? [];
  return { purpose, system, user, schema, body };
}

function checkSchema(schema: JsonSchema): void {
  const keyword = UNSUPPORTED_KEYWORDS.find((name) => name in schema);
  if (keyword) throw new Error(`The schema keyword ${keyword} is not supported.`);
  if (Number(schema.minItems) > 1) throw new Error('minItems may only be 0 or 1.');
  if (typeof schema.$ref === 'string' && !schema.$ref.startsWith('#/')) throw new Error('A $ref must name a $def.');
  if (schema.type === 'object' && schema.additionalProperties !== false) {
    throw new Error('Every object needs additionalProperties: false.');
  }
  const { properties = {}, $defs = {}, anyOf = [], allOf = [], items } = schema;
  for (const child of [...Object.values(properties), ...Object.values($defs), ...anyOf, ...allOf]) checkSchema(child);
  if (items) checkSchema(items);
}
