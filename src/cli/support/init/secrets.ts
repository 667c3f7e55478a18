import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { telegramSettings, urlFrom } from '../../../adapters/notify/settings.ts';
import type { Env } from '../../../config/env.ts';
import type { Config } from '../../../config/schema.ts';
import { InputError } from '../../../lib/errors.ts';
import { packagePath } from '../../../lib/paths.ts';

/** The key that each kind of analyst needs at its default address. */
export const MODEL_KEYS = {
  claude: { maker: 'Anthropic', variable: 'ANTHROPIC_API_KEY' },
  openai: { maker: 'OpenAI', variable: 'OPENAI_API_KEY' },
  rules: null,
};

/** Drafts `.env` by filling the blanks of `.env.example`. Commented lines, such as LOOPTRADER_LIVE, stay comments. */
export function draftEnvFile(env: Env): { text: string; filled: string[] } {
  const filled: string[] = [];
  const text = readFileSync(packagePath('.env.example'), 'utf8').replace(/^(\w+)=$/gm, (blank, name: string) => {
    const value = env[name];
    if (!value) return blank;
    filled.push(name);
    return lineFor(name, value);
  });
  return { text, filled };
}

/** Throws InputError for a token or URL that `run` would refuse. It makes no request. */
export function validateSecrets(config: Config, env: Env): void {
  telegramSettings(config, env, fetch);
  urlFrom(env, 'WEBHOOK_URL');
  urlFrom(env, 'HEARTBEAT_URL');
}

/** Quotes a value for `.env`. Docker Compose reads the file too, and expands a $ anywhere but in single quotes. */
function lineFor(name: string, value: string): string {
  const quote = value.includes("'") ? '"' : "'";
  const line = /^[\w:/.@+=-]+$/.test(value) ? `${name}=${value}` : `${name}=${quote}${value}${quote}`;
  const expanded = quote === '"' && value.includes('$');
  if (parseEnv(line)[name] === value && !expanded) return line;
  throw new InputError(`${name} holds a mix of quotes and signs that .env cannot keep. Unset it while init runs.`);
}
