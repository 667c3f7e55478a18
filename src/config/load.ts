import { existsSync } from 'node:fs';
import { InputError } from '../lib/errors.ts';
import { incoherences } from './coherence.ts';
import { type Env, loadEnv } from './env.ts';
import { explainIssues } from './explain.ts';
import { readSettingsFile } from './file.ts';
import { type Config, configSchema } from './schema.ts';

export const DEFAULT_CONFIG_PATH = 'config/looptrader.yaml';

export interface Settings {
  config: Config;
  env: Env;
}

/** The named file, or the default one if it exists, or the defaults. */
export async function loadSettings(path?: string): Promise<Settings> {
  const env = loadEnv();
  const source = path ?? (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined);
  const config = parseConfig(source === undefined ? {} : await readYaml(source), source);
  config.analyst.model = env.LLM_MODEL ?? config.analyst.model;
  return { config, env };
}

export function parseConfig(given: unknown, source = 'configuration'): Config {
  const parsed = configSchema.safeParse(given);
  const faults = parsed.success ? incoherences(parsed.data) : explainIssues(parsed.error.issues, given);
  if (parsed.success && faults.length === 0) return parsed.data;
  throw new InputError(faults.map((fault) => `${source}: ${fault}`).join('\n'));
}

async function readYaml(path: string): Promise<unknown> {
  const { LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(readSettingsFile(path), { lineCounter, prettyErrors: false });
  const [fault] = document.errors;
  if (fault) {
    const cause = fault.code === 'TAB_AS_INDENT' ? 'YAML cannot be indented with a tab. Use spaces' : fault.message;
    throw new InputError(`${path}, line ${lineCounter.linePos(fault.pos[0]).line}: ${cause}.`);
  }
  try {
    // A key with nothing after it, or only comments under it, is a key left out.
    return document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw new InputError(`${path}: ${(error as Error).message}.`);
  }
}
