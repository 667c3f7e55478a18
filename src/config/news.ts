import * as z from 'zod';
import { section, url } from './values.ts';

export const newsSection = section({
  feeds: z.array(url(), { error: 'a list of RSS or Atom URLs' }).optional(),
});
