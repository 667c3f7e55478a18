import { Command } from 'commander';
import { wholeFrom } from '../../src/cli/support/arguments.ts';
import { messageOf } from '../../src/lib/errors.ts';
import { createClaudeSim } from './index.ts';

const command: Command = new Command('claude')
  .description('A simulated Claude API on loopback. It follows the moving averages, and costs nothing.')
  .requiredOption('--port <n>', 'where to listen; 0 picks a free port', wholeFrom(0, 65_535))
  .parse();

const { env, url, close } = await createClaudeSim({ record: false })
  .listen(command.opts().port)
  .catch((error) => command.error(`error: ${messageOf(error)}`));

console.log(`Simulated Claude is listening on ${url}. Point looptrader at it with:`);
for (const [name, value] of Object.entries(env)) console.log(`${name}=${value}`);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void close());
