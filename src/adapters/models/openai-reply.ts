// Parses a response of the Chat Completions API without loading the SDK. A server may send anything with status 200.
import * as z from 'zod';
import type { Tokens } from '../../journal/calls.ts';
import { parseJson } from './answer.ts';
import type { ModelReply } from './provider.ts';

const tokenCount = z.int().nonnegative();
const optionalCount = tokenCount.catch(0);

const choiceSchema = z.object({
  message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }),
  finish_reason: z.string().nullish(),
});

const usageSchema = z.object({
  prompt_tokens: tokenCount.positive(),
  completion_tokens: tokenCount,
  total_tokens: optionalCount,
  prompt_tokens_details: z
    .object({ cached_tokens: optionalCount, cache_write_tokens: optionalCount })
    .catch({ cached_tokens: 0, cache_write_tokens: 0 }),
});

const completionSchema = z.object({ choices: z.tuple([choiceSchema]), usage: usageSchema.nullable().catch(null) });

const FINISH_REASONS = new Map([
  ['length', 'the reply was cut off at its token limit'],
  ['content_filter', "the provider's content filter stopped the reply"],
]);

/** Returns null if the body is not a chat completion. Cached tokens count as plain input unless `cacheDiscount`. */
export function parseCompletion(body: string, cacheDiscount = false): ModelReply | null {
  const completion = completionSchema.safeParse(parseJson(body)).data;
  if (!completion) return null;
  const [choice] = completion.choices;
  return {
    texts: choice.message.content ? [choice.message.content] : [],
    tokens: completion.usage && tokensOf(completion.usage, cacheDiscount),
    stopReason: choice.finish_reason ?? null,
    stoppedEarly: whyStopped(choice),
    hitTokenLimit: choice.finish_reason === 'length',
  };
}

function whyStopped({ message, finish_reason: reason }: z.infer<typeof choiceSchema>): string | null {
  if (message.refusal) return 'the model refused to answer';
  if (reason === 'stop') return null;
  return FINISH_REASONS.get(reason ?? '') ?? `the reply ended early (finish reason ${reason ?? 'missing'})`;
}

/** `prompt_tokens` includes the cached ones. Some services count thinking in the total and not in the completion. */
function tokensOf(usage: z.infer<typeof usageSchema>, cacheDiscount: boolean): Tokens {
  const { prompt_tokens: prompt, prompt_tokens_details: details } = usage;
  const cacheWrite = Math.min(details.cache_write_tokens, prompt);
  const cacheRead = cacheDiscount ? Math.min(details.cached_tokens, prompt - cacheWrite) : 0;
  const output = Math.max(usage.completion_tokens, usage.total_tokens - prompt);
  return { input: prompt - cacheWrite - cacheRead, output, cacheWrite, cacheRead };
}
