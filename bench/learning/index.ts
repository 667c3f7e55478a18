// Measures the learning figures in docs/figures.md.

import { benchParameters } from './parameters.ts';
import { benchPromotion } from './promotion.ts';
import { benchReal } from './real.ts';
import { benchRules } from './rules.ts';
import { benchSize } from './size.ts';
import { benchTry } from './speed.ts';

/** No threshold was chosen on the worlds that start here. Tune on seeds below 1,000, and leave these for the figures. */
const FIRST_SEED = { parameters: 10_000, rules: 20_000, size: 30_000, promotion: 40_000 };

export async function benchLearning({ quick }: { quick: boolean }): Promise<void> {
  const worlds = quick ? 4 : 100;
  benchTry();
  await benchSize(worlds, FIRST_SEED.size);
  await benchPromotion(worlds, FIRST_SEED.promotion);
  await benchParameters(worlds / 4, FIRST_SEED.parameters);
  await benchRules(worlds / 2, FIRST_SEED.rules);
  await benchReal();
}
