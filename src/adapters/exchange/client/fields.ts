// Schemas for the numbers and ids in a venue's replies.
import * as z from 'zod';

/** Accepts a number, bare or quoted. It refuses an empty string, which `Number` would read as 0. */
export const decimal = z
  .union([z.number(), z.string().regex(/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i)])
  .transform(Number)
  .pipe(z.number());

export const positive = decimal.pipe(z.number().positive());

export const decimalOrBlank = z.union([decimal, z.literal('').transform(() => undefined)]).optional();

/** For figures that are only displayed. A zero, blank or unreadable value becomes null. */
export const positiveOrNull = positive.nullable().catch(null);

/** ccxt quotes a reply's numbers when one of them is too long for a double, so an id comes either way. */
export const identifier = z.union([z.string().min(1), z.int()]).transform(String);

export const identifierOrBlank = z.union([identifier, z.literal('')]).nullish();
