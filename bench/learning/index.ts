// Measures the learning figures in docs/figures.md.
import { benchParameters } from './parameters.ts';
import { benchReal } from './real.ts';
import { benchRules } from './rules.ts';
import { benchTry } from './speed.ts';

/** No threshold was chosen on the worlds that start here. Tune on seeds below 1,000, and leave these for the figures. */
const FIRST_SEED = { parameters: 10_000, rules: 20_000 };

export async function benchLearning({ quick }: { quick: boolean }): Promise<void> {
  benchTry();
  await benchParameters(quick ? 10 : 200, FIRST_SEED.parameters);
  await benchRules(quick ? 10 : 200, FIRST_SEED.rules);
  await benchReal();
}
