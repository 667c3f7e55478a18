// The schema of the configuration's `notify` section.
import * as z from 'zod';
import { choice, flag, section, url } from './values.ts';

/** A chat's number, negative for a group, or a public channel's @name. */
export const CHAT_ID = /^(?:-?\d+|@\w+)$/;

const chatIdError = "a chat's number, such as 123456789 or -1001234567890";
const chatId = z.preprocess(
  (value) => (typeof value === 'number' ? String(value) : value),
  z.string({ error: chatIdError }).trim().regex(CHAT_ID, { error: chatIdError }),
);

const userIdError = "a Telegram user's number, such as 123456789, and not a name";
const userId = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int({ error: userIdError }).positive({ error: userIdError }),
);

/** A list, which may also be written as one value or as words between commas. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (typeof value === 'string' ? value.trim().split(/[\s,]+/) : [value].flat()), z.array(item));

const messageKind = choice('entry', 'exit', 'stop', 'blocked', 'playbook', 'breaker', 'control', 'daemon', 'outage');
export type MessageKind = z.infer<typeof messageKind>;

const summaryError = 'a UTC time of day such as "08:00", or false';
const timeOfDay = z.string({ error: summaryError }).regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, { error: summaryError });

export const notifySection = section({
  telegram: section({
    chat_id: chatId.optional(),
    user_ids: listOf(userId).default([]),
    commands: flag().default(true),
    api_root: url().default('https://api.telegram.org'),
  }),
  webhook: section({
    format: choice('discord', 'slack', 'feishu', 'dingtalk', 'ntfy', 'json').optional(),
  }),
  mute: listOf(messageKind).default([]),
  daily_summary: z.union([z.literal(false), timeOfDay], { error: summaryError }).default('00:00'),
});
