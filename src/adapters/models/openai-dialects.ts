// How the services that offer OpenAI's Chat Completions API differ from one another.
import type { AnalystConfig } from '../../config/analyst.ts';

export interface Dialect {
  /**
   * - `strict`: the service enforces the schema and shows it to the model.
   * - `schema`: it may enforce the schema, which the prompt has to state.
   * - `json`: it promises only some JSON object.
   */
  output: 'strict' | 'schema' | 'json';
  tokenLimitField: 'max_tokens' | 'max_completion_tokens';
  /** The fields of a request that set how long the model thinks. */
  thinking(analyst: AnalystConfig): object;
  /** The service bills a cached token of a listed model at a tenth of the input price, or less. */
  cacheDiscount?: true;
}

/** This suits llama.cpp and Ollama. It sends no effort, since Ollama refuses one for a model that does not think. */
const GENERIC: Dialect = { output: 'schema', tokenLimitField: 'max_tokens', thinking: () => ({}) };

const DEEPSEEK_EFFORTS = { low: 'low', medium: 'high', high: 'high', xhigh: 'max', max: 'max' };

const DIALECTS: Record<string, Partial<Dialect>> = {
  'api.openai.com': {
    output: 'strict',
    tokenLimitField: 'max_completion_tokens',
    // The models that do not reason refuse an effort.
    thinking: ({ model, effort }) => (/^gpt-[34]|-chat/.test(model) ? {} : { reasoning_effort: effort }),
    cacheDiscount: true,
  },
  'api.deepseek.com': {
    output: 'json',
    thinking: ({ effort }) => ({ reasoning_effort: DEEPSEEK_EFFORTS[effort] }),
    cacheDiscount: true,
  },
  // Some Qwen models think only in streamed calls, and a budget could not count on `max_tokens` to bound the thinking.
  'aliyuncs.com': { output: 'json', thinking: () => ({ enable_thinking: false }) },
  'openrouter.ai': { thinking: ({ effort }) => ({ reasoning: { effort } }) },
};

export function dialectOf({ hostname }: URL): Dialect {
  const known = Object.entries(DIALECTS).find(([domain]) => `.${hostname}`.endsWith(`.${domain}`));
  return { ...GENERIC, ...known?.[1] };
}
