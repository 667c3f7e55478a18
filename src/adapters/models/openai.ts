// Any service or local server with OpenAI's Chat Completions API as a provider, through the official SDK.
import * as z from 'zod';
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Env } from '../../config/env.ts';
import { catalogEntry, priceOf } from '../../domain/model-catalog.ts';
import { InputError } from '../../lib/errors.ts';
import { OPENAI_URL, openaiKeyVariable, readKey } from './keys.ts';
import { dialectOf } from './openai-dialects.ts';
import { parseCompletion } from './openai-reply.ts';
import type { ModelRequest, Provider, ProviderError, SendOptions } from './provider.ts';

/** The fields of the SDK's `APIError`. Testing for the class would load the SDK for those who do not use it. */
const apiErrorSchema = z.object({
  status: z.number(),
  message: z.string(),
  code: z.unknown(),
  headers: z.instanceof(Headers).optional(),
});

/** Throws an `InputError` if the key is missing, malformed or meant for another host, or if the price is not known. */
export function openaiProvider(analyst: AnalystConfig, env: Env): Provider {
  const { model, effort } = analyst;
  const url = baseUrlOf(analyst);
  const keyVariable = openaiKeyVariable(analyst, env, url);
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    ...(keyVariable && { authorization: `Bearer ${readKey(env, keyVariable)}` }),
  };
  if (priceOf(analyst).guessed) {
    throw new InputError(
      `The price of ${model} is not known, so no budget could hold it. Set analyst.usd_per_million_tokens.input and ` +
        'analyst.usd_per_million_tokens.output.',
    );
  }
  const dialect = dialectOf(url);
  const sdk = import('openai').then(
    ({ OpenAI }) => new OpenAI({ baseURL: url.href, apiKey: 'unused', maxRetries: 0, logLevel: 'off' }),
  );
  let takesSchema = dialect.output !== 'json';

  async function complete(
    { system, user, schema }: ModelRequest,
    { maxTokens, signal, timeoutMs, fetch }: SendOptions,
  ) {
    // The SDK adds headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like whatever the host, so ours replace them.
    const client = (await sdk).withOptions({ fetch: (address, init) => fetch(address, { ...init, headers }) });
    return client.chat.completions
      .create(
        {
          model,
          messages: [
            { role: 'system', content: system },
            { role: 'user', content: user },
          ],
          response_format: takesSchema
            ? { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } }
            : { type: 'json_object' },
          [dialect.tokenLimitField]: maxTokens,
          ...dialect.thinking(analyst),
        },
        // This timeout is longer than the deadline, so the signal fires first.
        { signal, timeout: 2 * timeoutMs },
      )
      .asResponse();
  }

  function parseError(error: unknown): ProviderError | null {
    const parsed = apiErrorSchema.safeParse(error).data;
    if (!parsed) return null;
    const { status, message, headers } = parsed;
    return { status, message: message.replace(/^\d+ /, ''), headers, advice: adviceFor(parsed, keyVariable) };
  }

  return {
    name: 'Chat Completions',
    host: url.host,
    // These services cache a prompt unasked. Those that charge for it charge what Claude does for five minutes.
    fixedCacheTtl: '5m',
    parseReply: (body) => parseCompletion(body, dialect.cacheDiscount && catalogEntry(model) !== undefined),
    parseError,

    buildRequest({ system, user, schema: answerSchema }) {
      const schema = strictSchemaOf(answerSchema);
      const format = `\n\nAnswer with one JSON object, and nothing else, that fits this schema:\n${JSON.stringify(schema)}`;
      return { model, effort, system: dialect.output === 'strict' ? system : system + format, user, schema };
    },

    // A server that has only JSON mode refuses a schema before the model runs, so asking again costs nothing.
    async send(request, options) {
      const sentSchema = takesSchema;
      try {
        return await complete(request, options);
      } catch (error) {
        if (!sentSchema || dialect.output === 'strict' || !refusesSchema(parseError(error))) throw error;
        takesSchema = false;
        return complete(request, options);
      }
    },
  };
}

/** Services print their address with or without the endpoint, and a local server often without its /v1. */
function baseUrlOf({ base_url: given = OPENAI_URL }: AnalystConfig): URL {
  const url = new URL(given);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '') || '/v1';
  return url;
}

/** Strict mode needs every object to be closed, and every property to be required. */
function strictSchemaOf(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...strict } = z.toJSONSchema(schema, {
    io: 'input',
    override: ({ jsonSchema: node }) => {
      if (node.properties) Object.assign(node, { required: Object.keys(node.properties), additionalProperties: false });
    },
  });
  return strict;
}

const refusesSchema = (error: ProviderError | null): boolean =>
  (error?.status === 400 || error?.status === 422) && /response.format|json.schema/i.test(error.message ?? '');

function adviceFor({ status, code }: z.infer<typeof apiErrorSchema>, keyVariable: string | null): string | undefined {
  // OpenAI reports an empty balance as a 429, and Qwen as a 400.
  if (status === 402 || code === 'insufficient_quota' || code === 'Arrearage') {
    return "the provider's spend limit or credit is used up";
  }
  if (status === 401) {
    return keyVariable
      ? `the key was refused: check ${keyVariable}`
      : 'the server wants a key: set analyst.api_key_env';
  }
  if (status === 403) return 'the key may not use this model, or not from here';
  return status === 404 ? 'no such model or address: check analyst.model and analyst.base_url' : undefined;
}
