import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { sharedBuild } from './build.ts';

/** A folder holding the given files, removed when the test ends. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'looptrader-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string);
  }
  return folder;
}

/** Starts the built CLI with a bare environment: no key or proxy of the developer's reaches it. */
export function start(args, { cwd = scratch(), env = {}, input = '' } = {}) {
  const build = sharedBuild();
  const bare = { PATH: process.env.PATH, NODE_COMPILE_CACHE: join(build, 'compile-cache') };
  const child = spawn(process.execPath, [join(build, 'looptrader.js'), ...args], { cwd, env: { ...bare, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.end(input);
  const done = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output })));
  onTestFinished(() => void child.kill('SIGKILL'));
  return { child, output, done };
}

/** Runs a command to its end: `{ status, stdout, stderr }`. */
export const cli = (args, options = {}) => start(args, options).done;

export async function cliJson(args, options = {}) {
  const { status, stdout, stderr } = await cli([...args, '--json'], options);
  if (!stdout) throw new Error(`looptrader ${args.join(' ')} exited ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
