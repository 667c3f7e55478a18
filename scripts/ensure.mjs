// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, ...args) {
  // Progress goes to stderr: stdout belongs to the command that follows.
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (status !== 0) process.exit(status ?? 1);
}

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json') - 5000) {
  console.error('Installing dependencies. Compiling SQLite can take a minute.');
  run('npm', 'ci', '--include=dev');
}

const sources = readdirSync('src', { recursive: true }).map((name) => changedAt(`src/${name}`));
if (changedAt('dist/looptrader.js') < Math.max(...sources)) run('node', 'scripts/build.mjs');
