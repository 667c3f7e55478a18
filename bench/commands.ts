import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { syntheticMarket } from '../src/backtest/synthetic.ts';
import { print, table } from '../src/cli/support/output.ts';
import { DEFAULT_CONFIG_PATH } from '../src/config/load.ts';
import { candleAt } from '../src/domain/candles.ts';
import { packagePath } from '../src/lib/paths.ts';
import { HOUR_MS, iso, MINUTE_MS } from '../src/lib/time.ts';
import { BIN, type Cost, scratchFolder, timeProcess } from './measure.ts';

/** A new market each day, so that nothing can be tuned to the benchmark's input. */
const SEED = Number(process.env.BENCH_SEED ?? Math.floor(Date.now() / 86_400_000));
const PYTHON = process.env.PYTHON ?? 'python3';
const BASELINE = process.env.BENCH_BASELINE ?? packagePath('bench/bare-loop.mjs');

const FILES = {
  month: { days: 30, stepMs: HOUR_MS },
  small: { days: 730, stepMs: HOUR_MS },
  double: { days: 1460, stepMs: HOUR_MS },
  large: { days: 365, stepMs: MINUTE_MS },
};

const tenValues = (from: number, step: number) =>
  Array.from({ length: 10 }, (_, index) => (from + index * step).toFixed(1)).join(',');
/** The drawdown breaker is off, so that each of the 1,000 variants trades to the end. */
const SWEEP =
  `compare --set hard_stop_pct=${tenValues(1, 0.3)} --set trail_activate_pct=${tenValues(0.5, 0.5)} ` +
  `--set trail_giveback_pct=${tenValues(0.3, 0.3)} --set max_drawdown_pct=100`;

const looptrader = (line: string) => [process.execPath, BIN, ...line.split(' ')];
const row = (name: string, { seconds, peakMib }: Cost, base: Cost) => [
  name,
  seconds.toFixed(3),
  (seconds / base.seconds).toFixed(1),
  peakMib.toFixed(0),
];

/** The commands that read a journal. `DB` stands for its path, and the others are given it with `--db`. */
const READERS = [
  ...[
    ...['status', 'why', 'profit', 'analysts', 'trades', 'trades --json', 'decisions', 'decisions --json'],
    ...['decisions show 1', 'playbook', 'playbook log', 'playbook diff 1 1', 'export', 'export decisions', 'report'],
    'backup made',
  ].map((line) => `${line} --db DB`),
  'compare DB DB',
  'compare --candles DB --signals DB --set hard_stop_pct=2,3,4',
  'playbook import DB',
];

/** The commands whose work does not grow with any input. Those that need a bot get a paper one. */
const FIXED = [
  ...['--help', 'init --yes --analyst rules --config made', 'gate', 'demo', 'run --once', 'status', 'pause', 'resume'],
  ...['close --yes', 'flatten --yes', 'playbook export', 'playbook pin', 'playbook unpin', 'analysts promote rules'],
];

/** Times each command as a whole process. */
export async function benchCommands({ quick }: { quick: boolean }): Promise<void> {
  const cwd = scratchFolder();
  for (const [name, size] of Object.entries(FILES)) writeCandles(join(cwd, `${name}.csv`), size);
  const [runs, slowRuns] = quick ? [1, 1] : [5, 3];
  print(`Markets from seed ${SEED}; each time is the median of up to ${runs}.`);

  overCandles('17,520 hourly candles', 'small', ['', '--db two-years.db', '--report page.html'], cwd, runs, slowRuns);
  overCandles('35,040 hourly candles', 'double', [''], cwd, slowRuns, 1);
  overCandles('525,600 one-minute candles', 'large', ['--timeframe 1h'], cwd, slowRuns, 1);
  timeProcess(looptrader('replay --candles month.csv --db one-month.db --yes'), cwd, 1);

  using _venue = await startPaperBot(cwd);
  const bare = timeProcess([process.execPath, '-e', '0'], cwd, 3 * runs);
  const overLines = (title: string, lines: string[], db = '') => {
    const rows = lines.map((line) => {
      const command = looptrader(line.replaceAll('DB', db));
      const cost = timeProcess(line.includes('made') ? fresh(command) : command, cwd, db ? slowRuns : runs);
      return row(line.replace(' --db DB', ''), cost, bare);
    });
    print('', ...table([title, 'seconds', 'x node -e 0', 'peak MiB'], [row('node -e 0', bare, bare), ...rows]));
  };
  overLines('no input', FIXED);
  overLines('a journal of one month', READERS, 'one-month.db');
  overLines('a journal of two years', READERS, 'two-years.db');
  rmSync(cwd, { recursive: true });
}

/** Configures a bot on a simulated venue, which needs a process of its own because timing a command blocks this one. */
async function startPaperBot(cwd: string): Promise<Disposable> {
  const args = [packagePath('sim/venue/main.ts'), '--exchange', 'okx', '--port', '0'];
  const venue = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const [greeting] = await once(venue.stdout, 'data');
  const [url] = /http\S+/.exec(String(greeting)) ?? [];
  if (!url) throw new Error(`The simulated venue did not name its address: ${greeting}`);
  const config = {
    exchange: { id: 'okx', base_url: url },
    analyst: { kind: 'rules' },
    news: { feeds: [] },
    web: { port: false },
  };
  // The commands inherit this environment, and must not write to the chat of whoever runs the benchmark.
  Object.assign(process.env, { TELEGRAM_BOT_TOKEN: '', WEBHOOK_URL: '', HEARTBEAT_URL: '' });
  mkdirSync(join(cwd, 'config'));
  writeFileSync(join(cwd, DEFAULT_CONFIG_PATH), JSON.stringify(config));
  return venue;
}

/** `init` and `backup` overwrite nothing, so each of their runs needs the last one's file gone. */
const fresh = (command: string[]) => ['sh', '-c', 'rm -f made; exec "$@"', 'sh', ...command];

function overCandles(
  title: string,
  name: string,
  learning: string[],
  cwd: string,
  runs: number,
  slowRuns: number,
): void {
  const file = `${name}.csv`;
  const base = timeProcess([process.execPath, BASELINE, file], cwd, runs);
  const time = (line: string, times: number) => timeProcess(looptrader(`${line} --candles ${file}`), cwd, times);
  const rows = [
    ...['snapshot', 'replay --frozen'].map((line) => row(line, time(line, runs), base)),
    ...learning.map((flags) => `replay ${flags}`.trim()).map((line) => row(line, time(line, slowRuns), base)),
  ];
  if (name !== 'large') rows.push(row('compare, 1,000 variants', time(SWEEP, slowRuns), base));
  if (name !== 'double' && spawnSync(PYTHON, ['-c', 'import vectorbt']).status === 0) {
    const peer = [PYTHON, packagePath('bench/peer.py'), file];
    spawnSync(PYTHON, peer.slice(1), { cwd });
    rows.push(row('vectorbt, warm cache', timeProcess(peer, cwd, 1), base));
  }
  print('', ...table([title, 'seconds', 'x bare loop', 'peak MiB'], [row('bare loop', base, base), ...rows]));
}

function writeCandles(path: string, size: { days: number; stepMs: number }): void {
  const { series } = syntheticMarket({ seed: SEED, ...size });
  const rows = Array.from(series.time, (time, index) =>
    Object.values({ ...candleAt(series, index), time: iso(time) }).join(','),
  );
  writeFileSync(path, `time,open,high,low,close,volume\n${rows.join('\n')}\n`);
}
