import { jsonSchemaOutputFormat } from '@anthropic-ai/sdk/helpers/json-schema';
import type { MessageCreateParamsNonStreaming } from '@anthropic-ai/sdk/resources/messages/messages';
import * as z from 'zod';
import type { Config } from '../../config/schema.ts';
import type { Question } from '../../loop/model.ts';
import { type CacheTtl, THINKING_TOKENS } from './cost.ts';
import { listingOf } from './models.ts';

/** All that shapes a reply, and nothing that only shapes its bill. */
export interface Request {
  model: string;
  effort: Config['analyst']['effort'] | undefined;
  system: string;
  user: string;
  schema: Record<string, unknown>;
}

export function requestOf(question: Question<unknown>, { model, effort }: Config['analyst']): Request {
  // The SDK's zod helper does the same, but would load a second copy of zod beside the bundled one.
  const described = z.toJSONSchema(question.schema, { io: 'input' });
  const { schema } = jsonSchemaOutputFormat(described as { type: 'object' });
  const { system, user } = question;
  return { model, effort: listingOf(model)?.rejectsEffort ? undefined : effort, system, user, schema };
}

/** No sampling or thinking settings: current models reject the first, and differ on the second. */
export function paramsOf(request: Request, maxTokens: number, ttl: CacheTtl | null): MessageCreateParamsNonStreaming {
  const { model, effort, system, user, schema } = request;
  return {
    model,
    max_tokens: maxTokens,
    system: ttl ? [{ type: 'text', text: system, cache_control: { type: 'ephemeral', ttl } }] : system,
    messages: [{ role: 'user', content: user }],
    output_config: { effort, format: { type: 'json_schema', schema } },
  };
}

/** What the API wraps around a prompt: role markers, and its own words on structured output. */
const FRAMING_TOKENS = 400;

/**
 * The most tokens the prompt can take. The system prompt and the schema are our own English, at three to four bytes a
 * token. The rest may hold anything, and all that is sure is that no token is shorter than a byte.
 */
export function mostPromptTokens({ system, user, schema }: Request): number {
  const ownBytes = Buffer.byteLength(system + JSON.stringify(schema));
  return Math.ceil(ownBytes / 2) + Buffer.byteLength(user) + FRAMING_TOKENS;
}

/** Room for the answer alone: at low effort, or behind a gateway, a model may not think at all. */
export const fewestReplyTokens = (purpose: Question<unknown>['purpose']): number => (purpose === 'propose' ? 700 : 200);

/** Room for the answer and for several times the usual thinking, which spends the same allowance. */
export function wantedReplyTokens(purpose: Question<unknown>['purpose'], effort: Config['analyst']['effort']): number {
  return (purpose === 'propose' ? 4500 : 1500) + 3 * THINKING_TOKENS[effort];
}
