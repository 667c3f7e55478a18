import { existsSync } from 'node:fs';
import { InputError } from '../../lib/errors.ts';

/** Refuses to overwrite a file that is not HTML, so that a mistyped path cannot destroy a journal or other data. */
export function assertReportPath(path: string): void {
  if (/\.html?$/i.test(path) || !existsSync(path)) return;
  throw new InputError(
    `${path} exists and is not an HTML file, so it was left alone. Name the report like report.html.`,
  );
}
