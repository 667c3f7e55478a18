import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { checkModelCost } from '../../app/doctor/model-cost.ts';
import { ENV_PATH, type Env, loadEnv } from '../../config/env.ts';
import { DEFAULT_CONFIG_PATH } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { InputError, messageOf } from '../../lib/errors.ts';
import { onTerminal } from '../support/confirm.ts';
import { askChoices, askSecrets } from '../support/init/interview.ts';
import { type Choices, draftConfig } from '../support/init/preset.ts';
import { Prompter } from '../support/init/prompter.ts';
import { draftEnvFile, MODEL_KEYS, validateSecrets } from '../support/init/secrets.ts';
import { commandLine } from '../support/invocation.ts';
import { type CommonOptions, print } from '../support/output.ts';

interface NewFile {
  path: string;
  text: string;
  mode: number;
}

/** Writes a new configuration and .env from the flags and, on a terminal, from the answers to a few questions. */
export default async function init(options: CommonOptions & Choices & { yes?: boolean }): Promise<void> {
  const path = options.config ?? DEFAULT_CONFIG_PATH;
  if (existsSync(path)) {
    throw new InputError(`${path} exists, and init overwrites nothing. Edit it, or name a new file with --config.`);
  }
  const keepsEnvFile = existsSync(ENV_PATH);
  const given = { choices: options as Choices, env: loadEnv() };
  // Validate before asking anything, so that a bad flag does not waste the user's answers.
  validateSecrets(draftConfig(options).config, given.env);
  const { choices, env } = onTerminal() && !options.yes ? await interview(given, keepsEnvFile) : given;

  const { text, config } = draftConfig(choices);
  const envFile = keepsEnvFile ? null : draftEnvFile(withPageToken(env));
  create([{ path, text, mode: 0o644 }, ...(envFile ? [{ path: ENV_PATH, text: envFile.text, mode: 0o600 }] : [])]);

  const { exchange, timeframe, analyst } = config;
  print(
    `Wrote ${path}: ${exchange.symbol} on ${exchange.id}, ${timeframe} candles, the ${analyst.kind} analyst, on paper.`,
    envFile
      ? `Wrote ${ENV_PATH}, which only you can read, with ${envFile.filled.join(', ') || 'no secret yet'}.`
      : `Kept your ${ENV_PATH} as it is.`,
    ...leftToDo(config, env),
    `Next: ${commandLine('doctor', options, env)}`,
  );
}

async function interview(given: { choices: Choices; env: Env }, keepsEnvFile: boolean): Promise<typeof given> {
  const prompter = new Prompter();
  try {
    const choices = await askChoices(prompter, given.choices);
    const env = keepsEnvFile ? given.env : await askSecrets(prompter, draftConfig(choices).config, given.env);
    return { choices, env };
  } finally {
    prompter.close();
  }
}

/** In a container the page listens beyond loopback, where it does not start without a token. */
const withPageToken = (env: Env): Env =>
  env.LOOPTRADER_WEB_HOST ? { LOOPTRADER_WEB_TOKEN: randomBytes(24).toString('hex'), ...env } : env;

/** Creates all of the files or, if one cannot be written, none of them. */
function create(files: NewFile[]): void {
  for (const [index, { path, text, mode }] of files.entries()) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx', mode });
    } catch (error) {
      for (const written of files.slice(0, index)) rmSync(written.path);
      throw new InputError(`${path} cannot be written: ${messageOf(error)}.`);
    }
  }
}

function leftToDo(config: Config, env: Env): string[] {
  const steps: string[] = [];
  const key = MODEL_KEYS[config.analyst.kind];
  if (key) {
    const cost = checkModelCost(config);
    if (cost.warning || !cost.ok) steps.push(`${config.analyst.model} would cost ${cost.detail}`);
    if (!env[key.variable]) steps.push(`Put ${key.variable} in ${ENV_PATH}.`);
  }
  if (config.analyst.kind === 'openai') {
    steps.push('For DeepSeek, Qwen, OpenRouter or a local server, take the analyst section from docs/models.md.');
  }
  if (!env.TELEGRAM_BOT_TOKEN && !env.WEBHOOK_URL) {
    steps.push(`For signals on your phone, put TELEGRAM_BOT_TOKEN or WEBHOOK_URL in ${ENV_PATH}.`);
  }
  if (env.TELEGRAM_BOT_TOKEN && !env.TELEGRAM_CHAT_ID) {
    steps.push('Send your bot any message in Telegram, so that doctor can show your chat id.');
  }
  return steps;
}
