import type { Env } from '../../config/env.ts';
import type { CommonOptions } from './output.ts';

/** The command line to suggest for another command, in the form this one was started: direct, by npx or in Docker. */
export function commandLine(command: string, { config }: CommonOptions, env: Env): string {
  if (env.LOOPTRADER_IN_DOCKER && command === 'run') return 'docker compose up -d';
  const native = env.npm_command === 'exec' ? 'npx looptrader' : 'looptrader';
  const program = env.LOOPTRADER_IN_DOCKER ? 'docker compose run --rm looptrader' : native;
  if (config === undefined) return `${program} ${command}`;
  return `${program} ${command} --config ${/\s/.test(config) ? `"${config}"` : config}`;
}
