// Checks configuration values against each other, once each has passed the schema.
import { MAINTENANCE_MARGIN_PCT } from '../domain/fills.ts';
import { percent } from '../lib/format.ts';
import type { Config } from './schema.ts';

/** The widest stop may use this share of the distance to liquidation; the rest is room for a gap. */
const STOP_SHARE_OF_LIQUIDATION = 0.75;

/** What a stop-out costs at the size cap and the widest allowed stop, with fees and slippage, in percent of equity. */
export function worstStopOutPct({ limits, paper, playbook }: Pick<Config, 'limits' | 'paper' | 'playbook'>): number {
  const lossPctOfPrice = playbook.params.hard_stop_pct.max + 2 * (paper.fee_pct + paper.slippage_pct);
  return (limits.max_single_pos_pct * limits.leverage * lossPctOfPrice) / 100;
}

/** Returns a sentence for each combination of values that is refused although each value is valid alone. */
export function crossFieldErrors(config: Config): string[] {
  const { limits, mode, playbook } = config;
  const faults: string[] = [];

  for (const [name, { start, min, max }] of Object.entries(playbook.params)) {
    if (min <= start && start <= max) continue;
    faults.push(`playbook.params.${name} has start ${start}, min ${min} and max ${max}, but needs min ≤ start ≤ max.`);
  }

  if (mode !== 'paper' && limits.capital === undefined) {
    faults.push(`limits.capital is missing, but mode ${mode} needs it: how many USDT this bot may trade with.`);
  }

  const widestStopPct = playbook.params.hard_stop_pct.max;
  const liquidationPct = 100 / limits.leverage - MAINTENANCE_MARGIN_PCT;
  if (widestStopPct > liquidationPct * STOP_SHARE_OF_LIQUIDATION) {
    faults.push(
      `playbook.params.hard_stop_pct.max is ${widestStopPct}, but limits.leverage ${limits.leverage} is liquidated ` +
        `${percent(liquidationPct)} from the entry. Lower the leverage, or keep the stop within ` +
        `${percent(liquidationPct * STOP_SHARE_OF_LIQUIDATION, 2)}.`,
    );
  }

  if (worstStopOutPct(config) > limits.max_daily_loss_pct) {
    faults.push(
      `One stop-out could lose ${percent(worstStopOutPct(config), 2)} of equity, more than limits.max_daily_loss_pct ` +
        `${limits.max_daily_loss_pct}. Lower limits.max_single_pos_pct (${limits.max_single_pos_pct}), limits.leverage ` +
        `(${limits.leverage}) or playbook.params.hard_stop_pct.max (${widestStopPct}).`,
    );
  }
  return faults;
}
