-- One row for each title that an article has had. Rows that tell one story are merged when they are read.
CREATE TABLE headlines (
  id           INTEGER PRIMARY KEY,
  seen_at      INTEGER NOT NULL,
  -- As the source gave it, so it may be missing or in the future.
  published_at INTEGER,
  title        TEXT NOT NULL,
  source       TEXT NOT NULL,
  url          TEXT NOT NULL,
  -- A hash of the canonical URL and the title.
  identity     BLOB NOT NULL UNIQUE
) STRICT;

CREATE INDEX headlines_by_sight ON headlines (seen_at);
