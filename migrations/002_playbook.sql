-- Append-only: a rollback is a new version. `params` is a JSON object, clamped again on every read.
CREATE TABLE playbook_versions (
  version    INTEGER PRIMARY KEY,
  created_at INTEGER NOT NULL,
  source     TEXT NOT NULL,
  params     TEXT NOT NULL,
  rule_ids   TEXT NOT NULL,
  reason     TEXT NOT NULL,
  restores   INTEGER REFERENCES playbook_versions
) STRICT;

-- Every proposal, adopted or not. `version` is the one it became, if any.
CREATE TABLE playbook_proposals (
  id           INTEGER PRIMARY KEY,
  created_at   INTEGER NOT NULL,
  analyst      TEXT NOT NULL,
  base_version INTEGER NOT NULL REFERENCES playbook_versions,
  outcome      TEXT NOT NULL,
  version      INTEGER REFERENCES playbook_versions,
  params       TEXT NOT NULL,
  rule_ids     TEXT NOT NULL,
  reason       TEXT NOT NULL,
  evidence     TEXT NOT NULL,
  cost_usd     REAL NOT NULL
) STRICT;
CREATE INDEX playbook_proposals_waiting ON playbook_proposals (id) WHERE outcome = 'awaiting_approval';

-- A rule's words and condition never change. It is in force while the newest version lists its id.
CREATE TABLE playbook_rules (
  id          TEXT PRIMARY KEY,
  kind        TEXT NOT NULL,
  text        TEXT NOT NULL,
  condition   TEXT NOT NULL,
  reviews     TEXT NOT NULL,
  created_at  INTEGER NOT NULL,
  renewed_at  INTEGER NOT NULL,
  supported   INTEGER NOT NULL,
  dropped_at  INTEGER,
  drop_reason TEXT,
  score       TEXT NOT NULL
) STRICT;
CREATE INDEX playbook_rules_by_drop ON playbook_rules (dropped_at);

-- How a version has done against the one it replaced, on the days after it was adopted.
CREATE TABLE playbook_scores (
  version INTEGER PRIMARY KEY REFERENCES playbook_versions,
  score   TEXT NOT NULL
) STRICT;
