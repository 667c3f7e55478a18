// Weighs the model's expected cost against the daily cap and the account, for `doctor` and `init`.
import { candlesPerMonth, challengerCostUsd, monthlyCostUsd } from '../../adapters/models/cost.ts';
import type { ChallengerConfig } from '../../config/challengers.ts';
import { type Config, TIMEFRAMES } from '../../config/schema.ts';
import { setupOf } from '../../config/setup.ts';
import { isFree, priceOf, siblingModels } from '../../domain/model-catalog.ts';
import type { CheckResult } from '../../lib/check.ts';
import { count, money, percent } from '../../lib/format.ts';
import { failed, passed, warned } from './results.ts';

/** Above this share of equity a year, the model's bill is likely to outweigh what its signals earn. */
const MAX_YEARLY_COST_PCT = 5;

const dailyCostUsd = (config: Config): number => (config.analyst.kind === 'rules' ? 0 : monthlyCostUsd(config) / 30);

/** The expected cost of a year, in percent of the starting equity. */
const yearlyCostPct = (config: Config, dayUsd = dailyCostUsd(config)): number =>
  (100 * 365 * dayUsd) / setupOf(config).capital;

const monthlyUsdOf = (config: Config, challenger: ChallengerConfig): number =>
  challengerCostUsd(config, challenger, candlesPerMonth(config));

/** The expected cost of the analyst and its challengers together. */
export function totalModelCost(config: Config) {
  const challengersUsd = config.challengers.reduce((sum, challenger) => sum + monthlyUsdOf(config, challenger), 0);
  const monthlyUsd = 30 * dailyCostUsd(config) + challengersUsd;
  return { challengersUsd, monthlyUsd, yearlyPct: yearlyCostPct(config, monthlyUsd / 30) };
}

export function checkChallengerCost(config: Config): CheckResult {
  const { challengers, analyst } = config;
  const { challengersUsd, monthlyUsd, yearlyPct } = totalModelCost(config);
  const paid = challengers.filter((challenger) => monthlyUsdOf(config, challenger) > 0);
  const each = paid.map((challenger) => `${challenger.name} ${money(monthlyUsdOf(config, challenger))}`);
  const capUsd = [...(dailyCostUsd(config) > 0 ? [analyst] : []), ...paid].reduce(
    (sum, one) => sum + one.max_daily_cost_usd,
    0,
  );
  const overCap = paid.filter((challenger) => monthlyUsdOf(config, challenger) / 30 > challenger.max_daily_cost_usd);
  const guessed = paid.filter((challenger) => priceOf(challenger).guessed);
  const tooDear = challengersUsd > 0 && yearlyPct > MAX_YEARLY_COST_PCT;
  const sentences = [
    `about ${money(challengersUsd)} USD a month for ${count(challengers.length, 'challenger')}${each.length > 0 ? ` (${each.join(', ')})` : ''}.`,
    `With the analyst, the total is ${money(monthlyUsd)} a month, or ${percent(yearlyPct)} of equity a year, capped at ${money(capUsd)} a day.`,
    ...overCap.map(({ name }) => `${name} would be silent for part of each day: raise its max_daily_cost_usd.`),
    ...guessed.map(
      ({ name }) => `The price of ${name} is not known, so a high one is assumed: set its usd_per_million_tokens.`,
    ),
    tooDear && `To stay within ${MAX_YEARLY_COST_PCT}%, use fewer challengers or cheaper models.`,
  ];
  const verdict = overCap.length > 0 ? failed : tooDear || guessed.length > 0 ? warned : passed;
  return verdict('challenger cost', sentences.filter(Boolean).join(' '));
}

export function checkModelCost(config: Config): CheckResult {
  const name = 'model cost';
  const { analyst } = config;
  if (isFree(analyst)) return passed(name, 'none. If the server bills you, set analyst.usd_per_million_tokens.');

  const dayUsd = dailyCostUsd(config);
  const overCap = dayUsd > analyst.max_daily_cost_usd;
  const tooDear = yearlyCostPct(config) > MAX_YEARLY_COST_PCT;
  const { guessed } = priceOf(analyst);
  const sentences = [
    `about ${money(dayUsd)} USD a day (${money(30 * dayUsd)} a month), capped at ${analyst.max_daily_cost_usd}.`,
    `That is ${percent(yearlyCostPct(config))} of ${money(setupOf(config).capital)} USDT of equity a year.`,
    overCap && 'It would hold for part of each day: raise analyst.max_daily_cost_usd or the timeframe.',
    tooDear && cheaperChoices(config),
    guessed &&
      `The price of ${analyst.model} is not known, so a high one is assumed: set analyst.usd_per_million_tokens.`,
  ];
  const verdict = overCap ? failed : tooDear || guessed ? warned : passed;
  return verdict(name, sentences.filter(Boolean).join(' '));
}

/** Names the best model of the same maker, and the shortest timeframe, that would each bring the cost within bounds. */
function cheaperChoices(config: Config): string {
  const fits = (other: Config) => yearlyCostPct(other) <= MAX_YEARLY_COST_PCT;
  const byModel = siblingModels(config.analyst.model)
    .map((model) => ({ ...config, analyst: { ...config.analyst, model, usd_per_million_tokens: {} } }))
    .find(fits);
  const byTimeframe = TIMEFRAMES.map((timeframe) => ({ ...config, timeframe })).find(fits);
  const choices = [
    byModel && `analyst.model: ${byModel.analyst.model} (${percent(yearlyCostPct(byModel))})`,
    byTimeframe && `timeframe: ${byTimeframe.timeframe} (${percent(yearlyCostPct(byTimeframe))}) with wider stops`,
  ].filter(Boolean);
  const advice = choices.join(', or ') || 'a cheaper model on a longer timeframe, or a local server, which is free';
  return `To stay within ${MAX_YEARLY_COST_PCT}%, use ${advice}.`;
}
