-- This bot's share of each funding payment. `paid` is negative when the payment was received.
CREATE TABLE funding_payments (
  id       INTEGER PRIMARY KEY,
  trade_id INTEGER NOT NULL REFERENCES trades,
  time     INTEGER NOT NULL,
  paid     REAL NOT NULL,
  venue_id TEXT,
  -- 1 for a row that stands for all that a trade paid before payments were stored one by one.
  summed   INTEGER NOT NULL
) STRICT;

INSERT INTO funding_payments (trade_id, time, paid, summed)
SELECT id, ifnull(closed_at, max(opened_at, ifnull((SELECT max(time) FROM equity), 0))), funding, 1
FROM trades WHERE funding != 0 ORDER BY id;
