// Cleans, shortens and compares text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are what this removes
const TERMINAL_ESCAPES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g;
const CONTROLS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;

/** Turns untrusted text into one line with no terminal escapes, control characters or direction overrides. */
export const oneLine = (text: string): string =>
  text.replace(TERMINAL_ESCAPES, '').replace(CONTROLS, ' ').replace(/ {2,}/g, ' ').trim();

/** Cuts text to `max` UTF-16 units, ending it with an ellipsis. It never splits a surrogate pair. */
export const truncate = (text: string, max: number): string =>
  text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** Sorts the options by their edit distance from `word`, nearest first. */
export function nearest(word: string, options: readonly string[]): string[] {
  const scored = options.map((option) => ({ option, edits: editDistance(word.toLowerCase(), option.toLowerCase()) }));
  return scored.sort((a, b) => a.edits - b.edits).map(({ option }) => option);
}

/** Returns the option that `word` is probably a misspelling of, for a "did you mean" hint, if any is near enough. */
export function nearSpelling(word: string, options: readonly string[]): string | undefined {
  const [option] = nearest(word, options);
  if (option === undefined) return undefined;
  const [typed, meant] = [word.toLowerCase(), option.toLowerCase()];
  const lettersOf = (text: string) => [...text].sort().join('');
  const near = editDistance(typed, meant) <= Math.max(typed.length, meant.length) / 3;
  return near || lettersOf(typed) === lettersOf(meant) ? option : undefined;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 0; row < from.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = (above[column] ?? 0) + (from[row] === to[column] ? 0 : 1);
      current.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (current[column] ?? 0) + 1));
    }
    above = current;
  }
  return above[to.length] ?? 0;
}
