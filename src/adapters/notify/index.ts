import type { Settings } from '../../config/load.ts';
import type { LoopEvent } from '../../domain/events.ts';
import type { Clock } from '../../domain/ports.ts';
import type { Setup } from '../../domain/setup.ts';
import { Journal } from '../../journal/journal.ts';
import { Outbox, type Waiting } from '../../journal/outbox.ts';
import { messageOf } from '../../lib/errors.ts';
import { type Redact, redactor } from '../../lib/secrets.ts';
import { truncate } from '../../lib/text.ts';
import { HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import { describeInLines, headingOf } from '../../messages/describe.ts';
import { wordsFor } from '../../messages/words.ts';
import type { Logger } from '../log/logger.ts';
import type { Channel, Message } from './channels/channel.ts';
import type { Fetch } from './channels/http.ts';
import { telegramChannel } from './channels/telegram.ts';
import { webhookChannel } from './channels/webhook.ts';
import { Commands, type ObeyUnstored } from './commands/commands.ts';
import { Listener } from './commands/listener.ts';
import { createHeartbeat } from './heartbeat.ts';
import { OutboxSender } from './outbox-sender.ts';
import { foldOf, isSent } from './policy.ts';
import { isPrivateChat, notifySettings, type TelegramSettings } from './settings.ts';
import { takeDueSummary } from './summary.ts';

export { checkNotifiers } from './check.ts';

interface NotifierParts extends Settings {
  setup: Setup;
  journal: Journal;
  clock: Clock;
  log: Logger;
  fetch?: Fetch;
}

/** No channel takes a longer message. */
const MAX_TEXT_CHARS = 4096;
const LATE_AFTER_MS = MINUTE_MS;
const PRUNE_EVERY_MS = HOUR_MS;

/** Throws `InputError` for a malformed token or URL. After that, no method throws. */
export const createNotifier = (parts: NotifierParts): Notifier => new Notifier(parts);

/** Queues a message for each event, sends the queue to each channel, and takes commands from Telegram. */
export class Notifier {
  readonly #redact: Redact;
  readonly #telegram: TelegramSettings | null;
  readonly #channels: Channel[] = [];
  readonly #senders: OutboxSender[];
  readonly #heartbeat: ((signal: AbortSignal) => Promise<void>) | null;
  readonly #outbox: Outbox;
  /** An outbox in memory, so that alerts still go out while the journal cannot be written. */
  #spare: Outbox | null = null;
  #running = new AbortController();
  #listening: Promise<void> | null = null;
  #prunedAt = 0;
  readonly #parts: NotifierParts;

  constructor(parts: NotifierParts) {
    this.#parts = parts;
    const { config, env, journal, clock, log, fetch = globalThis.fetch } = parts;
    this.#redact = redactor(env, config);
    this.#outbox = journal.store(Outbox);
    const { telegram, webhook, heartbeatUrl } = notifySettings(config, env, fetch);
    this.#telegram = telegram;
    if (telegram?.chatId) this.#channels.push(telegramChannel(telegram.bot, telegram.chatId));
    if (webhook) this.#channels.push(webhookChannel(webhook, clock, fetch));

    const outboxes = () => (this.#spare ? [this.#outbox, this.#spare] : [this.#outbox]);
    const compose = (waiting: Waiting) => this.#compose(waiting);
    this.#senders = this.#channels.map((channel) => new OutboxSender({ channel, outboxes, compose, clock, log }));
    this.#heartbeat = heartbeatUrl && createHeartbeat(heartbeatUrl, { clock, log, fetch });
  }

  /** Queues an event's message. Inside a transaction, it is stored or lost together with the event's own records. */
  enqueue(event: LoopEvent): void {
    const { clock, config, setup } = this.#parts;
    const channels = this.#channels;
    if (channels.length === 0 || !isSent(event, config.notify.mute)) return;
    const text = this.#storable(describeInLines(event, setup));
    const notice = { event: nameOf(event), happenedAt: timeOf(event) ?? clock.now(), text, fold: foldOf(event) };
    try {
      // A damaged outbox may take a message and never give it back.
      for (const { name } of channels) this.#outbox.next(name, clock.now());
      this.#outbox.add(channels, notice);
    } catch {
      this.#attempt('A notification could not be queued', () => {
        this.#spare ??= new Journal().store(Outbox);
        this.#spare.add(channels, notice);
      });
    }
  }

  /** Resolves when each channel has sent all that it may for now. */
  async deliver(): Promise<void> {
    if (this.#channels.length === 0) return;
    const { signal } = this.#running;
    // The caller may be inside a transaction, which is over by the time this goes on.
    await Promise.resolve();
    this.#attempt('The daily summary could not be queued', () => this.#queueSummary());
    this.#attempt('The outbox could not be pruned', () => this.#prune());
    const failed = (error: unknown) => this.#note('The outbox could not be read', error);
    await Promise.all(this.#senders.map((sender) => sender.deliver(signal).catch(failed)));
  }

  /** Starts taking Telegram commands, until `stop`. */
  listen(obeyUnstored?: ObeyUnstored): void {
    const { config, setup, journal, clock, log } = this.#parts;
    if (!this.#telegram) return;
    const { bot, chatId } = this.#telegram;
    if (!chatId) log.warn({ event: 'notify' }, 'Telegram has no chat id, so it is off. Run `looptrader doctor`.');
    if (!chatId || !config.notify.telegram.commands) return;
    const steerers = isPrivateChat(chatId) ? 'anyone' : config.notify.telegram.user_ids;
    if (steerers.length === 0) {
      log.warn(
        { event: 'notify' },
        'Nobody may steer from this Telegram chat, since notify.telegram.user_ids is empty.',
      );
    }
    const [redact, guardEveryMs] = [this.#redact, config.guard_interval];
    const commands = new Commands({ setup, journal, clock, log, redact, guardEveryMs, steerers, obeyUnstored });
    this.#listening ??= new Listener({ bot, chatId, commands, journal, clock, log }).run(this.#running.signal);
  }

  async heartbeat(): Promise<void> {
    await this.#heartbeat?.(this.#running.signal);
  }

  /** Aborts every request under way. What was not sent stays queued, and a last `deliver` may still follow. */
  async stop(): Promise<void> {
    const endings = [this.#listening, ...this.#senders.map((sender) => sender.idle())];
    this.#running.abort();
    this.#running = new AbortController();
    this.#listening = null;
    await Promise.allSettled(endings);
  }

  #storable(lines: string[]): string {
    return truncate(this.#redact(lines.join('\n')), MAX_TEXT_CHARS);
  }

  #compose({ event, happenedAt, text, times }: Waiting): Message {
    const { clock, setup } = this.#parts;
    const words = wordsFor(setup);
    const late = clock.now() - happenedAt > LATE_AFTER_MS;
    const notes = [headingOf(setup), late && words.happenedAt(happenedAt), times > 1 && words.repeated(times)];
    return { heading: notes.filter(Boolean).join(' · '), body: text, event, happenedAt };
  }

  #queueSummary(): void {
    const { config, journal, setup, clock } = this.#parts;
    const happenedAt = clock.now();
    takeDueSummary(journal, setup, config.notify.daily_summary, happenedAt, (lines) =>
      this.#outbox.add(this.#channels, { event: 'summary', happenedAt, text: this.#storable(lines) }),
    );
  }

  #prune(): void {
    const now = this.#parts.clock.now();
    if (Math.abs(now - this.#prunedAt) < PRUNE_EVERY_MS) return;
    this.#prunedAt = now;
    this.#spare?.prune(now);
    this.#outbox.prune(now);
  }

  #attempt(failure: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#note(failure, error);
    }
  }

  /** Logs at debug level only, because a failing journal has its own alert and this would repeat every second. */
  #note(failure: string, error: unknown): void {
    this.#parts.log.debug({ event: 'notify' }, `${failure}: ${messageOf(error)}`);
  }
}

/** Returns the JSON webhook's name for an event. An entry's message stands for its fills. */
const nameOf = ({ type }: LoopEvent): string => (type === 'entry' ? 'fill' : type);

/** Returns when a trade's event happened, which is long ago if a stop fired while the daemon was down. */
function timeOf(event: LoopEvent): number | undefined {
  if (event.type === 'entry') return event.time;
  return event.type === 'close' ? event.trade.closedAt : undefined;
}
