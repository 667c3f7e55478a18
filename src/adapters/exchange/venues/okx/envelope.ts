// OKX wraps every reply in `{ data: [...] }`. These schemas unwrap all of its rows, or the first.
import * as z from 'zod';

export const rowsOf = <T>(row: z.ZodType<T>) => z.object({ data: z.array(row) }).transform(({ data }) => data);
export const firstOf = <T>(row: z.ZodType<T>) =>
  z.object({ data: z.tuple([row], z.unknown()) }).transform(({ data }) => data[0]);
