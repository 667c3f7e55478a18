import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../support/cli.ts';
import { clientOf, HOUR, overLoopback, S } from './client.ts';

const cwd = join(import.meta.dirname, '../../..');
const command = ['sim/venue/main.ts'];

async function serve(exchange, ...flags) {
  const child = spawn(process.execPath, [...command, '--exchange', exchange, '--port', '0', ...flags], { cwd });
  onTestFinished(() => void child.kill());
  const [greeting] = await Promise.race([once(child.stdout, 'data'), once(child.stderr, 'data')]);
  expect(String(greeting)).toContain('listening');
  return clientOf(exchange, overLoopback(/http:\S+/.exec(greeting)[0]));
}

test('serves a funded account at the wall clock', async () => {
  const client = await serve('okx');
  expect((await client.fetchBalance()).USDT.total).toBe(10_000);
});

test('plays a candle file by the minute', async () => {
  const rows = Array.from({ length: 700 }, (_, at) => {
    const price = 2000 + at;
    return `${new Date(Date.UTC(2024, 0) + at * HOUR).toISOString()},${price},${price + 2},${price - 1},${price + 1},5`;
  });
  const folder = scratch({ 'hours.csv': ['time,open,high,low,close,volume', ...rows].join('\n') });
  const client = await serve('binance', '--candles', join(folder, 'hours.csv'), '--step', '1m');
  const candles = await client.fetchOHLCV(S, '1m', undefined, 1000);
  expect(candles[0].slice(1)).toEqual([2000, 2002, 1999, 2001, 5]);
  expect(candles[499].slice(1)).toEqual([2499, 2501, 2498, 2500, 5]);
});

test.each([
  ['--exchange kraken --port 0', '--exchange'],
  ['--exchange okx --port eighty', '--port'],
  ['--exchange okx --port 0 --candles missing.csv', 'missing.csv'],
])('%s exits 2 and names the cause', (flags, cause) => {
  const { status, stderr } = spawnSync(process.execPath, [...command, ...flags.split(' ')], { cwd, encoding: 'utf8' });
  expect(status).toBe(2);
  expect(stderr.split('\n')[0]).toContain(cause);
  expect(stderr).not.toContain('    at ');
});
