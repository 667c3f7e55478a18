"""The bare loop's job in vectorbt, for scale. Usage: python peer.py CANDLES.csv"""
import sys

import pandas as pd
import vectorbt as vbt

candles = pd.read_csv(sys.argv[1], index_col="time", parse_dates=True)
close = candles["close"]
macd = vbt.MACD.run(close, macd_ewm=True, signal_ewm=True)
rsi = vbt.RSI.run(close, ewm=True).rsi
vbt.BBANDS.run(close)
vbt.ATR.run(candles["high"], candles["low"], close)

portfolio = vbt.Portfolio.from_signals(
    close,
    entries=(macd.macd > 0) & (macd.hist > 0) & (rsi < 70),
    short_entries=(macd.macd < 0) & (macd.hist < 0) & (rsi > 30),
    open=candles["open"],
    high=candles["high"],
    low=candles["low"],
    sl_stop=0.02,
    sl_trail=True,
    fees=0.0005,
)
print(portfolio.trades.count(), portfolio.total_return())
