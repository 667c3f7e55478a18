// `npm start`: the daemon once there is a configuration, the demo until then.
import { existsSync } from 'node:fs';

const given = process.argv.slice(2);
const configured = existsSync('config/looptrader.yaml') || given.includes('--config');
if (!configured) console.error('There is no config/looptrader.yaml, so this runs the demo.\n');

process.argv.splice(2, 0, configured ? 'run' : 'demo');
await import('../dist/looptrader.js');
