// Downloads a venue's candles and funding rates into CSV files, for the `download` command.
import { durationMs, durationText, minuteText } from '../../../lib/time.ts';
import { connect, type ExchangeParts } from '../connect.ts';
import type { HistoryPage } from '../history.ts';
import { type CsvRow, HistoryFile } from './file.ts';
import { HistorySource, type WaitHooks } from './source.ts';

export interface DownloadRequest extends WaitHooks {
  from: number;
  /** The end of the range, which is not included. */
  to: number;
  candlesPath: string;
  fundingPath: string;
  onProgress(fraction: number): void;
}

/** `first` and `last` are of the whole file, and null if it has no rows. */
export interface Downloaded {
  path: string;
  added: number;
  first: number | null;
  last: number | null;
}

interface SeriesDownload {
  file: HistoryFile;
  pageFrom(time: number): Promise<HistoryPage<CsvRow>>;
  /** How many leading columns identify the series. A venue may revise a volume. */
  identifying: number;
}

const CANDLES_SHARE_OF_WORK = 0.9;
const ANOTHER_SERIES = 'holds another symbol, venue or timeframe';

/** Fetches the configured symbol and timeframe, continuing the files if they exist. */
export async function download(
  parts: ExchangeParts,
  request: DownloadRequest,
): Promise<{ candles: Downloaded; funding: Downloaded }> {
  const stepMs = durationMs(parts.config.timeframe);
  const candleFile = new HistoryFile(request.candlesPath, 'time,open,high,low,close,volume');
  const fundingFile = new HistoryFile(request.fundingPath, 'time,rate');
  requireStep(candleFile, stepMs);

  const client = await connect(parts);
  const source = new HistorySource(client, parts.config.exchange.symbol, request);
  await source.open();
  const candleJob: SeriesDownload = {
    file: candleFile,
    pageFrom: (time) => source.candles(stepMs, time),
    identifying: 5,
  };
  const fundingJob: SeriesDownload = { file: fundingFile, pageFrom: (time) => source.rates(time), identifying: 2 };
  const served = await requireSameSeries(candleJob, request.from);
  if (!served) throw candleFile.refusal(ANOTHER_SERIES);
  // OKX serves only three months of funding, so an older file's last rate can no longer be checked.
  await requireSameSeries(fundingJob, Math.max(request.from, candleFile.head[0]?.[0] ?? 0));

  const end = Math.min(request.to, client.venueTime());
  const share = (time: number) => Math.min(1, Math.max(0, (time - request.from) / (end - request.from)));
  const candles = await extend(candleJob, request, (time) => request.onProgress(share(time) * CANDLES_SHARE_OF_WORK));
  const funding = await extend(
    fundingJob,
    { from: Math.max(request.from, candles.first ?? end), to: request.to },
    (time) => request.onProgress(CANDLES_SHARE_OF_WORK + share(time) * (1 - CANDLES_SHARE_OF_WORK)),
  );
  return { candles, funding };
}

function requireStep(file: HistoryFile, stepMs: number): void {
  const gaps = [file.head, file.tail].flatMap((rows) => rows.slice(1).map(([time], at) => time - (rows[at]?.[0] ?? 0)));
  const ownStepMs = gaps.length > 0 ? Math.min(...gaps) : stepMs;
  if (ownStepMs <= 0) throw file.refusal('is not in order, oldest first');
  if (ownStepMs !== stepMs) throw file.refusal(`holds ${durationText(ownStepMs)} candles, not ${durationText(stepMs)}`);
}

/** Checks the file's last row against the venue's; false if the venue has no row for that time. */
async function requireSameSeries(job: SeriesDownload, from: number): Promise<boolean> {
  const [first, last] = [job.file.head[0], job.file.tail.at(-1)];
  if (!first || !last) return true;

  const theirs = (await job.pageFrom(last[0])).rows.find(([time]) => time === last[0]);
  if (!theirs) return false;
  const same = (value: number, column: number) => Math.abs(value - (last[column] ?? 0)) <= Math.abs(value) * 1e-14;
  if (!theirs.slice(0, job.identifying).every(same)) throw job.file.refusal(ANOTHER_SERIES);
  // Rows can only be appended, so an earlier --from is refused unless the venue has nothing before the file's first
  // row.
  for await (const rows of pages(job, from, first[0])) {
    if (rows.length > 0) throw job.file.refusal(`starts at ${minuteText(first[0])}, after --from`);
  }
  return true;
}

/** Continues from the file's last row even if `from` is later, so that it has no hole. */
async function extend(
  job: SeriesDownload,
  { from, to }: { from: number; to: number },
  reached: (time: number) => void,
): Promise<Downloaded> {
  const { path, head, tail } = job.file;
  const result: Downloaded = { path, added: 0, first: head[0]?.[0] ?? null, last: tail.at(-1)?.[0] ?? null };
  for await (const rows of pages(job, result.last === null ? from : result.last + 1, to)) {
    job.file.append(rows);
    result.added += rows.length;
    result.first ??= rows[0]?.[0] ?? null;
    result.last = rows.at(-1)?.[0] ?? result.last;
    reached(result.last ?? from);
  }
  return result;
}

async function* pages(job: SeriesDownload, from: number, to: number): AsyncGenerator<CsvRow[]> {
  for (let next: number | null = from; next !== null && next < to; ) {
    const page: HistoryPage<CsvRow> = await job.pageFrom(next);
    yield page.rows.filter(([time]) => time < to);
    next = page.next;
  }
}
