import { choice, duration, number, section, text } from './values.ts';

export const analystSection = section({
  kind: choice('claude', 'rules').default('claude'),
  model: text().default('claude-sonnet-5-6'),
  effort: choice('low', 'medium', 'high', 'xhigh', 'max').default('low'),
  max_daily_cost_usd: number(0, 10_000).default(1),
  timeout: duration('1s', '5m').prefault('2m'),
  usd_per_million_tokens: section({
    input: number(0, 10_000).optional(),
    output: number(0, 10_000).optional(),
  }),
});
