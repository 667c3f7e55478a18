import * as z from 'zod';
import { section, whole } from './values.ts';

export const webSection = section({
  port: z.union([z.literal(false), whole(1, 65_535)], { error: 'a port from 1 to 65535, or false' }).default(8787),
});
