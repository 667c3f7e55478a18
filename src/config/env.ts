import { existsSync } from 'node:fs';
import { parse } from 'dotenv';
import { readSettingsFile } from './file.ts';

/** The environment over `.env`, without empty values. Secrets come only from here. */
export type Env = Readonly<Record<string, string | undefined>>;

export function loadEnv(path = '.env'): Env {
  const fromFile = existsSync(path) ? parse(readSettingsFile(path)) : {};
  const entries = [...Object.entries(fromFile), ...Object.entries(process.env)];
  return Object.fromEntries(entries.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value));
}
