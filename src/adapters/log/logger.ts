import { type Logger, pino } from 'pino';
import type { Env } from '../../config/env.ts';
import type { LoopEvent } from '../../domain/events.ts';
import type { Setup } from '../../domain/setup.ts';
import { InputError } from '../../lib/errors.ts';
import { type Redact, redactor } from '../../lib/secrets.ts';
import { oneLine, truncate } from '../../lib/text.ts';
import { describe } from '../../messages/describe.ts';
import { fieldsOf, levelOf } from './fields.ts';
import { type LogRecord, terminalLine } from './terminal.ts';

export type { Logger };

type Output = Pick<NodeJS.WriteStream, 'write' | 'on' | 'writableLength'> & {
  isTTY?: boolean;
  _handle?: { setBlocking?(blocking: boolean): void };
};

const LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];
const MAX_TEXT_CHARS = 4000;
/** Lines are dropped beyond this backlog, so that a stalled reader neither blocks the daemon nor fills its memory. */
const MAX_BACKLOG_BYTES = 1024 * 1024;

/** Creates the daemon's logger, which redacts secrets. It writes JSON lines to a pipe and sentences to a terminal. */
export function createLogger(options: { env: Env; config: object; out?: Output }): Logger {
  const { env, config, out = process.stdout as Output } = options;
  const level = (env.LOG_LEVEL ?? 'info').toLowerCase();
  if (!LEVELS.includes(level)) {
    throw new InputError(`LOG_LEVEL is "${truncate(level, 40)}", but must be one of ${LEVELS.join(', ')}.`);
  }
  const redact = redactor(env, config);
  const coloured = !env.NO_COLOR && env.TERM !== 'dumb';

  // A closed pipe or a full disk must not crash a daemon that guards a position, so write errors are ignored.
  out.on('error', () => {});
  // Node blocks on a terminal, so Ctrl-S or a stalled SSH session would freeze the guard. Only a private API stops it.
  if (out.isTTY) out._handle?.setBlocking?.(false);
  const write = (json: string) => {
    if (out.writableLength > MAX_BACKLOG_BYTES) return;
    const record = cleaned(json, redact);
    out.write(`${out.isTTY ? terminalLine(record, coloured) : JSON.stringify(record)}\n`);
  };
  return pino({ level, base: null, timestamp: pino.stdTimeFunctions.isoTime }, { write });
}

export function logEvent(log: Logger, event: LoopEvent, setup: Setup): void {
  log[levelOf(event)]({ event: event.type, mode: setup.mode, ...fieldsOf(event) }, describe(event, setup));
}

/** Redacts each string separately, so that the line stays JSON, and before truncation, which could split a secret. */
function cleaned(json: string, redact: Redact): LogRecord {
  return JSON.parse(json, (_key, value) =>
    typeof value === 'string' ? truncate(redact(oneLine(value)), MAX_TEXT_CHARS) : value,
  );
}
