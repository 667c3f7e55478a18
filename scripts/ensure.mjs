// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { installHere, run } from './shell.mjs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

// An install with `--omit=dev` leaves out the build tools.
const outdated = changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json') - 5000;
if (outdated || !existsSync('node_modules/esbuild')) installHere();

const sources = readdirSync('src', { recursive: true }).map((name) => changedAt(`src/${name}`));
if (changedAt('dist/looptrader.js') < Math.max(...sources)) run('node', 'scripts/build.mjs');
