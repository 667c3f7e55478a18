import { spawnSync } from 'node:child_process';

/** Ends this process if the command fails. Its output goes to stderr: stdout belongs to whatever follows. */
export function run(command, ...args) {
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

/** Into this folder, whatever flags were given to the npm that started this script and are inherited from it. */
export function installHere(...flags) {
  console.error('Installing dependencies. Compiling SQLite can take a minute.');
  run('npm', 'ci', '--include=dev', '--global=false', '--dry-run=false', '--prefix=.', ...flags);
}
