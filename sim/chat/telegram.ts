import { EventEmitter, once } from 'node:events';
import type { Call, Verdict } from './wire.ts';

export const BOT_TOKEN = '123456:simulated-bot-token';
export const BOT_NAME = 'looptrader_sim_bot';
export const CHAT_ID = 424242;
export const GROUP_ID = -1001234567890;
export const CHANNEL_ID = -1009876543210;

const PAGE = 100;
const CHAT_TYPES = new Map([
  [CHAT_ID, 'private'],
  [GROUP_ID, 'supergroup'],
  [CHANNEL_ID, 'channel'],
]);
const BOT = { id: 123456, is_bot: true, first_name: 'looptrader', username: BOT_NAME };
const ADMINISTRATORS = [
  { status: 'creator', user: { id: CHAT_ID, is_bot: false, first_name: 'Owner' } },
  { status: 'administrator', user: BOT },
];

const refusal = (status: number, description: string): Verdict => ({
  status,
  body: { ok: false, error_code: status, description },
});
const success = (result: unknown): Verdict => ({ status: 200, body: { ok: true, result } });

/** One bot of the Bot API, known to one private chat, one group and one channel. */
export class Telegram {
  nextUpdateId = 1000;
  #updates: { update_id: number; message: object }[] = [];
  readonly #arrivals = new EventEmitter();
  readonly #token: string;
  readonly #now: () => number;

  constructor(token: string, now: () => number) {
    this.#token = token;
    this.#now = now;
  }

  /** A person writes to the bot. `fields` overrides those of the message, such as `chat`, `from` or `date`. */
  write(text: string, fields: object = {}): void {
    const message = {
      message_id: this.nextUpdateId,
      date: Math.floor(this.#now() / 1000),
      chat: { id: CHAT_ID, type: 'private', first_name: 'Owner' },
      from: { id: CHAT_ID },
      text,
      ...fields,
    };
    this.#updates.push({ update_id: this.nextUpdateId++, message });
    this.#arrivals.emit('update');
  }

  /** How many updates the bot has not confirmed. */
  get unconfirmed(): number {
    return this.#updates.length;
  }

  async answer({ url, body }: Call, hungUp: AbortSignal): Promise<Verdict> {
    const [, bot, method] = url.pathname.split('/');
    if (bot !== `bot${this.#token}`) return refusal(401, 'Unauthorized');
    const params = JSON.parse(body || '{}');
    if (method === 'getMe') return success(BOT);
    if (method === 'getUpdates') return success(await this.#poll(params, hungUp));
    const type = CHAT_TYPES.get(Number(params.chat_id));
    if (!type) return refusal(400, 'Bad Request: chat not found');
    if (method === 'getChat') return success({ id: Number(params.chat_id), type });
    if (method === 'getChatAdministrators') return success(ADMINISTRATORS);
    return method === 'sendMessage' ? this.#send(params) : refusal(404, 'Not Found');
  }

  #send({ text = '' }: { text?: string }): Verdict {
    if (text.trim() === '') return refusal(400, 'Bad Request: message text is empty');
    if (text.length > 4096) return refusal(400, 'Bad Request: message is too long');
    return { ...success({ message_id: 1 }), shown: text };
  }

  async #poll({ offset = 0, timeout = 0 }, hungUp: AbortSignal) {
    this.#updates = this.#updates.filter((update) => update.update_id >= offset);
    if (this.#updates.length === 0 && timeout > 0) {
      const timer = setTimeout(() => this.#arrivals.emit('update'), timeout * 1000);
      await once(this.#arrivals, 'update', { signal: hungUp }).catch(() => {});
      clearTimeout(timer);
    }
    return this.#updates.slice(0, PAGE);
  }
}
