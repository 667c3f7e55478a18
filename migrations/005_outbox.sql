-- Notifications, one row for each channel. The text has passed the redactor.
CREATE TABLE outbox (
  -- Never reused: a row can be folded away while it is being sent, and its id must not name the next one.
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  channel     TEXT NOT NULL,
  event       TEXT NOT NULL,
  happened_at INTEGER NOT NULL,
  text        TEXT NOT NULL,
  -- Messages with one topic keep their order, and those with one variant of it fold. Null for a trade's messages.
  topic       TEXT,
  variant     TEXT,
  times       INTEGER NOT NULL,
  due_at      INTEGER NOT NULL,
  refusals    INTEGER NOT NULL,
  -- When it was sent or given up; null while it waits.
  done_at     INTEGER
) STRICT;
CREATE INDEX outbox_by_channel ON outbox (channel, done_at);
