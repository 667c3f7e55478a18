import type { Question } from '../domain/model.ts';
import { Store } from './store.ts';

export interface Tokens {
  /** Those of the prompt that were neither written to nor read from the provider's cache. */
  input: number;
  /** Thinking included. */
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

export interface CallStart extends Omit<Question<unknown>, 'schema'> {
  time: number;
  model: string;
  /** The most it could cost, until it ends. */
  costUsd: number;
}

export interface CallEnd {
  /** `pending`: under way, or the process died during it. */
  outcome: 'pending' | 'ok' | 'budget' | 'unavailable' | 'invalid';
  detail: string | null;
  /** The response's body as it came, less any secret. */
  reply: string | null;
  tokens: Tokens | null;
  costUsd: number;
  /** The provider may have billed it but gave no figures, so the cost is the most it could have been. */
  estimated: boolean;
  /** Served from a replay's stored replies. It counts at its price all the same, so a rerun has the same result. */
  reused: boolean;
}

/** Whose budget a call counts against: a challenger's, by its name, or null for that of `analyst`. */
export type Payer = string | null;

export type StoredCall = { id: number } & CallStart & CallEnd;

type Row = Omit<StoredCall, 'tokens' | 'estimated' | 'reused'> & {
  tokens: string | null;
  estimated: number;
  reused: number;
};

/** Every question put to a model. `begin` and `end` each write several rows, so call them inside a transaction. */
export class CallStore extends Store {
  begin({ time, purpose, model, costUsd, system, user }: CallStart, payer: Payer = null): number {
    const { lastInsertRowid: id } = this.sql(
      `INSERT INTO model_calls (time, purpose, model, outcome, cost_usd, estimated, reused, challenger)
       VALUES (?, ?, ?, 'pending', ?, 1, 0, ?)`,
    ).run(time, purpose, model, costUsd, payer);
    this.sql('INSERT OR IGNORE INTO system_prompts (text) VALUES (?)').run(system);
    this.sql('INSERT INTO model_call_texts SELECT ?, id, ?, NULL FROM system_prompts WHERE text = ?').run(
      id,
      user,
      system,
    );
    return Number(id);
  }

  end(id: number, call: CallEnd): void {
    const tokens = call.tokens ?? { input: null, output: null, cacheWrite: null, cacheRead: null };
    this.sql(
      `UPDATE model_calls SET outcome = @outcome, detail = @detail, input_tokens = @input, output_tokens = @output,
         cache_write_tokens = @cacheWrite, cache_read_tokens = @cacheRead, cost_usd = @costUsd,
         estimated = @estimated, reused = @reused WHERE id = @id`,
    ).run({ ...call, ...tokens, id, estimated: Number(call.estimated), reused: Number(call.reused) });
    this.sql('UPDATE model_call_texts SET reply = ? WHERE call_id = ?').run(call.reply, id);
  }

  get(id: number): StoredCall | null {
    const row = this.sql<Row>(
      `SELECT model_calls.id, time, purpose, model, outcome, detail, cost_usd AS costUsd, estimated, reused,
         system_prompts.text AS system, user, reply,
         iif(input_tokens IS NULL, NULL, json_object('input', input_tokens, 'output', output_tokens,
           'cacheWrite', cache_write_tokens, 'cacheRead', cache_read_tokens)) AS tokens
       FROM model_calls JOIN model_call_texts ON call_id = model_calls.id
         JOIN system_prompts ON system_prompts.id = system_id WHERE model_calls.id = ?`,
    ).get(id);
    if (!row) return null;
    const tokens = row.tokens === null ? null : JSON.parse(row.tokens);
    return { ...row, tokens, estimated: row.estimated === 1, reused: row.reused === 1 };
  }

  /** Of the calls begun from `from` up to, but not at, `to`. */
  totalCostUsd(from = Number.MIN_SAFE_INTEGER, to = Number.MAX_SAFE_INTEGER): number {
    const select = 'SELECT total(cost_usd) FROM model_calls WHERE time >= ? AND time < ?';
    return this.sql<number>(select).pluck().get(from, to) ?? 0;
  }

  /** What the provider charges for this journal's calls: the stored replies that it reused were paid for earlier. */
  paidUsd(): number {
    return this.sql<number>('SELECT total(cost_usd) FROM model_calls WHERE NOT reused').pluck().get() ?? 0;
  }

  spentUsd(payer: Payer, from: number, to: number): number {
    const select = 'SELECT total(cost_usd) FROM model_calls WHERE time >= ? AND time < ? AND challenger IS ?';
    return this.sql<number>(select).pluck().get(from, to, payer) ?? 0;
  }

  paidUsdBy(payer: Payer): number {
    const select = 'SELECT total(cost_usd) FROM model_calls WHERE NOT reused AND challenger IS ?';
    return this.sql<number>(select).pluck().get(payer) ?? 0;
  }

  /** What was reported for the newest such call begun at `from` or later. */
  lastTokens(purpose: CallStart['purpose'], model: string, from: number, payer: Payer = null): Tokens | undefined {
    return this.sql<Tokens>(
      `SELECT input_tokens AS input, output_tokens AS output, cache_write_tokens AS cacheWrite,
         cache_read_tokens AS cacheRead FROM model_calls
       WHERE time >= ? AND purpose = ? AND model = ? AND challenger IS ? AND input_tokens IS NOT NULL
       ORDER BY time DESC, id DESC LIMIT 1`,
    ).get(from, purpose, model, payer);
  }

  counts(): { calls: number; failed: number } {
    return this.sql(
      "SELECT count(*) AS calls, count(*) FILTER (WHERE outcome NOT IN ('ok', 'pending')) AS failed FROM model_calls",
    ).get() as ReturnType<CallStore['counts']>;
  }
}
