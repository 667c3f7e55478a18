import { existsSync } from 'node:fs';
import { InputError } from '../lib/errors.ts';

/** A slip of the shell's completion must not replace a journal, a candle file or a configuration with a page. */
export function assertReportPath(path: string): void {
  if (/\.html?$/i.test(path) || !existsSync(path)) return;
  throw new InputError(
    `${path} exists and is not an HTML file, so it was left alone. Name the report like report.html.`,
  );
}
