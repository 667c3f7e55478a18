import type { Blocker, Decision } from '../domain/decision.ts';
import type { Signal } from '../domain/signal.ts';
import { ALL, Store } from './store.ts';

/** A decision without its inputs. `price` is the close it was made on. */
export interface DecisionSummary extends Omit<Decision, 'input'> {
  id: number;
  price: number | null;
}

export type StoredDecision = DecisionSummary & Decision;

interface DecisionRow extends Signal {
  id: number;
  time: number;
  analyst: string;
  answered: number;
  price: number | null;
  executed: number;
  blocked_by: Blocker | null;
  blocked_detail: string | null;
  playbook_version: number;
  cost_usd: number;
  call_id: number | null;
}

/** Stores each candle's decision, with what the analyst was shown. */
export class DecisionStore extends Store {
  add(decision: Decision, timeframeMs: number): void {
    const { time, signal, input, block } = decision;
    this.sql('INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)').run(
      time,
      timeframeMs,
      decision.analyst,
      Number(decision.answered),
      signal.action,
      signal.direction,
      signal.confidence,
      signal.technical_view,
      signal.news_view,
      signal.reason,
      input?.snapshot.price ?? null,
      Number(decision.executed),
      block?.rule ?? null,
      block?.detail ?? null,
      decision.playbookVersion,
      decision.costUsd,
      decision.callId,
    );
    if (!input) return;
    const json = JSON.stringify({
      ...input,
      playbook: { version: input.playbook.version, params: input.playbook.params },
    });
    this.sql('INSERT INTO decision_inputs VALUES (?, ?)').run(time, json);
  }

  /** Records what came of a decision that was stored before its order was sent. */
  settle(time: number, { executed, block }: Pick<Decision, 'executed' | 'block'>): void {
    this.sql('UPDATE decisions SET executed = ?, blocked_by = ?, blocked_detail = ? WHERE time = ?').run(
      Number(executed),
      block?.rule ?? null,
      block?.detail ?? null,
      time,
    );
  }

  lastTime(): number | null {
    return this.sql<number | null>('SELECT max(time) FROM decisions').pluck().get() ?? null;
  }

  count(): number {
    return this.sql<number | null>('SELECT max(id) FROM decisions').pluck().get() ?? 0;
  }

  /** The newest `limit`, oldest first. */
  list(limit = ALL): DecisionSummary[] {
    return this.sql<DecisionRow>('SELECT * FROM decisions ORDER BY time DESC LIMIT ?')
      .all(limit)
      .reverse()
      .map(summaryOf);
  }

  at(time: number): StoredDecision | null {
    return this.#withInput(this.sql<DecisionRow>('SELECT * FROM decisions WHERE time = ?').get(time));
  }

  /** The last decision with market data that was made after `from` and no later than `to`. */
  lastWithInput(from: number, to: number): StoredDecision | null {
    const select =
      'SELECT * FROM decisions WHERE time > ? AND time <= ? AND price IS NOT NULL ORDER BY time DESC LIMIT 1';
    return this.#withInput(this.sql<DecisionRow>(select).get(from, to));
  }

  reasonAt(time: number | null): string {
    return this.sql<string>('SELECT reason FROM decisions WHERE time = ?').pluck().get(time) ?? '';
  }

  byId(id: number): StoredDecision | null {
    return this.#withInput(this.sql<DecisionRow>('SELECT * FROM decisions WHERE id = ?').get(id));
  }

  #withInput(row: DecisionRow | undefined): StoredDecision | null {
    if (!row) return null;
    const json = this.sql<string>('SELECT input FROM decision_inputs WHERE time = ?').pluck().get(row.time);
    return { ...summaryOf(row), input: json === undefined ? null : JSON.parse(json) };
  }
}

function summaryOf(row: DecisionRow): DecisionSummary {
  const { action, direction, confidence, technical_view, news_view, reason } = row;
  return {
    id: row.id,
    time: row.time,
    analyst: row.analyst,
    answered: row.answered === 1,
    signal: { action, direction, confidence, technical_view, news_view, reason },
    price: row.price,
    executed: row.executed === 1,
    block: row.blocked_by && { rule: row.blocked_by, detail: row.blocked_detail ?? undefined },
    playbookVersion: row.playbook_version,
    costUsd: row.cost_usd,
    callId: row.call_id,
  };
}
