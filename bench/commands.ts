import { spawnSync } from 'node:child_process';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { syntheticMarket } from '../src/backtest/synthetic.ts';
import { print, table } from '../src/cli/support/output.ts';
import { candleAt } from '../src/domain/candles.ts';
import { packagePath } from '../src/lib/paths.ts';
import { HOUR_MS, iso, MINUTE_MS } from '../src/lib/time.ts';
import { BIN, type Cost, scratchFolder, timeProcess } from './measure.ts';

/** A new market each day, so that nothing can be tuned to the benchmark's input. */
const SEED = Number(process.env.BENCH_SEED ?? Math.floor(Date.now() / 86_400_000));
const PYTHON = process.env.PYTHON ?? 'python3';
const BASELINE = process.env.BENCH_BASELINE ?? packagePath('bench/bare-loop.mjs');

const FILES = {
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

/** Times each command as a whole process. */
export function benchCommands({ quick }: { quick: boolean }): void {
  const cwd = scratchFolder();
  for (const [name, size] of Object.entries(FILES)) writeCandles(join(cwd, `${name}.csv`), size);
  copyFileSync(packagePath('config/btc.yaml'), join(cwd, 'bot.yaml'));
  const runs = quick ? 1 : 7;
  print(`Markets from seed ${SEED}; each time is the median of ${runs}.`);

  overCandles('17,520 hourly candles', 'small', ['', '--db two-years.db', '--report page.html'], cwd, runs);
  overCandles('35,040 hourly candles', 'double', [''], cwd, Math.min(runs, 3));
  overCandles('525,600 one-minute candles', 'large', ['--timeframe 1h'], cwd, Math.min(runs, 5));

  const bare = timeProcess([process.execPath, '-e', '0'], cwd, 3 * runs);
  const lines = [
    '--help',
    'init --yes --analyst rules --config PLACE.yaml',
    'status --config bot.yaml',
    'pause --config bot.yaml',
    'resume --config bot.yaml',
    ...['status', 'trades', 'trades --json', 'decisions', 'decisions --json', 'playbook log', 'export', 'report'].map(
      (line) => `${line} --db two-years.db`,
    ),
    'gate',
    'demo',
  ];
  const rows = lines.map((line) =>
    row(line, timeProcess(line.includes('PLACE') ? fresh(line) : looptrader(line), cwd, runs), bare),
  );
  print('', ...table(['command', 'seconds', 'x node -e 0', 'peak MiB'], [row('node -e 0', bare, bare), ...rows]));
  rmSync(cwd, { recursive: true });
}

/** `init` overwrites nothing, so each of its runs needs the last one's file gone. */
const fresh = (line: string) => ['sh', '-c', 'rm -f PLACE.yaml; exec "$@"', 'sh', ...looptrader(line)];

function overCandles(title: string, name: string, learning: string[], cwd: string, runs: number): void {
  const file = `${name}.csv`;
  const base = timeProcess([process.execPath, BASELINE, file], cwd, runs);
  const lines = ['snapshot', 'replay --frozen', ...learning.map((flags) => `replay ${flags}`.trim())];
  const rows = lines.map((line) => row(line, timeProcess(looptrader(`${line} --candles ${file}`), cwd, runs), base));
  if (name !== 'large') {
    const cost = timeProcess(looptrader(`${SWEEP} --candles ${file}`), cwd, Math.min(runs, 3));
    rows.push(row('compare, 1,000 variants', cost, base));
  }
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
