// Formats numbers for people, in the same way in logs, tables, messages and the page.

/** Like `toFixed`, but a small negative number gives 0.00 and not -0.00. */
export const fixed = (value: number, digits: number): string => value.toFixed(digits).replace(/^-(?=[0.]+$)/, '');

export const money = (amount: number): string => fixed(amount, 2);

export function signed(amount: number, digits = 2): string {
  const size = Math.abs(amount).toFixed(digits);
  return `${amount < 0 && Number(size) > 0 ? '-' : '+'}${size}`;
}

export const percent = (pct: number, digits = 1): string => `${fixed(pct, digits)}%`;

/** Formats a price or quantity to seven significant digits, never in exponent form: 67835.2, 0.00001996. */
export function formatNumber(value: number): string {
  if (value === 0) return '0';
  const decimals = Math.min(20, Math.max(0, 6 - Math.floor(Math.log10(Math.abs(value)))));
  return decimals === 0 ? value.toFixed(0) : value.toFixed(decimals).replace(/\.?0+$/, '');
}

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;
