import { type ErrorCode, LineCounter, parseDocument } from 'yaml';
import { InputError } from '../lib/errors.ts';
import { readSettingsFile } from './file.ts';

// These replace the library's own messages, which can quote the file and any secret pasted into it.
const CAUSES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'YAML cannot be indented with a tab. Use spaces',
  DUPLICATE_KEY: 'this key is given twice. Keep one, and put all of a section under one heading',
  MULTIPLE_DOCS: 'a second document begins here. Remove the ---',
  BAD_INDENT: 'it is not lined up with the keys beside it, or a bracket above is not closed',
};
const OTHER_CAUSE =
  'this is not valid YAML. Check the indentation here and on the next line, the space after each colon, and the quotes';

/** Text copied from a web page is often indented with these, and YAML would take them for part of a key. */
const ODD_SPACES = /[\u00a0\u3000]/g;

/** Parses the configuration file. Throws `InputError` with the line and the likely fix if it is not valid YAML. */
export function readYaml(path: string): unknown {
  const lineCounter = new LineCounter();
  const text = readSettingsFile(path).replace(ODD_SPACES, ' ');
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) {
    const { line } = lineCounter.linePos(fault.pos[0]);
    const fenced = text.startsWith('```', fault.pos[0]);
    const cause = fenced ? 'remove the ``` lines that were copied with the text' : (CAUSES[fault.code] ?? OTHER_CAUSE);
    throw new InputError(`${path}, line ${line}: ${cause}.`);
  }
  try {
    return document.toJS({ reviver: withoutBlanks }) ?? {};
  } catch {
    throw new InputError(`${path}: an alias (*name) has no anchor, or expands too far. If it is a value, quote it.`);
  }
}

/** A key or a dash with nothing after it is left out. Only `[]` says that a list is empty. */
function withoutBlanks(_key: unknown, value: unknown): unknown {
  if (!Array.isArray(value) || value.length === 0) return value ?? undefined;
  const items = value.filter((item) => item !== undefined);
  return items.length > 0 ? items : undefined;
}
