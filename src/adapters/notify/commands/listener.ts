import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../../domain/ports.ts';
import type { Journal } from '../../../journal/journal.ts';
import type { StateKey } from '../../../journal/state.ts';
import { messageOf } from '../../../lib/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';
import type { Logger } from '../../log/logger.ts';
import { retryDelayMs, SendError } from '../channels/channel.ts';
import type { ChatMessage, TelegramBot, Update } from '../channels/telegram.ts';
import type { ChatCommand, ChatReply, Commands } from './commands.ts';

interface ListenerParts {
  bot: TelegramBot;
  chatId: string;
  commands: Commands;
  journal: Journal;
  clock: Clock;
  log: Logger;
}

/** The newest update that was handled. Telegram picks a random id after a quiet week, so the id alone does not order them. */
const LAST_TAKEN: StateKey<{ id: number; date: number }> = 'telegram_last_update';

const LONG_POLL_SECONDS = 25;
const MIN_POLL_GAP_MS = 250;
const FULL_PAGE = 100;
/** A command that an outage held up for longer may no longer be wanted. */
const MAX_AGE_MS = 2 * MINUTE_MS;
const COMMAND = /^\/(\w+)(?:@(\w+))?(?:\s+(.*))?$/s;
const LOG_FIELDS = { event: 'notify', channel: 'telegram' };

const ADVICE: Record<number, string> = {
  401: ' Check TELEGRAM_BOT_TOKEN.',
  409: ' Another program reads this bot: give each daemon a bot of its own.',
};

/** Long-polls Telegram for the configured chat's commands. */
export class Listener {
  #offset: number | undefined;
  #username: string | undefined;
  /** True until the updates that were sent while the daemon was down have been read. */
  #inBacklog = true;
  readonly #parts: ListenerParts;

  constructor(parts: ListenerParts) {
    this.#parts = parts;
  }

  /** Resolves only once `signal` is aborted, and never throws. */
  async run(signal: AbortSignal): Promise<void> {
    const { log } = this.#parts;
    let failures = 0;
    while (!signal.aborted) {
      let pauseMs: number;
      try {
        // The gap keeps a server that ignores the long poll's timeout from being flooded.
        pauseMs = (await this.#poll(signal)) ? 0 : MIN_POLL_GAP_MS;
        if (failures > 0) log.info(LOG_FIELDS, 'Telegram commands work again.');
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        pauseMs = retryDelayMs(++failures, error);
        const advice = (error instanceof SendError && ADVICE[error.details.status ?? 0]) || '';
        const sentence = `Telegram commands cannot be read.${advice} Cause: ${messageOf(error)}`;
        log[failures === 1 ? 'warn' : 'debug'](LOG_FIELDS, sentence);
      }
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  /** Returns true if the next poll may follow at once, because this one was the first or was answered in the chat. */
  async #poll(signal: AbortSignal): Promise<boolean> {
    const { bot, clock, commands } = this.#parts;
    const wasBacklog = this.#inBacklog;
    this.#username ??= await bot.username(signal);
    const { updates, serverTime } = await bot.updates(this.#offset, wasBacklog ? 0 : LONG_POLL_SECONDS, signal);
    const oldestFresh = (serverTime ?? clock.now()) - MAX_AGE_MS;
    const newest = updates.at(-1);
    // Once confirmed, the offset is dropped: kept, it would swallow updates whose ids began anew below it.
    this.#offset = newest && newest.update_id + 1;
    this.#inBacklog &&= updates.length >= FULL_PAGE;

    const answers: ChatReply[] = [];
    const late: ChatCommand[] = [];
    for (const update of updates) {
      const { message } = update;
      const command = message && this.#commandIn(message);
      if (!command || !this.#take(update, message.date)) continue;
      if (wasBacklog || message.date * SECOND_MS < oldestFresh) late.push(command);
      else answers.push(commands.answer(command));
    }
    if (late.length > 0) answers.unshift(commands.decline(late));
    for (const answer of answers) await this.#reply(answer, signal);
    return answers.length > 0 || (wasBacklog && !this.#inBacklog);
  }

  #commandIn({ chat, from, text, forward_origin, sender_chat }: ChatMessage): ChatCommand | null {
    if (String(chat.id) !== this.#parts.chatId || forward_origin) return null;
    const [, name, addressee, argument = ''] = COMMAND.exec(text.trim()) ?? [];
    if (!name || (addressee && addressee.toLowerCase() !== this.#username?.toLowerCase())) return null;
    return { name: name.toLowerCase(), argument, userId: sender_chat ? undefined : from?.id };
  }

  /** Marks an update before it is acted on, so that a crash cannot repeat it. Returns false if it was already marked. */
  #take({ update_id: id }: Update, date: number): boolean {
    const { journal, log } = this.#parts;
    try {
      const last = journal.state.get(LAST_TAKEN);
      if (last && id <= last.id && date <= last.date) return false;
      journal.state.set(LAST_TAKEN, { id, date });
    } catch (error) {
      // Commands must work without the journal. The offset and the backlog rule also prevent a repeat.
      log.debug(LOG_FIELDS, `A Telegram command could not be marked as taken: ${messageOf(error)}`);
    }
    return true;
  }

  async #reply({ text, trusted }: ChatReply, signal: AbortSignal): Promise<void> {
    const { bot, chatId, log } = this.#parts;
    await bot.say(chatId, text, { trusted, signal }).catch((error) => {
      if (!signal.aborted) log.warn(LOG_FIELDS, `The reply to a Telegram command was lost: ${messageOf(error)}`);
    });
  }
}
