import { existsSync } from 'node:fs';
import { InputError } from '../lib/errors.ts';
import { type AnalystKind, withKind } from './analyst.ts';
import { resolveChallengers } from './challengers.ts';
import { crossFieldErrors } from './coherence.ts';
import { type Env, loadEnv } from './env.ts';
import { explainIssues } from './explain.ts';
import { type Config, configSchema } from './schema.ts';

export const DEFAULT_CONFIG_PATH = 'config/looptrader.yaml';

/** Everything that a person has set: the parsed configuration and the environment variables. */
export interface Settings {
  config: Config;
  env: Env;
}

/**
 * Loads the named configuration file, or else the default file if it exists, or else the default values. `analyst`
 * replaces the configured kind of analyst.
 */
export async function loadSettings(path?: string, analyst?: AnalystKind): Promise<Settings> {
  const env = loadEnv();
  const source = path ?? (existsSync(DEFAULT_CONFIG_PATH) ? DEFAULT_CONFIG_PATH : undefined);
  const given = source === undefined ? {} : (await import('./yaml.ts')).readYaml(source);
  const config = parseConfig(given, source, env.LLM_MODEL);
  if (analyst) config.analyst = withKind(config.analyst, analyst);
  config.analyst.model = env.LLM_MODEL ?? config.analyst.model;
  return { config, env };
}

/**
 * Validates raw configuration and fills in the defaults. Throws one `InputError` that lists every fault. Challengers
 * inherit `model`, if it is given, in place of `analyst.model`.
 */
export function parseConfig(given: unknown, source = 'configuration', model?: string): Config {
  const refusal = (faults: string[]) => new InputError(faults.map((fault) => `${source}: ${fault}`).join('\n'));
  const parsed = configSchema.safeParse(given);
  if (!parsed.success) throw refusal(explainIssues(parsed.error.issues, given));

  const { analyst } = parsed.data;
  const { challengers, faults } = resolveChallengers(parsed.data.challengers, {
    ...analyst,
    model: model ?? analyst.model,
  });
  const config = { ...parsed.data, challengers };
  faults.push(...crossFieldErrors(config));
  if (faults.length > 0) throw refusal(faults);
  return config;
}
