-- Signals that this bot did not decide on: those of challengers, and those imported from another journal.
-- `signal` is JSON, or null if the analyst was paid and gave no usable answer.
CREATE TABLE shadow_signals (
  analyst      TEXT NOT NULL,
  timeframe_ms INTEGER NOT NULL,
  time         INTEGER NOT NULL,
  signal       TEXT,
  cost_usd     REAL NOT NULL,
  PRIMARY KEY (analyst, timeframe_ms, time)
) STRICT, WITHOUT ROWID;

-- The running estimate of each analyst's edge, as JSON.
CREATE TABLE scorecards (
  analyst      TEXT NOT NULL,
  timeframe_ms INTEGER NOT NULL,
  scorecard    TEXT NOT NULL,
  PRIMARY KEY (analyst, timeframe_ms)
) STRICT;

-- That estimate at the end of each day, as an annual Sharpe ratio with its 95% interval.
CREATE TABLE edge_days (
  analyst          TEXT NOT NULL,
  timeframe_ms     INTEGER NOT NULL,
  time             INTEGER NOT NULL,
  sharpe           REAL NOT NULL,
  low              REAL NOT NULL,
  high             REAL NOT NULL,
  remembered       INTEGER NOT NULL,
  size_ceiling_pct REAL,
  PRIMARY KEY (analyst, timeframe_ms, time)
) STRICT, WITHOUT ROWID;
