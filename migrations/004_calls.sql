-- A row is written before its request is sent, at the most it could cost, so a crash in mid-call cannot hide spending.
-- `outcome` is 'pending' until then, and `estimated` stays 1 if the provider never said what it used.
CREATE TABLE model_calls (
  id                 INTEGER PRIMARY KEY,
  time               INTEGER NOT NULL,
  purpose            TEXT NOT NULL,
  model              TEXT NOT NULL,
  outcome            TEXT NOT NULL,
  detail             TEXT,
  input_tokens       INTEGER,
  output_tokens      INTEGER,
  cache_write_tokens INTEGER,
  cache_read_tokens  INTEGER,
  cost_usd           REAL NOT NULL,
  estimated          INTEGER NOT NULL,
  reused             INTEGER NOT NULL
) STRICT;
CREATE INDEX model_calls_by_time ON model_calls (time, cost_usd);

CREATE TABLE system_prompts (
  id   INTEGER PRIMARY KEY,
  text TEXT NOT NULL UNIQUE
) STRICT;

-- Apart from model_calls, so that adding up costs does not read a year of prompts.
CREATE TABLE model_call_texts (
  call_id   INTEGER PRIMARY KEY REFERENCES model_calls,
  system_id INTEGER NOT NULL REFERENCES system_prompts,
  user      TEXT NOT NULL,
  reply     TEXT
) STRICT;
