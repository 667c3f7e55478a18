import * as z from 'zod';
import { SECOND_MS } from '../../../lib/time.ts';
import { type Channel, fit, SendError, textOf } from './channel.ts';
import { errorOf, type Fetch, fieldsOf, request } from './http.ts';

const envelopeSchema = z.object({
  ok: z.boolean().catch(false),
  result: z.unknown().optional(),
  description: z.string().catch(''),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).catch({}),
});

const messageSchema = z.object({
  date: z.number(),
  chat: z.object({ id: z.number(), title: z.string().optional(), first_name: z.string().optional() }),
  from: z.object({ id: z.number() }).optional(),
  /** Set for an anonymous administrator or a channel. `from` is then a stand-in that all of them share. */
  sender_chat: z.unknown().optional(),
  text: z.string().default(''),
  forward_origin: z.unknown().optional(),
});

const updatesSchema = z.array(z.object({ update_id: z.number(), message: messageSchema.optional().catch(undefined) }));

const membersSchema = z.array(
  z.object({ user: z.object({ id: z.number(), is_bot: z.boolean(), first_name: z.string() }) }),
);

export type ChatMessage = z.infer<typeof messageSchema>;
export type Update = z.infer<typeof updatesSchema>[number];

const MAX_CHARS = 4096;
const MAX_ENTITIES = 100;
/** Even in plain text, Telegram makes @names, /commands and addresses live. It leaves code spans alone. */
const LIVE_TEXT = /\b\w+:\/\/\S+|(?<![\w/])[@/][a-z][\w@]*|\b[\w-]{1,63}(?:\.[a-z][\w-]+)+(?:\/\S*)?/gi;
/** These errors concern the chat, but Telegram gives them the same status as a bad message. */
const CHAT_ERROR = /chat not found|chat_id|upgraded to a supergroup|rights|peer_id_invalid/i;

/** A client for the few methods of Telegram's Bot API that the daemon uses. Each throws `SendError`. */
export class TelegramBot {
  readonly #apiRoot: string;
  readonly #token: string;
  readonly #fetch: Fetch;

  constructor(apiRoot: string, token: string, fetch: Fetch) {
    this.#apiRoot = apiRoot;
    this.#token = token;
    this.#fetch = fetch;
  }

  /** `trusted` text is all our own, so its /commands may stay tappable. */
  async say(chatId: string, whole: string, options: { trusted?: boolean; signal?: AbortSignal } = {}): Promise<void> {
    const text = fit(whole, MAX_CHARS);
    const entities = options.trusted ? [] : inertSpans(text);
    const message = { chat_id: chatId, text, entities, link_preview_options: { is_disabled: true } };
    await this.#call('sendMessage', message, options.signal);
  }

  /** An `offset` confirms the updates before it. `serverTime` is Telegram's own clock, which dates its messages. */
  async updates(offset: number | undefined, waitSeconds: number, signal?: AbortSignal) {
    const query = { offset, timeout: waitSeconds, allowed_updates: ['message'] };
    const { result, serverTime } = await this.#call('getUpdates', query, signal, (waitSeconds + 10) * SECOND_MS);
    const parsed = updatesSchema.safeParse(result);
    if (!parsed.success) throw new SendError('retry', 'the list of updates is unreadable');
    return { updates: parsed.data, serverTime };
  }

  async username(signal?: AbortSignal): Promise<string> {
    const { result } = await this.#call('getMe', {}, signal);
    return z.object({ username: z.string() }).catch({ username: '' }).parse(result).username;
  }

  async isChannel(chatId: string): Promise<boolean> {
    const { result } = await this.#call('getChat', { chat_id: chatId });
    return z.object({ type: z.literal('channel') }).safeParse(result).success;
  }

  /** The people, and not the bots, who administer a group. */
  async administrators(chatId: string) {
    const { result } = await this.#call('getChatAdministrators', { chat_id: chatId });
    const members = membersSchema.catch([]).parse(result);
    return members.map(({ user }) => user).filter(({ is_bot }) => !is_bot);
  }

  async #call(method: string, payload: object, signal?: AbortSignal, timeoutMs?: number) {
    const url = new URL(`${this.#apiRoot.replace(/\/+$/, '')}/bot${this.#token}/${method}`);
    const reply = await request(this.#fetch, { url, body: JSON.stringify(payload), timeoutMs }, signal);
    const { ok, result, description, parameters } = envelopeSchema.parse(fieldsOf(reply));
    if (ok) return { result, serverTime: Date.parse(reply.headers.get('date') ?? '') || null };

    const moved = parameters.migrate_to_chat_id ? `; its id is now ${parameters.migrate_to_chat_id}` : '';
    const error = errorOf(reply, description + moved, parameters.retry_after);
    if (!description) throw new SendError('retry', `${error.message}, not from Telegram`, error.details);
    throw CHAT_ERROR.test(description) ? new SendError('config', error.message, error.details) : error;
  }
}

export function inertSpans(text: string) {
  const spans = [...text.matchAll(LIVE_TEXT)].map((match) => ({ offset: match.index, length: match[0].length }));
  const covered = spans.length > MAX_ENTITIES ? [{ offset: 0, length: text.length }] : spans;
  return covered.map((span) => ({ type: 'code', ...span }));
}

export const telegramChannel = (bot: TelegramBot, chatId: string): Channel => ({
  name: 'telegram',
  // A group takes 20, replies to commands included.
  perMinute: 15,
  send: (message, signal) => bot.say(chatId, textOf(message), { signal }),
});
