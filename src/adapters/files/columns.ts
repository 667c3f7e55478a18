// The names that vendors give each column. Supporting another export usually needs only more names here.
import { quoted, RowError } from './text.ts';
import { isWrittenTime } from './times.ts';

/**
 * The best name comes first: CoinMarketCap has both `timeOpen` and `timestamp`, which is the candle's end.
 * Names are compared in lower case, without spaces, punctuation or a note in brackets.
 */
const NAMES = {
  time: `opentime timeopen starttime timeperiodstart opentimestamp fundingtime fundingratetimestamp calctime publishedat
    time timestamp datetime unix unixtime unixtimestamp ts t opendate gmttime timeutc datetimeutc timestamputc
    timestampms published pubdate publisheddate createdat date dateutc 时间 日期`,
  open: 'open o openprice 开盘 开盘价 開盤 開市',
  high: 'high h highprice 最高 最高价 高',
  low: 'low l lowprice 最低 最低价 低',
  close: 'close c closeprice closingprice closelast last price adjclose 收盘 收盘价 收盤 收市',
  volume: 'volume basevolume volumefrom tickvolume tickvol volccy vol v 成交量 交易量',
  confirm: 'confirm',
  rate: 'rate fundingrate lastfundingrate realizedrate funding 资金费率',
  title: 'title headline 标题',
  source: 'source sourcename publisher domain 来源',
  url: 'url link 链接',
  direction: 'direction side signal 方向',
  confidence: 'confidence confidencepct conf 置信度',
  action: 'action',
  technical_view: 'technicalview',
  news_view: 'newsview',
  analyst: 'analyst',
  answered: 'answered',
  blocked_by: 'blockedby',
};
/** CryptoDataDownload has "Volume BTC" beside "Volume USDT". */
const COIN_VOLUME = /^volume(?!usd|busd|eur|gbp|to$|ma\d*$|quote)[a-z0-9]+$/;

/** A file without a header is known by the width of its first row, and by a pattern over its cells joined with "|". */
const LAYOUTS: Record<string, [header: string, pattern: RegExp]> = {
  ccxt: ['time open high low close volume', /^\d{13}\|/],
  freqtradeFunding: ['time rate high low close volume', /^\d{13}\|[^|]+(?:\|0(?:\.0)?){4}$/],
  binance: [
    'time open high low close volume end quote count taker takerquote ignore',
    /^\d{10,}(?:\|[^|]+){5}\|\d{10}/,
  ],
  okx: ['time open high low close contracts volume quote confirm', /^\d{10,}\|.*\|[01]$/],
  bybit: ['time open high low close volume turnover', /^\d{13}\|/],
  kraken: ['time open high low close volume trades', /^\d{10}\b.*\|\d+(?:\.0+)?$/],
  metaTrader4: ['date time open high low close volume', /^\d[^|]+\|\d\d?:\d\d/],
};

export type ColumnName = keyof typeof NAMES;

export interface WantedColumns {
  required: readonly ColumnName[];
  optional: readonly ColumnName[];
}

/** The position of each field. `date` is the column of days, for files whose `time` holds only the clock. */
export type ColumnPositions = Partial<Record<ColumnName | 'date', number>>;

const keyOf = (name: string): string =>
  name
    .slice(0, 100)
    .toLowerCase()
    .replace(/[([][^()[\]]*[)\]]\s*$|[^\p{L}\d]/gu, '');

export function columnsNamed(header: string[], field: ColumnName): number[] {
  const keys = header.map(keyOf);
  const name = NAMES[field].split(/\s+/).find((name) => keys.includes(name));
  return [...keys.keys()].filter((column) => {
    if (field === 'volume' && /[([]USD/i.test(header[column] as string)) return false;
    return name ? keys[column] === name : field === 'volume' && COIN_VOLUME.test(keys[column] as string);
  });
}

/** `sample` holds the first rows under the header. */
export function findColumns(
  header: string[],
  sample: string[][],
  { required, optional }: WantedColumns,
): ColumnPositions {
  const columns: ColumnPositions = {};
  for (const field of [...required, ...optional]) {
    const found = columnsNamed(header, field);
    const names = found.map((column) => quoted(header[column] as string)).join(' and ');
    if (found.length > 1) throw new RowError(`the columns ${names} could each be the ${field}. Remove or rename one.`);
    columns[field] = found[0];
  }
  const keys = header.map(keyOf);
  const find = (test: (key: string, column: number) => boolean) => [keys.findIndex(test)].find((found) => found >= 0);
  // pandas leaves its index unnamed, and yfinance heads it "Price". Under a name, a bare number is not taken for a time.
  columns.time ??= find((key, column) => {
    const isTime = (cell = '') => (key === '' && /^\d{9}/.test(cell)) || (/\D/.test(cell) && isWrittenTime(cell));
    return !/close|end/.test(key) && sample.some((cells) => isTime(cells[column]));
  });
  columns.date = find((key, column) => /^(?:date|dateutc|day|日期)$/.test(key) && column !== columns.time);

  const missing = required.filter((field) => columns[field] === undefined);
  if (missing.length === 0) return columns;
  const found = header.slice(0, 12).map(quoted).join(', ');
  throw new RowError(`the header has no column for ${missing.join(', ')}. It has ${found}.`);
}

/** Returns the header that a known export leaves out, if this is one of its rows and it has the required fields. */
export function impliedHeader(cells: string[], required: readonly ColumnName[]): string[] | undefined {
  for (const [names, pattern] of Object.values(LAYOUTS)) {
    const header = names.split(' ');
    const fits = cells.length >= header.length && cells.slice(header.length).join('') === '';
    const complete = required.every((field) => header.includes(field));
    if (fits && complete && pattern.test(cells.slice(0, header.length).join('|'))) return header;
  }
  return undefined;
}
