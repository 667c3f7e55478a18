import { readCandles } from '../adapters/files/candles.ts';
import { readFunding } from '../adapters/files/funding.ts';
import { readNews } from '../adapters/files/news.ts';
import { journalSeries } from '../backtest/journal-series.ts';
import type { History } from '../backtest/synthetic.ts';
import { HeadlineStore } from '../journal/headlines.ts';
import { HOUR_MS } from '../lib/time.ts';
import { openRecorded } from './journal.ts';

export interface HistoryOptions {
  candles: string;
  news?: string;
  funding?: string;
  timeframe?: number;
  timezone?: string;
}

export interface LoadedHistory extends History {
  timeframeMs: number;
  symbol?: string;
  /** What the readers assumed or repaired, as sentences that name the file. */
  notes: string[];
}

export const isJournalPath = (path: string): boolean => /\.(db|sqlite3?)$/i.test(path);

/** What a replay runs over: plain files, or a journal, which brings its own news and funding. */
export function readHistory(options: HistoryOptions): LoadedHistory {
  const recorded = isJournalPath(options.candles) ? fromJournal(options) : undefined;
  const reading = { timezone: options.timezone, notes: [] };
  const series = recorded?.series ?? readCandles(options.candles, { ...reading, stepMs: options.timeframe ?? HOUR_MS });
  return {
    series,
    headlines: options.news ? readNews(options.news, reading) : (recorded?.headlines ?? []),
    funding: options.funding ? readFunding(options.funding, reading) : (recorded?.funding ?? []),
    timeframeMs: options.timeframe ?? recorded?.timeframeMs ?? series.stepMs,
    symbol: recorded?.symbol,
    notes: reading.notes,
  };
}

function fromJournal({ candles: path, timeframe }: HistoryOptions) {
  const { journal, setup } = openRecorded(path);
  try {
    return {
      series: journalSeries(journal, setup.timeframeMs, timeframe ?? setup.timeframeMs),
      headlines: journal.store(HeadlineStore).asSeen(),
      funding: journal.candles.funding(),
      timeframeMs: setup.timeframeMs,
      symbol: setup.symbol,
    };
  } finally {
    journal.close();
  }
}
