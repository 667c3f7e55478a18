-- Times are Unix milliseconds, quantities are coins, money is in the quote currency.

-- Single JSON values: the setup, the open position, breakers, a person's commands, the paper account.
CREATE TABLE state (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE candles (
  step_ms INTEGER NOT NULL,
  time    INTEGER NOT NULL,
  open    REAL NOT NULL,
  high    REAL NOT NULL,
  low     REAL NOT NULL,
  close   REAL NOT NULL,
  volume  REAL NOT NULL,
  PRIMARY KEY (step_ms, time)
) STRICT, WITHOUT ROWID;

CREATE TABLE funding_rates (
  time INTEGER PRIMARY KEY,
  rate REAL NOT NULL
) STRICT;

CREATE TABLE decisions (
  id               INTEGER PRIMARY KEY,
  time             INTEGER NOT NULL UNIQUE,
  timeframe_ms     INTEGER NOT NULL,
  analyst          TEXT NOT NULL,
  answered         INTEGER NOT NULL,
  action           TEXT NOT NULL,
  direction        TEXT NOT NULL,
  confidence       REAL NOT NULL,
  technical_view   TEXT NOT NULL,
  news_view        TEXT NOT NULL,
  reason           TEXT NOT NULL,
  price            REAL,
  executed         INTEGER NOT NULL,
  blocked_by       TEXT,
  blocked_detail   TEXT,
  playbook_version INTEGER NOT NULL,
  cost_usd         REAL NOT NULL,
  call_id          INTEGER
) STRICT;

-- Apart from decisions, so that a scan of the signals does not read a year of headlines.
CREATE TABLE decision_inputs (
  time  INTEGER PRIMARY KEY,
  input TEXT NOT NULL
) STRICT;

CREATE TABLE trades (
  id            INTEGER PRIMARY KEY,
  side          TEXT NOT NULL,
  opened_at     INTEGER NOT NULL,
  closed_at     INTEGER,
  adds          INTEGER NOT NULL,
  quantity      REAL NOT NULL,
  entry_price   REAL NOT NULL,
  exit_price    REAL,
  best_price    REAL NOT NULL,
  worst_price   REAL NOT NULL,
  fees          REAL NOT NULL,
  funding       REAL NOT NULL,
  net_pnl       REAL NOT NULL,
  exit_reason   TEXT,
  decision_time INTEGER
) STRICT;
CREATE INDEX trades_by_open ON trades (opened_at);

-- A row is written before its request is sent. `price` is a stop's level, or the quote behind a market order.
CREATE TABLE orders (
  id            INTEGER PRIMARY KEY,
  client_id     TEXT NOT NULL,
  role          TEXT NOT NULL,
  side          TEXT NOT NULL,
  quantity      REAL NOT NULL,
  price         REAL NOT NULL,
  created_at    INTEGER NOT NULL,
  sent_at       INTEGER NOT NULL,
  status        TEXT NOT NULL,
  venue_id      TEXT,
  filled        REAL NOT NULL,
  booked        REAL NOT NULL,
  exit_reason   TEXT,
  trade_id      INTEGER,
  decision_time INTEGER
) STRICT;
CREATE INDEX orders_by_trade ON orders (trade_id);

CREATE TABLE fills (
  id       INTEGER PRIMARY KEY,
  trade_id INTEGER NOT NULL REFERENCES trades,
  time     INTEGER NOT NULL,
  side     TEXT NOT NULL,
  quantity REAL NOT NULL,
  price    REAL NOT NULL,
  fee      REAL NOT NULL,
  venue_id TEXT NOT NULL
) STRICT;
CREATE INDEX fills_by_trade ON fills (trade_id);

CREATE TABLE reviews (
  trade_id     INTEGER PRIMARY KEY REFERENCES trades,
  created_at   INTEGER NOT NULL,
  analyst      TEXT NOT NULL,
  outcome      TEXT NOT NULL,
  mistake_type TEXT NOT NULL,
  lesson       TEXT NOT NULL,
  tags         TEXT NOT NULL,
  cost_usd     REAL NOT NULL
) STRICT;

CREATE TABLE review_queue (
  trade_id INTEGER PRIMARY KEY REFERENCES trades,
  due_at   INTEGER NOT NULL,
  tries    INTEGER NOT NULL
) STRICT;

-- One row at each candle's close.
CREATE TABLE equity (
  time   INTEGER PRIMARY KEY,
  equity REAL NOT NULL,
  price  REAL NOT NULL
) STRICT;
