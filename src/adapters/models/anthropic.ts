// Claude as a provider: the Messages API through the official SDK.
import { BaseAnthropic } from '@anthropic-ai/sdk/client';
import { APIError } from '@anthropic-ai/sdk/core/error';
import { jsonSchemaOutputFormat } from '@anthropic-ai/sdk/helpers/json-schema';
import { Messages } from '@anthropic-ai/sdk/resources/messages/messages';
import * as z from 'zod';
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Env } from '../../config/env.ts';
import { catalogEntry } from '../../domain/model-catalog.ts';
import { InputError } from '../../lib/errors.ts';
import { parseMessage } from './anthropic-reply.ts';
import { readKey } from './keys.ts';
import type { Provider } from './provider.ts';

const ANTHROPIC_HOST = 'api.anthropic.com';

const ADVICE_BY_STATUS = new Map([
  [401, 'the key was refused: check ANTHROPIC_API_KEY'],
  [403, 'the key may not use this model, or not from here'],
  [404, 'no such model or address: check analyst.model and ANTHROPIC_BASE_URL'],
]);

/** Throws an `InputError` if the key, the address or the workspace is missing or malformed. */
export function anthropicProvider({ model, effort }: AnalystConfig, env: Env): Provider {
  const baseURL = baseUrlOf(env);
  const host = new URL(baseURL).hostname;
  const apiKey = readKey(env, 'ANTHROPIC_API_KEY');
  // Using the base class and one resource lets the bundler leave out the rest of the SDK.
  const sdk = new BaseAnthropic({
    apiKey,
    baseURL,
    defaultHeaders: {
      // The SDK sends the key as a bearer token, and some gateways read only this older header.
      'x-api-key': host === ANTHROPIC_HOST ? undefined : apiKey,
      'anthropic-workspace-id': workspaceOf(env),
    },
    maxRetries: 0,
    logLevel: 'off',
    openTelemetry: false,
  });

  return {
    name: 'Claude',
    host,
    parseReply: parseMessage,

    buildRequest(question) {
      // The SDK's zod helper does the same, but would load a second copy of zod beside the bundled one.
      const { schema } = jsonSchemaOutputFormat(z.toJSONSchema(question.schema, { io: 'input' }) as { type: 'object' });
      const { system, user } = question;
      return { model, effort: catalogEntry(model)?.rejectsEffort ? undefined : effort, system, user, schema };
    },

    // Current models reject sampling settings and differ on thinking settings, so the request has neither.
    send: ({ model, effort, system, user, schema }, { maxTokens, cacheTtl: ttl, signal, timeoutMs, fetch }) =>
      new Messages(sdk.withOptions({ fetch }))
        .create(
          {
            model,
            max_tokens: maxTokens,
            system: ttl ? [{ type: 'text', text: system, cache_control: { type: 'ephemeral', ttl } }] : system,
            messages: [{ role: 'user', content: user }],
            output_config: { effort, format: { type: 'json_schema', schema } },
          },
          // The SDK refuses a large max_tokens unless it has a timeout. This one is longer, so the signal fires first.
          { signal, timeout: 2 * timeoutMs },
        )
        .asResponse(),

    parseError(error) {
      if (!(error instanceof APIError) || error.status === undefined) return null;
      const message = typeof error.apiMessage === 'string' ? error.apiMessage : undefined;
      return { status: error.status, message, headers: error.headers, advice: adviceFor(error, error.status) };
    },
  };
}

function adviceFor({ errorCode, message }: APIError, status: number): string | undefined {
  // An empty balance, or a limit that the customer set, comes as a plain 400 and is recognised by its message.
  const outOfCredit = status === 400 && /API usage limits|credit balance/i.test(message);
  if (outOfCredit || status === 402 || errorCode?.endsWith('spend_limit_reached'))
    return "the provider's spend limit or credit is used up";
  if (status < 500 && /anthropic-workspace-id/i.test(message))
    return 'the key needs the id of a workspace: check ANTHROPIC_WORKSPACE_ID';
  return ADVICE_BY_STATUS.get(status);
}

/** A key that spans several workspaces must say which one a call is for. */
function workspaceOf({ ANTHROPIC_WORKSPACE_ID: id }: Env): string | undefined {
  if (!id || /^[\w-]+$/.test(id)) return id;
  throw new InputError('ANTHROPIC_WORKSPACE_ID must be the id of a workspace, such as wrkspc_01AbC, and not its name.');
}

/** Gateways often print their address with the /v1 that the SDK adds by itself. */
function baseUrlOf({ ANTHROPIC_BASE_URL: given = `https://${ANTHROPIC_HOST}` }: Env): string {
  const url = URL.canParse(given) ? new URL(given) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError('ANTHROPIC_BASE_URL must be an http:// or https:// URL, with no password or query in it.');
  }
  return url.origin + url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
}
