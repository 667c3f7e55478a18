// Parses numbers as vendors and spreadsheets write them.
export type DecimalMark = '.' | ',';

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const EXACT_DIGITS = 15;
const SUFFIX_POWERS: Record<string, number> = { '%': -2, k: 3, m: 6, b: 9, t: 12 };
const CURRENCY = /(?<=^[-−(]?)(?:(?:US)?[$€£¥]|USD[TC]?|EUR)|(?:[$€£¥]|USD[TC]?|EUR)$/;
const FULL_WIDTH = /[\uff01-\uff5e]+/g;

function spelling(mark: DecimalMark, thousands: string): RegExp {
  const whole = `\\d*|[1-9]\\d{0,2}(?:[${thousands}'’\\s]\\d{3})+`;
  return new RegExp(`^([-+]?)\\s*(${whole})(?:[${mark}](\\d*))?(?:e([-+]?\\d{1,3}))?\\s*([%kmbt]?)$`, 'i');
}

const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };

/** Returns NaN for anything but a number. Plain digits, which fill a large file, are read here for speed. */
export function numberOf(text: string, mark: DecimalMark): number {
  const markCode = mark.charCodeAt(0);
  let digits = 0;
  let markAt = -1;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 48 && code <= 57) digits = digits * 10 + (code - 48);
    else if (code === markCode && markAt < 0 && index > 0) markAt = index;
    else return formattedNumberOf(text, mark);
  }
  if (text === '') return Number.NaN;
  if (text.length > EXACT_DIGITS) return Number(mark === '.' ? text : text.replace(',', '.'));
  // Both sides are exact, so the quotient is rounded just as `Number` would round the text.
  return markAt < 0 ? digits : digits / (POWERS_OF_TEN[text.length - 1 - markAt] as number);
}

/** Reads a number as a spreadsheet shows it: "$56,900.0", "10.37K", "0.01%", "1,9E-05", "(0.0001)". */
function formattedNumberOf(text: string, mark: DecimalMark): number {
  if (text.length > 64) return Number.NaN;
  const bare = text
    .replace(FULL_WIDTH, (characters) => characters.normalize('NFKC'))
    .replace(CURRENCY, '')
    .trim()
    .replace(/^[−–]/, '-')
    .replace(/^\((.*)\)$|^([\d.,]+)-$/, '-$1$2');
  const [, sign, whole = '', fraction = '', exponent = 0, suffix = ''] = SPELLINGS[mark].exec(bare) ?? [];
  if (whole === '' && fraction === '') return Number.NaN;
  const power = Number(exponent) + (SUFFIX_POWERS[suffix.toLowerCase()] ?? 0);
  return Number(`${sign}0${whole.replace(/\D/g, '')}.${fraction}e${power}`);
}

/** Matches the ways in which spreadsheets, pandas and vendors write "no value". */
export const isBlank = (text: string): boolean => /^(?:[-–—]*|#?n\/?a|<na>|nan|null|none)$/i.test(text);
