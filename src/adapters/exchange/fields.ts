import * as z from 'zod';

/** A number, bare or quoted. An empty string, which `Number` would read as 0, is not one. */
export const decimal = z
  .union([z.number(), z.string().regex(/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i)])
  .transform(Number)
  .pipe(z.number());

export const positive = decimal.pipe(z.number().positive());

export const decimalOrBlank = z.union([decimal, z.literal('').transform(() => undefined)]).optional();

/** A figure that is only descriptive. Zero, blank and unreadable all mean that there is none. */
export const positiveOrNull = positive.nullable().catch(null);

/** ccxt quotes a reply's numbers when one of them is too long for a double, so an id comes either way. */
export const identifier = z.union([z.string().min(1), z.int()]).transform(String);

export const identifierOrBlank = z.union([identifier, z.literal('')]).nullish();
