import { styleText } from 'node:util';
import { levels } from 'pino';

export interface LogRecord {
  level: number;
  time: string;
  msg?: string;
  event?: string;
}

type Style = Parameters<typeof styleText>[0];

const LABEL_WIDTH = 8;
const STYLES: Record<string, Style> = {
  fatal: 'red',
  error: 'red',
  warn: 'yellow',
  decision: 'blue',
  entry: 'green',
  reduce: 'green',
  stop: 'cyan',
  close: 'green',
  review: 'magenta',
  playbook: 'magenta',
};

/** Formats a log record for a terminal as time, label and message. The message already says what the fields do. */
export function terminalLine({ level, time, msg = '', event }: LogRecord, coloured: boolean): string {
  const paint = (style: Style, text: string) => (coloured ? styleText(style, text, { validateStream: false }) : text);
  const levelName = levels.labels[level] ?? 'info';
  const label = event ?? levelName;
  const style = STYLES[levelName] ?? STYLES[label] ?? 'dim';
  return `${paint('dim', `${time.slice(0, 19).replace('T', ' ')}Z`)} ${paint(style, label.padEnd(LABEL_WIDTH))} ${msg}`;
}
