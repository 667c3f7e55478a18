import { createLogger } from '../../adapters/log/logger.ts';
import { useProxy } from '../../adapters/proxy.ts';
import { checkLocally } from '../../app/doctor/local.ts';
import { totalModelCost } from '../../app/doctor/model-cost.ts';
import { checkServices } from '../../app/doctor/services.ts';
import { worstStopOutPct } from '../../config/coherence.ts';
import { loadSettings } from '../../config/load.ts';
import { count } from '../../lib/format.ts';
import { redactor } from '../../lib/secrets.ts';
import { oneLine } from '../../lib/text.ts';
import { commandLine } from '../support/invocation.ts';
import { type CommonOptions, facts, show } from '../support/output.ts';

/** Checks the configuration and every outside service, and exits with 1 if a check fails. */
export default async function doctor(options: CommonOptions): Promise<number> {
  const settings = await loadSettings(options.config);
  const { config, env } = settings;
  // These calls throw on a bad LOG_LEVEL or proxy setting, as they would in `run`.
  createLogger(settings);
  useProxy(config, env);

  const redact = redactor(env, config);
  const findings = [...(await checkLocally(settings, options.config)), ...(await checkServices(settings))];
  const checks = findings.map(({ name, ok, warning = false, detail }) => ({
    name: redact(oneLine(name)).toLowerCase(),
    ok,
    warning,
    detail: redact(oneLine(detail)),
  }));
  const failures = checks.filter(({ ok }) => !ok).length;

  const cost = totalModelCost(config);
  const value = {
    ok: failures === 0,
    checks,
    worst_stop_out_pct: worstStopOutPct(config),
    monthly_model_cost_usd: cost.monthlyUsd,
    monthly_challenger_cost_usd: cost.challengersUsd,
    yearly_model_cost_pct: cost.yearlyPct,
  };
  show(options, value, () => [
    ...facts(checks.map((check) => [`${markOf(check)}  ${check.name}`, check.detail])),
    '',
    failures === 0
      ? `Ready. Next: ${commandLine('run', options, env)}`
      : `${count(failures, 'check')} failed. Fix that, then run: ${commandLine('doctor', options, env)}`,
  ]);
  return failures === 0 ? 0 : 1;
}

function markOf({ ok, warning }: { ok: boolean; warning: boolean }): string {
  if (!ok) return 'FAIL';
  return warning ? 'warn' : 'ok  ';
}
