# looptrader, from the oil preset. Every key is optional, and docs/configuration.md lists the rest.
# Secrets go in .env. After a change, run `looptrader doctor` and restart the daemon.

# paper: real prices, simulated fills, no exchange key.
# testnet: the venue's demo service. live: real money. Both need limits.capital.
mode: paper

# Where the journal is kept. Each mode, venue and symbol needs a folder of its own.
data_dir: data

# For notifications and lessons: en or zh.
language: en

# One decision after each candle of this length.
timeframe: 1h

exchange:
  # okx or binance.
  id: okx
  # A USDT perpetual. CL is WTI and BZ is Brent. To trade them on Binance, first accept its TradFi agreement.
  symbol: CL/USDT:USDT

analyst:
  # claude; openai, for any service or local server with that API (docs/models.md); or rules, a free baseline.
  kind: claude
  # Your own strategy, in up to 2000 characters. The model reads it with every decision.
  # instructions: Trade only with the daily trend.

  # Once this is spent, the bot holds until 00:00 UTC. Stops go on working.
  max_daily_cost_usd: 1

paper:
  # The simulated account, in USDT. Set it to what you would trade with, and signals carry sizes you can follow.
  equity: 10000

# The model cannot change these.
limits:
  # For testnet and live: how many USDT of the account this bot trades with.
  # capital: 1000

  leverage: 2
  # The most margin that the position may take, in percent of equity.
  max_single_pos_pct: 20
  # After this loss in one day, no new risk until 00:00 UTC.
  max_daily_loss_pct: 3
  # After this fall from the peak, no new risk until `looptrader resume`.
  max_drawdown_pct: 15
  # Oil futures shut at weekends, and the perpetual then trades thinly. These UTC times cover summer and winter.
  # No position is opened or added to between them. With flat: true, an open one is also closed beforehand.
  blackouts:
    - { from: Fri 21:00, to: Sun 23:00 }

playbook:
  # The bot begins at start, and may learn its way to anywhere between min and max.
  # The stops are sized for oil on hourly candles: its median range is 0.46% in an hour and 2.8% in 24 hours.
  params:
    # The least confidence, out of 100, that opens or adds.
    min_confidence: { start: 65, min: 55, max: 85 }
    # An order's margin at full confidence, in percent of equity.
    base_pos_pct: { start: 10, min: 2, max: 15 }
    # The stop's distance from the entry, in percent of price.
    hard_stop_pct: { start: 1.7, min: 0.7, max: 3.5 }
    # The gain at which the stop begins to trail.
    trail_activate_pct: { start: 1.7, min: 0.4, max: 5 }
    # How far it then trails behind the best price.
    trail_giveback_pct: { start: 0.9, min: 0.3, max: 2.5 }
