import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger, logEvent } from '../../../src/adapters/log/logger.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { InputError } from '../../../src/lib/errors.ts';
import { describe } from '../../../src/messages/describe.ts';
import { scratch } from '../../support/cli.ts';
import { close, fill, opening, output, setupWith, trouble } from '../notify/fixtures.ts';

const config = parseConfig({});
const setup = setupWith();

function logged(events, env = {}, isTTY = false) {
  const sink = output(isTTY);
  const log = createLogger({ env, config, out: sink.out });
  for (const event of events) logEvent(log, event, setup);
  return { ...sink, log };
}

test('a piped line is the sentence with a few flat fields, and never the inputs', () => {
  expect(logged([opening()]).records()).toEqual([
    {
      level: 30,
      time: expect.stringMatching(/^\d{4}-.*Z$/),
      msg: describe(opening(), setup),
      event: 'decision',
      mode: 'paper',
      candle: '2025-03-01T14:00:00Z',
      analyst: 'claude-sonnet-5-6',
      action: 'open_long',
      confidence: 72,
      executed: true,
      blocked_by: null,
      price: 60_000,
      quantity: 0.02,
      stop_price: 58_800,
      cost_usd: 0.01,
    },
  ]);
});

test('a terminal gets the sentence, coloured unless NO_COLOR is set', () => {
  expect(logged([close()], {}, true).lines[0]).toContain('\u001b[32mclose');
  expect(logged([fill()], { NO_COLOR: '1' }, true).lines[0].slice(21)).toBe(`fill     ${describe(fill(), setup)}\n`);
});

test('LOG_LEVEL leaves out what is below it', () => {
  const events = [fill(), trouble('news', true), trouble('news', false), close({ exitReason: 'liquidation' })];
  const levels = (env) =>
    logged(events, env)
      .records()
      .map(({ level }) => level);
  expect(levels({})).toEqual([30, 40, 30, 50]);
  expect(levels({ LOG_LEVEL: 'WARN' })).toEqual([40, 50]);
  expect(levels({ LOG_LEVEL: 'silent' })).toEqual([]);
  expect(() => levels({ LOG_LEVEL: 'loud' })).toThrow(InputError);
});

test('no secret gets out in a sentence, an error object or the stump of a cut text', () => {
  const secret = 'MARKED"secret\\1234';
  const { log, lines, records } = logged([trouble('venue', true, secret)], { EXCHANGE_SECRET: secret });
  log.error({ err: Object.assign(new Error(secret), { request: { body: JSON.stringify({ secret }) } }) }, 'failed');
  log.info(`${'x'.repeat(3990)}${secret}`);
  expect(records()).toHaveLength(3);
  expect(lines.join()).not.toContain('MARKED');
});

test('a stalled reader costs lines, not memory', () => {
  const { out, log, lines } = logged([]);
  Object.defineProperty(out, 'writableLength', { value: 2 * 1024 * 1024 });
  log.info('dropped');
  expect(lines).toEqual([]);
});

const source = (path) => JSON.stringify(join(import.meta.dirname, '../../../src', path));

async function logInto(stdout) {
  const script = `
    import { createLogger } from ${source('adapters/log/logger.ts')};
    const log = createLogger({ env: {}, config: {} });
    for (let line = 0; line < 5; line++) { log.info('a line'); await new Promise(setImmediate); }
    console.error('alive');`;
  const args = ['--input-type=module', '-e', script];
  const child = spawn(process.execPath, args, { stdio: ['ignore', stdout, 'pipe'] });
  child.stdout?.destroy();
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return { status, lastWord: stderr.trim().split('\n').at(-1) };
}

test('a closed pipe does not end the process', async () => {
  expect(await logInto('pipe')).toEqual({ status: 0, lastWord: 'alive' });
});

test.skipIf(!existsSync('/dev/full'))('a full disk does not end the process', async () => {
  expect(await logInto(openSync('/dev/full', 'w'))).toEqual({ status: 0, lastWord: 'alive' });
});

// util-linux's `script` lends the child a terminal, and \x13 is Ctrl-S.
const lendsTerminal = process.platform === 'linux' && existsSync('/usr/bin/script');

test.skipIf(!lendsTerminal)('a terminal that is stopped with Ctrl-S does not hold up the process', async () => {
  const folder = scratch({
    'log.mts': `
      import { once } from 'node:events';
      import { writeFileSync } from 'node:fs';
      import { createLogger } from ${source('adapters/log/logger.ts')};
      const log = createLogger({ env: {}, config: {} });
      await once(process.stdin, 'data');
      for (let line = 0; line < 100; line++) log.info('a line '.repeat(500));
      writeFileSync(process.argv[2], String(process.stdout.isTTY));
      process.exit();`,
  });
  const done = join(folder, 'done');
  const command = `"${process.execPath}" "${folder}/log.mts" "${done}"`;
  const child = spawn('/usr/bin/script', ['-qc', command, '/dev/null'], { stdio: ['pipe', 'ignore', 'ignore'] });
  onTestFinished(() => child.kill('SIGKILL'));
  child.stdin.write('\x13go\n');
  await vi.waitFor(() => expect(readFileSync(done, 'utf8')).toBe('true'), 25_000);
});
