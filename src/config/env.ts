import { existsSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { InputError } from '../lib/errors.ts';
import { readSettingsFile } from './file.ts';

export const ENV_PATH = '.env';

/** The variables of `.env`, overridden by the process's own, without empty values. Secrets come only from here. */
export type Env = Readonly<Record<string, string | undefined>>;

/** Matches one entry: a line, or several if a quoted value such as a PEM key runs over them. */
const ENTRY = /^[^#=\n]*= *(?:"[^"]*"|'[^']*').*|^.+/gm;

export function loadEnv(path = ENV_PATH): Env {
  const entries = [...(existsSync(path) ? readEnvFile(path) : []), ...Object.entries(process.env)];
  return Object.fromEntries(entries.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value));
}

/** Parses one entry at a time, since `parseEnv` skips what it cannot read and would silently lose or cut a secret. */
function readEnvFile(path: string): [name: string, value: string | undefined][] {
  const text = readSettingsFile(path);
  return [...text.matchAll(ENTRY)].flatMap(({ 0: entry, index }) => {
    if (/^\s*(?:#|$)/.test(entry)) return [];
    const pairs = Object.entries(parseEnv(entry));
    const fault = faultIn(entry, pairs[0]);
    if (fault) throw new InputError(`${path}, line ${text.slice(0, index).split('\n').length}: ${fault}.`);
    return pairs;
  });
}

/** Says what is wrong with an entry, without quoting it, since any part of the line may be a secret. */
function faultIn(entry: string, [name, value]: [string, string?] = ['']): string | null {
  if (value === undefined || /\s/.test(name)) return 'it must be NAME=value, or a comment that begins with #';
  const written = entry.replace(/^[^=]*=/, '');
  if (/^\s*[“”‘’]/.test(written)) return "its quotes are curly. Type straight ones: NAME='value'";
  if (/^\s*["'`]/.test(written)) return written.trim().startsWith(value || ' ') ? 'its quotes do not match' : null;
  return /^[^#]*[^\s#]#|^#/.test(written) ? "a # would cut the value short. Put it in quotes: NAME='value'" : null;
}
