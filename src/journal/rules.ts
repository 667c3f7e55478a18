import { type Condition, parseCondition, whenText } from '../domain/condition.ts';
import { emptyScore, type RuleScore, type WrittenRule } from '../domain/rule.ts';
import { listIn, parsedOrNull } from './playbook.ts';
import { Store } from './store.ts';

const SELECT = `SELECT id, kind, text, condition, reviews, created_at AS createdAt, renewed_at AS renewedAt, supported,
  dropped_at AS droppedAt, drop_reason AS dropReason, score FROM playbook_rules`;

type RuleRow = Omit<WrittenRule, 'condition' | 'reviews' | 'score' | 'supported'> &
  Record<'condition' | 'reviews' | 'score', string> & { supported: number };

/** A condition is kept as text and read like a proposer's, so one that was damaged only leaves its rule unchecked. */
const conditionText = (condition: Condition | null): string =>
  condition ? `${condition.side} when ${whenText(condition)}` : '';

function conditionOf(text: string): Condition | null {
  const [side, when = ''] = text.split(' when ');
  const parsed = parseCondition(side === 'long' || side === 'short' ? side : null, when);
  return typeof parsed === 'string' ? null : parsed;
}

const ruleOf = (row: RuleRow): WrittenRule => ({
  ...row,
  condition: conditionOf(row.condition),
  reviews: listIn(row.reviews).map(Number),
  supported: row.supported === 1,
  score: { ...emptyScore(), ...parsedOrNull<RuleScore>(row.score) },
});

/** Every rule ever written. The newest playbook version lists those in force. */
export class RuleStore extends Store {
  /** Stores a new rule and gives it an id, or updates a known rule's status. */
  save(rule: WrittenRule): WrittenRule {
    const saved = { ...rule, id: rule.id || this.#nextId() };
    this.sql(
      `INSERT INTO playbook_rules VALUES (@id, @kind, @text, @condition, @reviews, @createdAt, @renewedAt, @supported,
         @droppedAt, @dropReason, @score)
       ON CONFLICT DO UPDATE SET renewed_at = @renewedAt, supported = @supported, dropped_at = @droppedAt,
         drop_reason = @dropReason`,
    ).run({
      ...saved,
      condition: conditionText(rule.condition),
      reviews: JSON.stringify(rule.reviews),
      supported: Number(rule.supported),
      score: JSON.stringify(rule.score),
    });
    return saved;
  }

  saveScore({ id, score }: WrittenRule): void {
    this.sql('UPDATE playbook_rules SET score = ? WHERE id = ?').run(JSON.stringify(score), id);
  }

  withIds(ids: readonly string[]): WrittenRule[] {
    return ids.flatMap((id) => this.sql<RuleRow>(`${SELECT} WHERE id = ?`).all(id)).map(ruleOf);
  }

  droppedSince(time: number): WrittenRule[] {
    return this.sql<RuleRow>(`${SELECT} WHERE dropped_at >= ? ORDER BY dropped_at`).all(time).map(ruleOf);
  }

  all(): WrittenRule[] {
    return this.sql<RuleRow>(`${SELECT} ORDER BY rowid`).all().map(ruleOf);
  }

  #nextId(): string {
    return `r${(this.sql<number | null>('SELECT max(rowid) FROM playbook_rules').pluck().get() ?? 0) + 1}`;
  }
}
