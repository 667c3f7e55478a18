// What files call each column. A new vendor's export usually needs only another name here.
import { zoneOffsetMs } from './dates.ts';
import { quoted, RowFault } from './text.ts';
import { isTime } from './times.ts';

/** Best name first. Names are compared in lower case, without spaces, punctuation or a note in brackets. */
const NAMES = {
  time: `opentime time timestamp datetime unix unixtime unixtimestamp ts t starttime timeopen opendate gmttime timeutc
    datetimeutc timestamputc timestampms fundingtime calctime publishedat published pubdate publisheddate createdat
    date dateutc 时间 日期`,
  open: 'open o openprice 开盘 开盘价',
  high: 'high h highprice 最高 最高价',
  low: 'low l lowprice 最低 最低价',
  close: 'close c closeprice closingprice closelast last price adjclose 收盘 收盘价',
  volume: 'volume basevolume volumefrom tickvolume tickvol volccy vol v 成交量',
  confirm: 'confirm',
  rate: 'rate fundingrate lastfundingrate realizedrate funding 资金费率',
  title: 'title headline 标题',
  source: 'source sourcename publisher domain 来源',
  url: 'url link 链接',
};

export type Field = keyof typeof NAMES;

/** CryptoDataDownload has "Volume BTC" beside "Volume USDT". */
const COIN_VOLUME = /^volume(?!usd|busd|eur|gbp|to$|ma\d*$|quote)[a-z0-9]+$/;

export interface Wanted {
  required: readonly Field[];
  optional: readonly Field[];
}

export interface Columns {
  header: string[];
  index: Partial<Record<Field, number>>;
  /** The column of days, where `time` may hold only the clock. */
  date?: number;
  /** From a header such as "Time (UTC+8)". */
  zoneMs: number;
}

const NOTE = /[([]([^()[\]]*)[)\]]\s*$/;

const keyOf = (name: string): string =>
  name
    .slice(0, 100)
    .replace(NOTE, '')
    .toLowerCase()
    .replace(/[^\p{L}\d]/gu, '');

function candidates(keys: string[], field: Field): number[] {
  const matching = (test: (key: string) => boolean) => keys.flatMap((key, column) => (test(key) ? [column] : []));
  const name = NAMES[field].split(/\s+/).find((name) => keys.includes(name));
  if (name) return matching((key) => key === name);
  return field === 'volume' ? matching((key) => COIN_VOLUME.test(key)) : [];
}

/** The wanted fields that these names cover. */
export function fieldsNamed(header: string[], { required, optional }: Wanted): Field[] {
  const keys = header.map(keyOf);
  return [...required, ...optional].filter((field) => candidates(keys, field).length > 0);
}

/** `below` holds the first rows under the header. */
export function columnsOf(header: string[], below: string[][], wanted: Wanted): Columns {
  const keys = header.map(keyOf);
  const index: Columns['index'] = {};
  for (const field of [...wanted.required, ...wanted.optional]) {
    const found = candidates(keys, field).filter(
      (column) => field !== 'volume' || !/[([]USD/i.test(header[column] ?? ''),
    );
    if (found.length > 1) {
      const names = found.map((column) => quoted(header[column] ?? '')).join(' and ');
      throw new RowFault(`the columns ${names} could each be the ${field}. Remove or rename one.`);
    }
    index[field] = found[0];
  }
  index.time ??= unnamedTimeColumn(keys, below);

  const missing = wanted.required.filter((field) => index[field] === undefined);
  if (missing.length > 0) {
    const found = header.slice(0, 12).map(quoted).join(', ');
    throw new RowFault(`the header has no column for ${missing.join(', ')}. It has ${found}.`);
  }
  const date = keys.findIndex((key, column) => /^date(utc)?$|^day$|^日期$/.test(key) && column !== index.time);
  return { header, index, date: date < 0 ? undefined : date, zoneMs: zoneNamedIn(header[index.time ?? -1] ?? '') };
}

/** pandas leaves its index unnamed, and yfinance heads it "Price". Under any other name, a bare number is no time. */
function unnamedTimeColumn(keys: string[], below: string[][]): number | undefined {
  const column = keys.findIndex((key, column) => {
    const spelling = key === '' ? /\d{9}|\d\D+\d+\D+\d/ : /\d[-/ ]|\d\.\d+\./;
    return !/close|end/.test(key) && below.some(({ [column]: cell = '' }) => spelling.test(cell) && isTime(cell));
  });
  return column < 0 ? undefined : column;
}

function zoneNamedIn(name: string): number {
  const note = NOTE.exec(name)?.[1]?.trim() ?? /[ _]([^ _]+)$/.exec(name)?.[1] ?? '';
  const zoneMs = zoneOffsetMs(note);
  if (!Number.isNaN(zoneMs)) return zoneMs;
  if (!/^(?!AT$)[A-Z]{1,3}T$|^[A-Z][a-z]+\/[A-Z]|^[Ll]ocal/.test(note)) return 0;
  throw new RowFault(`the zone in ${quoted(name)} has no fixed offset. Give times in UTC, or with an offset.`);
}

/** Rows without a header are known by their width, and by one cell that other rows of that width would not have. */
const LAYOUTS: { header: string; fits(cells: string[]): boolean }[] = [
  // ccxt and freqtrade
  { header: 'time,open,high,low,close,volume', fits: ([time = '']) => /^\d{13}$/.test(time) },
  // OKX, whose first volume counts contracts
  { header: 'time,open,high,low,close,contracts,volume,quote,confirm', fits: (cells) => /^[01]$/.test(cells[8] ?? '') },
  // Binance
  {
    header: 'time,open,high,low,close,volume,closed,quote,count,taker,takerquote,ignore',
    fits: (cells) => isTime(cells[6] ?? ''),
  },
];

/** The header that an exchange's row of candle values leaves out, if that is what this row is. */
export function impliedHeader(cells: string[]): string[] | undefined {
  if (!/^\d{10,}$/.test(cells[0] ?? '')) return undefined;
  return LAYOUTS.find(({ header, fits }) => header.split(',').length === cells.length && fits(cells))?.header.split(
    ',',
  );
}
