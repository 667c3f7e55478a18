import { cpus } from 'node:os';
import { Argument, Command, Option } from 'commander';
import { numberFrom, wholeFrom } from '../src/cli/support/arguments.ts';
import { print } from '../src/cli/support/output.ts';

interface Options {
  quick: boolean;
  months: number;
  minutes: number;
  exchange: 'okx' | 'binance';
}

const BENCHMARKS: Record<string, (options: Options) => Promise<void>> = {
  commands: async (options) => (await import('./commands.ts')).benchCommands(options),
  reaction: async () => (await import('./reaction.ts')).benchReaction(),
  soak: async (options) => (await import('./soak.ts')).benchSoak(options),
  process: async (options) => (await import('./process.ts')).benchProcess(options),
  learning: async (options) => (await import('./learning/index.ts')).benchLearning(options),
  luck: async (options) => (await import('./luck.ts')).benchLuck(options),
  page: async () => (await import('./page.ts')).benchPage(),
  news: async () => (await import('./news.ts')).benchNews(),
  cost: async () => (await import('./cost.ts')).benchCost(),
};

const command = new Command('npm run bench --')
  .addArgument(new Argument('[names...]', 'which to run; all by default').choices(Object.keys(BENCHMARKS)))
  .option('--quick', 'fewer runs and worlds', false)
  .option('--months <n>', 'how long the soak simulates', wholeFrom(1, 120), 12)
  .option('--minutes <n>', 'how long the real process runs', numberFrom(0.1, 1440), 1)
  .addOption(new Option('--exchange <id>', "the real process's venue").choices(['okx', 'binance']).default('okx'))
  .parse();

print(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
for (const [name, run] of Object.entries(BENCHMARKS)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  print('', `== ${name}`);
  await run(command.opts<Options>());
}
