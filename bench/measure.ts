import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath } from '../src/lib/paths.ts';

/** The built CLI; LOOPTRADER_BIN names another build to measure. */
export const BIN = process.env.LOOPTRADER_BIN ?? packagePath('dist/looptrader.js');

export const scratchFolder = (): string => mkdtempSync(join(tmpdir(), 'looptrader-bench-'));

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export interface Cost {
  seconds: number;
  /** Needs GNU time; NaN without it. */
  peakMib: number;
}

/** The median wall time of a whole process, and its peak memory. */
export function timeProcess(command: string[], cwd: string, runs: number): Cost {
  const [program = '', ...args] = command;
  const seconds = Array.from({ length: runs }, () => {
    const started = performance.now();
    const { status, stderr } = spawnSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
    if (status !== 0) throw new Error(`${command.join(' ')} exited ${status}: ${stderr}`);
    return (performance.now() - started) / 1000;
  });
  const { stderr } = spawnSync('/usr/bin/time', ['-f', '%M', ...command], {
    cwd,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  return { seconds: median(seconds), peakMib: Number(stderr?.trim().split('\n').at(-1)) / 1024 };
}
