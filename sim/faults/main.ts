import { Command, InvalidArgumentError, Option } from 'commander';
import { simulate } from './index.ts';
import { type Safeguard, WITHOUT } from './safeguards.ts';

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1 to 999999999.');
}

const { trace, ...options } = new Command('faults')
  .description('Runs the whole daemon through seeded faults on both simulated venues.')
  .option('--runs <n>', 'how many seeds', count, 200)
  .option('--from <seed>', 'the first seed', count, 1)
  .option('--trace', 'print every request, fault and log line')
  .addOption(new Option('--without <safeguard>', 'take a safeguard out').choices(Object.keys(WITHOUT)))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<{ runs: number; from: number; trace?: true; without?: Safeguard }>();

let failed = 0;
const tally = await simulate({ ...options, trace: trace && console.log }, ({ report }) => {
  failed++;
  console.log(report);
});

const { user, system } = process.cpuUsage();
console.log(
  `${options.runs} runs, ${failed} failed, ${Math.round((user + system) / 1000 / options.runs)} ms of CPU each.`,
);
console.log(
  `${tally.requests} requests, ${tally.faults} of them spoiled; ${tally.kills} kills; ${tally.trades} trades.`,
);
console.log(
  `${tally.byHand} acts by the owner or the venue; the owner held size of their own in ${tally.shared} runs.`,
);
console.log(`${tally.byOperator} acts by the operator or the machine; ${tally.shutdowns} shutdowns by SIGTERM.`);
console.log(`Stops were checked after ${tally.rounds} guard rounds, ${tally.undisturbedRounds} of them undisturbed.`);
console.log(
  `The longest time with no stop, while the venue would have taken one, was ${tally.longestUnprotectedMs} ms (seed ${tally.longestSeed}).`,
);
process.exitCode = failed > 0 ? 1 : 0;
