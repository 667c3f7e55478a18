import { EventEmitter, once } from 'node:events';
import type { Call, Verdict } from './wire.ts';

export const BOT_TOKEN = '123456:simulated-bot-token';
export const BOT_NAME = 'looptrader_sim_bot';
export const CHAT_ID = 424242;

const PAGE = 100;

const refusal = (status: number, description: string): Verdict => ({
  status,
  body: { ok: false, error_code: status, description },
});
const success = (result: unknown): Verdict => ({ status: 200, body: { ok: true, result } });

/** One bot of the Bot API, known to one chat. */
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
    if (method === 'getMe') return success({ id: 123456, is_bot: true, username: BOT_NAME });
    if (method === 'getUpdates') return success(await this.#poll(params, hungUp));
    return method === 'sendMessage' ? this.#send(params) : refusal(404, 'Not Found');
  }

  #send({ chat_id, text = '' }: { chat_id?: unknown; text?: string }): Verdict {
    if (Number(chat_id) !== CHAT_ID) return refusal(400, 'Bad Request: chat not found');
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
