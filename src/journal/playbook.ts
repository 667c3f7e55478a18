import type { ForwardScore, GateEvidence, ProposalRecord, StoredVersion } from '../domain/playbook-records.ts';
import { ALL, Store } from './store.ts';

const VERSIONS = `SELECT version, created_at AS createdAt, source, params, rule_ids AS ruleIds, reason, restores
  FROM playbook_versions`;

const PROPOSALS = `SELECT id, created_at AS createdAt, analyst, base_version AS baseVersion, outcome, version, params,
  rule_ids AS ruleIds, reason, evidence, cost_usd AS costUsd FROM playbook_proposals`;

type VersionRow = Omit<StoredVersion, 'params' | 'ruleIds'> & Record<'params' | 'ruleIds', string>;
type ProposalRow = Omit<ProposalRecord, 'params' | 'ruleIds' | 'evidence'> &
  Record<'params' | 'ruleIds' | 'evidence', string>;

/** Versions, the proposals behind them, and how each has done since. */
export class PlaybookStore extends Store {
  /** Versions are numbered from 1 without gaps, so this is also the newest one's number. */
  versionCount(): number {
    return this.sql<number | null>('SELECT max(version) FROM playbook_versions').pluck().get() ?? 0;
  }

  addVersion(version: Omit<StoredVersion, 'version'>): number {
    const { lastInsertRowid } = this.sql(
      'INSERT INTO playbook_versions VALUES (NULL, @createdAt, @source, @params, @ruleIds, @reason, @restores)',
    ).run({ ...version, params: JSON.stringify(version.params), ruleIds: JSON.stringify(version.ruleIds) });
    return Number(lastInsertRowid);
  }

  version(number: number): StoredVersion | null {
    const row = this.sql<VersionRow>(`${VERSIONS} WHERE version = ?`).get(number);
    return row ? versionOf(row) : null;
  }

  /** The stored parameters that were in force just before `time`, or the first version's if it is earlier still. */
  paramsBefore(time: number): unknown {
    const select = 'SELECT params FROM playbook_versions WHERE created_at < ? OR version = 1 ORDER BY version DESC';
    return parsedOrNull(this.sql<string>(select).pluck().get(time) ?? '');
  }

  /** Those made from `since` on, oldest first. */
  versions(since = Number.MIN_SAFE_INTEGER): StoredVersion[] {
    return this.sql<VersionRow>(`${VERSIONS} WHERE created_at >= ? ORDER BY version`).all(since).map(versionOf);
  }

  addProposal(proposal: Omit<ProposalRecord, 'id'>): number {
    const { lastInsertRowid } = this.sql(
      `INSERT INTO playbook_proposals VALUES (NULL, @createdAt, @analyst, @baseVersion, @outcome, @version, @params,
         @ruleIds, @reason, @evidence, @costUsd)`,
    ).run({
      ...proposal,
      params: JSON.stringify(proposal.params),
      ruleIds: JSON.stringify(proposal.ruleIds),
      evidence: JSON.stringify(proposal.evidence),
    });
    return Number(lastInsertRowid);
  }

  /** The newest `limit`, oldest first. */
  proposals(limit = ALL): ProposalRecord[] {
    return this.sql<ProposalRow>(`${PROPOSALS} ORDER BY id DESC LIMIT ?`).all(limit).reverse().map(proposalOf);
  }

  /** At most one proposal waits for approval. */
  waiting(): ProposalRecord | null {
    const row = this.sql<ProposalRow>(`${PROPOSALS} WHERE outcome = 'awaiting_approval'`).get();
    return row ? proposalOf(row) : null;
  }

  lapseWaiting(): void {
    this.sql("UPDATE playbook_proposals SET outcome = 'lapsed' WHERE outcome = 'awaiting_approval'").run();
  }

  markApproved(id: number, version: number): void {
    this.sql("UPDATE playbook_proposals SET outcome = 'adopted', version = ? WHERE id = ?").run(version, id);
  }

  setScore(version: number, score: ForwardScore): void {
    this.sql('INSERT OR REPLACE INTO playbook_scores VALUES (?, ?)').run(version, JSON.stringify(score));
  }

  score(version: number): ForwardScore | null {
    const json = this.sql<string>('SELECT score FROM playbook_scores WHERE version = ?').pluck().get(version);
    return json === undefined ? null : parsedOrNull(json);
  }
}

/** A row that was edited by hand must not stop the bot from reading its playbook. */
export function parsedOrNull<T>(json: string): T | null {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

export function listIn(json: string): unknown[] {
  const list = parsedOrNull(json);
  return Array.isArray(list) ? list : [];
}

const versionOf = (row: VersionRow): StoredVersion => ({
  ...row,
  params: parsedOrNull(row.params),
  ruleIds: listIn(row.ruleIds).map(String),
});

const proposalOf = (row: ProposalRow): ProposalRecord => ({
  ...row,
  params: parsedOrNull(row.params),
  ruleIds: listIn(row.ruleIds).map(String),
  evidence: { tries: [], ...parsedOrNull<GateEvidence>(row.evidence) },
});
