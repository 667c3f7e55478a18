// The `analyst` section: which model gives the signals, where it is served, and what it may cost.
import type * as z from 'zod';
import { choice, duration, number, section, text, url } from './values.ts';

export const MAX_INSTRUCTIONS_CHARS = 2000;

const DEFAULT_MODELS = { claude: 'claude-sonnet-5-6', openai: 'gpt-6-luna' };

/** The variables in which looptrader keeps the secrets of other services. */
const OTHER_SECRETS = /^(?:ANTHROPIC|EXCHANGE|TELEGRAM|WEBHOOK|HEARTBEAT|LOOPTRADER|BRAVE|TAVILY)_/;

const baseUrl = url().refine((address) => !/[?#]|^[^/]*\/\/[^/]*@/.test(address), {
  error: 'a URL with no password or query in it',
});

const keyVariable = text()
  .regex(/^[A-Z_][A-Z\d_]*$/, { error: 'the name of a variable, such as DEEPSEEK_API_KEY, and not the key itself' })
  .refine((name) => !OTHER_SECRETS.test(name), { error: "a variable of its own, and not another service's secret" });

/** The keys of the section without their defaults, since a challenger takes its defaults from `analyst`. */
export const analystKeys = {
  kind: choice('claude', 'openai', 'rules').optional(),
  model: text().optional(),
  base_url: baseUrl.optional(),
  api_key_env: keyVariable.optional(),
  instructions: text()
    .max(MAX_INSTRUCTIONS_CHARS, { error: `at most ${MAX_INSTRUCTIONS_CHARS} characters long` })
    .optional(),
  effort: choice('low', 'medium', 'high', 'xhigh', 'max').optional(),
  max_daily_cost_usd: number(0, 10_000).optional(),
  timeout: duration('1s', '5m').optional(),
  usd_per_million_tokens: section({
    input: number(0, 10_000).optional(),
    output: number(0, 10_000).optional(),
  }),
};

export const analystSection = section({
  ...analystKeys,
  kind: analystKeys.kind.default('claude'),
  effort: analystKeys.effort.default('low'),
  max_daily_cost_usd: analystKeys.max_daily_cost_usd.default(1),
  timeout: analystKeys.timeout.unwrap().prefault('2m'),
})
  .superRefine((analyst, context) => {
    const fault = addressFault(analyst);
    if (fault) context.addIssue({ code: 'custom', path: [fault.key], message: fault.mustBe });
  })
  .transform((analyst) => ({
    ...analyst,
    model: analyst.model ?? DEFAULT_MODELS[analyst.kind === 'openai' ? 'openai' : 'claude'],
  }));

/** Returns the key that does not fit a given address or key variable, and what it must be instead. */
export function addressFault(given: { kind: string; model?: string; base_url?: string; api_key_env?: string }) {
  if (given.kind === 'claude' && (given.base_url || given.api_key_env)) {
    const mustBe = 'openai where base_url or api_key_env is set. A gateway for Claude goes in ANTHROPIC_BASE_URL';
    return { key: 'kind', mustBe };
  }
  if (given.base_url) return given.model ? null : { key: 'model', mustBe: 'the name of a model that base_url serves' };
  if (!given.api_key_env || given.api_key_env.includes('OPENAI')) return null;
  const mustBe = `the address of the service that ${given.api_key_env} is for, or that key would go to OpenAI`;
  return { key: 'base_url', mustBe };
}

export type AnalystConfig = z.output<typeof analystSection>;
export type AnalystKind = AnalystConfig['kind'];

/**
 * Returns the section as another kind of analyst would use it, for `--analyst`. A model, address, key and price that
 * were written for one provider give way to the other's defaults.
 */
export function withKind(analyst: AnalystConfig, kind: AnalystKind): AnalystConfig {
  if (kind === 'rules' || servedBy(analyst, kind)) return { ...analyst, kind };
  const model = DEFAULT_MODELS[kind];
  return { ...analyst, kind, model, base_url: undefined, api_key_env: undefined, usd_per_million_tokens: {} };
}

/** A section of the kind `rules` may still describe a model, for replays. */
function servedBy({ kind, model, base_url }: AnalystConfig, provider: keyof typeof DEFAULT_MODELS): boolean {
  if (kind !== 'rules') return kind === provider;
  return provider === 'claude' ? !base_url : Boolean(base_url) || !model.startsWith('claude');
}

/**
 * Returns the key under which an analyst's decisions, rule scores and evidence are kept: `rules`, or the model's id. A
 * digest follows if there are instructions, whose spacing does not change it, or other `differences` in how it is asked.
 */
export function analystName({ kind, model, instructions = '' }: AnalystConfig, differences: string[] = []): string {
  if (kind === 'rules') return 'rules';
  const text = [instructions.replace(/\s+/g, ' '), ...differences].join('\n');
  return text ? `${model}+${process.getBuiltinModule('node:crypto').hash('sha256', text).slice(0, 8)}` : model;
}
