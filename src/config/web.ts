import * as z from 'zod';
import { section, text, whole } from './values.ts';

const hostname = text()
  .toLowerCase()
  .regex(/^[\w.-]+$/, { error: 'a host name such as bot.example.com, with no http:// and no port' });

export const webSection = section({
  port: z.union([z.literal(false), whole(1, 65_535)], { error: 'a port from 1 to 65535, or false' }).default(8787),
  host: text().default('127.0.0.1'),
  hostnames: z.array(hostname, { error: 'a list of host names' }).default([]),
});
