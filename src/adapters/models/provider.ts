// What a model provider has to supply. Budgets, deadlines, retries, caching and call records are shared by all of them.
import type { AnalystConfig } from '../../config/analyst.ts';
import type { Question } from '../../domain/model.ts';
import type { Tokens } from '../../journal/calls.ts';
import type { CacheTtl } from './cost.ts';

/** Everything that shapes a reply. The reply cache hashes it as JSON, so a provider must keep its keys in one order. */
export interface ModelRequest {
  model: string;
  effort: AnalystConfig['effort'] | undefined;
  system: string;
  user: string;
  /** The JSON schema of the answer. */
  schema: Record<string, unknown>;
}

/** The options of one call. They change its bill and timing, and are not part of the reply cache's key. */
export interface SendOptions {
  maxTokens: number;
  /** How long the provider should cache the system prompt, if at all. */
  cacheTtl: CacheTtl | null;
  signal: AbortSignal;
  timeoutMs: number;
  fetch: typeof globalThis.fetch;
}

/** A model's reply, in terms that no longer depend on the provider. */
export interface ModelReply {
  texts: string[];
  /** Null if the provider reported no believable counts. */
  tokens: Tokens | null;
  /** The provider's own word for why the reply ended. */
  stopReason: string | null;
  /** Why the model did not finish its turn, or null if it did. */
  stoppedEarly: string | null;
  hitTokenLimit: boolean;
}

/** An error status from the provider. */
export interface ProviderError {
  status: number;
  message: string | undefined;
  headers: Headers | undefined;
  /** What the owner has to fix, if no request can succeed until then. */
  advice: string | undefined;
}

/** One vendor's API. It only translates. */
export interface Provider {
  readonly name: string;
  readonly host: string;
  /** Set if the provider caches prompts whatever it is asked, to the lifetime whose price it charges. */
  readonly fixedCacheTtl?: CacheTtl;
  buildRequest(question: Question<unknown>): ModelRequest;
  /** Sends the request through `options.fetch`, and throws on an error status. The model must run at most once. */
  send(request: ModelRequest, options: SendOptions): Promise<Response>;
  /** Returns null if the body is not a reply from this API. */
  parseReply(body: string): ModelReply | null;
  /** Reads what `send` threw. Returns null if it carries no HTTP status. */
  parseError(error: unknown): ProviderError | null;
}
