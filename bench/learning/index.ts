// The figures in docs/learning.md. To run only these: `npx tsx bench/learning/index.ts [--quick]`.
import { fileURLToPath } from 'node:url';
import { benchParameters } from './parameters.ts';
import { benchReal } from './real.ts';
import { benchRules } from './rules.ts';
import { benchTry } from './speed.ts';

/** Thresholds were chosen on seeds below 1,000. Tune on those too, and leave these for the figures. */
const FIRST_SEED = 10_000;

export async function benchLearning({ quick }: { quick: boolean }): Promise<void> {
  benchTry();
  await benchParameters(quick ? 10 : 200, FIRST_SEED);
  await benchRules(quick ? 10 : 100, FIRST_SEED);
  await benchReal();
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  await benchLearning({ quick: process.argv.includes('--quick') });
