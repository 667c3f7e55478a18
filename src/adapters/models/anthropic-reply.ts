// Parses a response of Anthropic's Messages API without loading the SDK. A gateway may send anything with status 200.
import * as z from 'zod';
import type { Tokens } from '../../journal/calls.ts';
import { parseJson } from './answer.ts';
import type { ModelReply } from './provider.ts';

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

type AnthropicMessage = z.infer<typeof messageSchema>;

const STOP_REASONS = new Map([
  ['max_tokens', 'the reply was cut off at its token limit'],
  ['refusal', 'the model refused to answer'],
  ['model_context_window_exceeded', "the reply ran past the model's context window"],
  ['schema_enforcement_failed', 'the provider could not hold the reply to its schema'],
]);

/** Returns null if the counts are missing, or claim that the prompt was empty. */
function tokensOf({ usage }: AnthropicMessage): Tokens | null {
  if (!usage) return null;
  const cacheWrite = usage.cache_creation_input_tokens ?? 0;
  const cacheRead = usage.cache_read_input_tokens ?? 0;
  if (usage.input_tokens + cacheWrite + cacheRead === 0) return null;
  return { input: usage.input_tokens, output: usage.output_tokens, cacheWrite, cacheRead };
}

function whyStopped({ stop_reason: reason, stop_details: details }: AnthropicMessage): string {
  const words = STOP_REASONS.get(reason ?? '') ?? `the reply ended early (stop reason ${reason ?? 'missing'})`;
  return details?.category ? `${words} (${details.category})` : words;
}

/** Returns null if the body is not a message from the Messages API. */
export function parseMessage(body: string): ModelReply | null {
  const message = messageSchema.safeParse(parseJson(body)).data;
  if (!message) return null;
  return {
    texts: message.content.flatMap(({ type, text }) => (type === 'text' && text ? [text] : [])),
    tokens: tokensOf(message),
    stopReason: message.stop_reason ?? null,
    stoppedEarly: message.stop_reason === 'end_turn' ? null : whyStopped(message),
    hitTokenLimit: message.stop_reason === 'max_tokens',
  };
}
