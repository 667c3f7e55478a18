import { checkExchange } from '../../../adapters/exchange/index.ts';
import { checkNews } from '../../../adapters/news/index.ts';
import { checkNotifiers } from '../../../adapters/notify/index.ts';
import type { Settings } from '../../../config/load.ts';
import { type Finding, failed, warned } from './finding.ts';
import { checkFunds, describeWorstStopOut } from './risk.ts';

const UNREACHABLE =
  'Check the network and exchange.base_url. If the venue does not serve this country, try the other exchange.id.';

/** All at once, so that a dead network costs one timeout. */
export async function checkServices(settings: Settings): Promise<Finding[]> {
  const groups = [venue, model, news, notifiers];
  return (await Promise.all(groups.map((group) => group(settings)))).flat();
}

async function venue(settings: Settings): Promise<Finding[]> {
  const checks = await checkExchange({ ...settings, clock: Date });
  const sound = checks.every(({ ok }) => ok);
  return [
    ...checks.map((check) =>
      check.name === 'exchange' && !check.ok ? failed(check.name, `${UNREACHABLE} Cause: ${check.detail}`) : check,
    ),
    ...(sound ? await checkFunds(settings) : []),
    describeWorstStopOut(settings.config),
  ];
}

async function model(settings: Settings): Promise<Finding[]> {
  if (settings.config.analyst.kind === 'rules') {
    return [{ name: 'model', ok: true, detail: 'none: the rules analyst needs no key, and costs nothing' }];
  }
  return (await import('../../../adapters/claude/index.ts')).checkClaude(settings);
}

/** The loop goes on while any one source answers. */
async function news(settings: Settings): Promise<Finding[]> {
  const checks = await checkNews(settings);
  if (!checks.some(({ ok }) => ok)) return checks;
  return checks.map((check) => (check.ok ? check : warned(check.name, check.detail)));
}

async function notifiers(settings: Settings): Promise<Finding[]> {
  const checks = await checkNotifiers(settings);
  const { TELEGRAM_BOT_TOKEN, WEBHOOK_URL } = settings.env;
  if (TELEGRAM_BOT_TOKEN || WEBHOOK_URL) return checks;
  return checks.map((check) => (check.name === 'notifications' ? warned(check.name, check.detail) : check));
}
