import { spawnSync } from 'node:child_process';
import './node-version.mjs';

/** Ends this process if the command fails. Its output goes to stderr: stdout belongs to whatever follows. */
export function run(command, ...args) {
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs into this folder, whatever flags are inherited from the npm that started this script. */
export function installHere() {
  console.error('Installing dependencies.');
  run(
    'npm',
    'ci',
    '--include=dev',
    '--global=false',
    '--dry-run=false',
    '--prefix=.',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
  );
}
