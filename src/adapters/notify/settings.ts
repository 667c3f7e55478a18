// Reads the notification settings. A channel that is not set up gives null, and no error quotes a secret.
import type { Env } from '../../config/env.ts';
import { CHAT_ID } from '../../config/notify.ts';
import type { Config } from '../../config/schema.ts';
import { InputError } from '../../lib/errors.ts';
import type { Fetch } from './channels/http.ts';
import { TelegramBot } from './channels/telegram.ts';
import { formatOfHost, type WebhookSettings } from './channels/webhook.ts';

export interface TelegramSettings {
  bot: TelegramBot;
  /** Missing until the person has looked it up, which takes the token. */
  chatId: string | undefined;
}

export function telegramSettings(config: Config, env: Env, fetch: Fetch): TelegramSettings | null {
  const { api_root, chat_id: chatId = env.TELEGRAM_CHAT_ID } = config.notify.telegram;
  // Telegram's own examples show the token inside a URL, after "bot".
  const token = env.TELEGRAM_BOT_TOKEN?.replace(/^bot(?=\d+:)/, '');
  if (!token) return null;
  if (!/^[\w:-]+$/.test(token)) {
    throw new InputError('TELEGRAM_BOT_TOKEN must be the token alone, as @BotFather gave it, such as 123456:ABC-def.');
  }
  if (chatId !== undefined && !CHAT_ID.test(chatId)) {
    throw new InputError("TELEGRAM_CHAT_ID must be a chat's number. Remove it, and `looptrader doctor` shows yours.");
  }
  return { bot: new TelegramBot(api_root, token, fetch), chatId };
}

/** A private chat has its user's own id, which is positive. Groups and channels have negative ids or names. */
export const isPrivateChat = (chatId: string): boolean => /^\d+$/.test(chatId);

export function webhookSettings(config: Config, env: Env): WebhookSettings | null {
  const url = urlFrom(env, 'WEBHOOK_URL');
  return url && { url, format: config.notify.webhook.format ?? formatOfHost(url), secret: env.WEBHOOK_SECRET };
}

/** Throws `InputError` for a malformed token or URL. It sends and writes nothing. */
export const notifySettings = (config: Config, env: Env, fetch: Fetch = globalThis.fetch) => ({
  telegram: telegramSettings(config, env, fetch),
  webhook: webhookSettings(config, env),
  heartbeatUrl: urlFrom(env, 'HEARTBEAT_URL'),
});

export function urlFrom(env: Env, name: 'WEBHOOK_URL' | 'HEARTBEAT_URL'): URL | null {
  const given = env[name];
  if (!given) return null;
  if (/^https?:\/\//i.test(given) && URL.canParse(given)) return new URL(given);
  throw new InputError(`${name} must be a whole URL, beginning with https:// or http://.`);
}
