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

export const analystSection = section({
  kind: choice('claude', 'openai', 'rules').default('claude'),
  model: text().optional(),
  base_url: baseUrl.optional(),
  api_key_env: keyVariable.optional(),
  instructions: text()
    .max(MAX_INSTRUCTIONS_CHARS, { error: `at most ${MAX_INSTRUCTIONS_CHARS} characters long` })
    .optional(),
  effort: choice('low', 'medium', 'high', 'xhigh', 'max').default('low'),
  max_daily_cost_usd: number(0, 10_000).default(1),
  timeout: duration('1s', '5m').prefault('2m'),
  usd_per_million_tokens: section({
    input: number(0, 10_000).optional(),
    output: number(0, 10_000).optional(),
  }),
})
  .superRefine((analyst, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: 'custom', path: [key], message });
    if (analyst.kind === 'claude' && (analyst.base_url || analyst.api_key_env)) {
      refuse('kind', 'openai where base_url or api_key_env is set. A gateway for Claude goes in ANTHROPIC_BASE_URL');
    } else if (analyst.base_url && !analyst.model) {
      refuse('model', 'the name of a model that base_url serves');
    }
  })
  .transform((analyst) => ({
    ...analyst,
    model: analyst.model ?? DEFAULT_MODELS[analyst.kind === 'openai' ? 'openai' : 'claude'],
  }));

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
