// The checks of `doctor` that use the network: exchange, model, news and notifications.
import { checkExchange } from '../../adapters/exchange/index.ts';
import { checkNews } from '../../adapters/news/index.ts';
import { checkNotifiers } from '../../adapters/notify/index.ts';
import { aboutChallenger } from '../../config/challengers.ts';
import type { Settings } from '../../config/load.ts';
import type { CheckResult } from '../../lib/check.ts';
import { checkChallengerCost, checkModelCost } from './model-cost.ts';
import { failed, passed, warned } from './results.ts';
import { checkFunds, describeWorstStopOut } from './risk.ts';

const UNREACHABLE =
  'Check the network and exchange.base_url. If the venue does not serve this country, try the other exchange.id.';

/** Runs the checks concurrently, so that a dead network costs only one timeout. */
export async function checkServices(settings: Settings): Promise<CheckResult[]> {
  const groups = [venue, model, challengers, news, notifiers];
  return (await Promise.all(groups.map((group) => group(settings)))).flat();
}

async function venue(settings: Settings): Promise<CheckResult[]> {
  const checks = await checkExchange({ ...settings, clock: Date });
  const funds = checks.every(({ ok }) => ok) ? await checkFunds(settings) : [];
  const withAdvice = (check: CheckResult) =>
    check.name === 'exchange' && !check.ok ? failed(check.name, `${UNREACHABLE} Cause: ${check.detail}`) : check;
  return [...checks.map(withAdvice), ...funds, describeWorstStopOut(settings.config)];
}

async function model(settings: Settings): Promise<CheckResult[]> {
  if (settings.config.analyst.kind === 'rules') {
    return [passed('model', 'none: the rules analyst needs no key, and costs nothing')];
  }
  const { checkModel } = await import('../../adapters/models/index.ts');
  return [await checkModel(settings), checkModelCost(settings.config)];
}

async function challengers(settings: Settings): Promise<CheckResult[]> {
  const { config } = settings;
  if (config.challengers.length === 0) return [];
  const { checkModel } = await import('../../adapters/models/index.ts');
  const checks = config.challengers
    .filter(({ kind }) => kind !== 'rules')
    .map(async (analyst) => {
      const { ok, detail } = await checkModel({ ...settings, analyst });
      return { name: `challenger ${analyst.name}`, ok, detail: aboutChallenger(detail) };
    });
  return [...(await Promise.all(checks)), checkChallengerCost(config)];
}

/** A failing source is only a warning while another answers, since the loop needs just one. */
async function news(settings: Settings): Promise<CheckResult[]> {
  const checks = await checkNews(settings);
  if (!checks.some(({ ok }) => ok)) return checks;
  return checks.map((check) => (check.ok ? check : warned(check.name, check.detail)));
}

async function notifiers(settings: Settings): Promise<CheckResult[]> {
  const checks = await checkNotifiers(settings);
  const { TELEGRAM_BOT_TOKEN, WEBHOOK_URL } = settings.env;
  if (TELEGRAM_BOT_TOKEN || WEBHOOK_URL) return checks;
  return checks.map((check) => (check.name === 'notifications' ? warned(check.name, check.detail) : check));
}
