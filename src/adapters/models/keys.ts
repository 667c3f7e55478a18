// Finds a model's API key, and keeps it from going to a host that it was not set for.
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Env } from '../../config/env.ts';
import { isLocal } from '../../domain/model-catalog.ts';
import { InputError } from '../../lib/errors.ts';

export const OPENAI_URL = 'https://api.openai.com/v1';

/** Throws an `InputError` if the variable is not set or cannot be a key. */
export function readKey(env: Env, variable: string): string {
  const key = env[variable];
  if (!key) {
    throw new InputError(
      `${variable} is not set. Put it in .env or the environment, or use the free rules analyst (analyst.kind: rules).`,
    );
  }
  if (/[^!-~]/.test(key)) {
    throw new InputError(`${variable} holds a space or a character that no key has. Paste it again.`);
  }
  return key;
}

/**
 * Names the variable whose key goes to `url`, or returns null for a local server that takes none. `OPENAI_API_KEY`
 * belongs to OpenAI, or to `OPENAI_BASE_URL` where the owner has set that for other programs.
 */
export function openaiKeyVariable({ api_key_env: named }: AnalystConfig, env: Env, url: URL): string | null {
  const home = URL.parse(env.OPENAI_BASE_URL ?? OPENAI_URL);
  const variable = named ?? (home?.origin === url.origin ? 'OPENAI_API_KEY' : null);
  if (isLocal(url.href)) return named ?? (variable && env[variable] ? variable : null);
  if (!variable) {
    const owner = env.OPENAI_BASE_URL ? 'the host in OPENAI_BASE_URL' : 'OpenAI';
    throw new InputError(
      `analyst.api_key_env is missing, and OPENAI_API_KEY goes only to ${owner}. Set analyst.api_key_env to the name ` +
        `of the variable that holds your key for ${url.host}, or correct analyst.base_url.`,
    );
  }
  if (url.protocol !== 'https:') {
    throw new InputError(`analyst.base_url must begin with https://, or ${variable} would travel unencrypted.`);
  }
  return variable;
}
