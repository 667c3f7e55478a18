import * as z from 'zod';
import { choice, duration, section, text, url } from './values.ts';

const FEEDS = 'a list of up to 30 RSS or Atom URLs';
const QUERIES = 'a list of 1 to 5 search queries';

export const newsSection = section({
  feeds: z.array(url(), { error: FEEDS }).max(30, { error: FEEDS }).optional(),
  every: duration('1m', '1d').prefault('5m'),
  search: choice('google', 'brave', 'tavily').optional(),
  queries: z
    .array(text().max(400, { error: 'at most 400 characters' }), { error: QUERIES })
    .min(1, { error: QUERIES })
    .max(5, { error: QUERIES })
    .optional(),
  search_every: duration('5m', '1d').prefault('1h'),
  down_after: duration('0s', '7d').prefault('2h'),
});
