import type { Clock } from '../../domain/ports.ts';
import type { Outbox, Waiting } from '../../journal/outbox.ts';
import { messageOf } from '../../lib/errors.ts';
import { HOUR_MS, MINUTE_MS } from '../../lib/time.ts';
import type { Logger } from '../log/logger.ts';
import { type Channel, type Message, retryDelayMs, SendError } from './channels/channel.ts';

/** A refusal may really be an outage, so the message gets further tries, spread over more than an hour. */
const REFUSAL_DELAYS_MS = [MINUTE_MS, 15 * MINUTE_MS, 2 * HOUR_MS];

interface SenderParts {
  channel: Channel;
  /** The outboxes, in the order in which they are emptied. */
  outboxes: () => Outbox[];
  compose: (waiting: Waiting) => Message;
  clock: Clock;
  log: Logger;
}

/** Sends one channel's queued messages, oldest first. It never sleeps: what must wait is left to the next `deliver`. */
export class OutboxSender {
  #round: Promise<void> | null = null;
  #failures = 0;
  #backoff = { from: 0, until: 0 };
  #recentTries: number[] = [];
  /** The write that records the last send. Until it succeeds, that outbox is not read, or the message would repeat. */
  readonly #unrecorded = new Map<Outbox, () => void>();
  readonly #parts: SenderParts;

  constructor(parts: SenderParts) {
    this.#parts = parts;
  }

  deliver(signal: AbortSignal): Promise<void> {
    this.#round ??= this.#sendWhatIsDue(signal).finally(() => {
      this.#round = null;
    });
    return this.#round;
  }

  async idle(): Promise<void> {
    await this.#round;
  }

  async #sendWhatIsDue(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.#maySend()) {
      const due = this.#next();
      if (!due) return;
      await this.#send(due.outbox, due.waiting, signal);
      this.#record(due.outbox);
    }
  }

  #maySend(): boolean {
    const now = this.#parts.clock.now();
    // Both tests allow for a clock that was set back.
    this.#recentTries = this.#recentTries.filter((time) => Math.abs(now - time) < MINUTE_MS);
    const backingOff = now >= this.#backoff.from && now < this.#backoff.until;
    return !backingOff && this.#recentTries.length < this.#parts.channel.perMinute;
  }

  #next(): { outbox: Outbox; waiting: Waiting } | undefined {
    const { channel, clock, outboxes } = this.#parts;
    for (const outbox of outboxes()) {
      try {
        const waiting = this.#record(outbox) && outbox.next(channel.name, clock.now());
        if (waiting) return { outbox, waiting };
      } catch {
        // A damaged journal must not hold up the alert about it, which waits in the next outbox.
      }
    }
  }

  #record(outbox: Outbox): boolean {
    try {
      this.#unrecorded.get(outbox)?.();
      this.#unrecorded.delete(outbox);
      return true;
    } catch {
      return false;
    }
  }

  async #send(outbox: Outbox, waiting: Waiting, signal: AbortSignal): Promise<void> {
    const { channel, clock, compose, log } = this.#parts;
    this.#recentTries.push(clock.now());
    try {
      await channel.send(compose(waiting), signal);
      this.#unrecorded.set(outbox, () => outbox.finish(waiting.id, clock.now()));
      if (this.#failures > 0) log.info(this.#logFields, `Notifications reach the ${channel.name} channel again.`);
      this.#failures = 0;
    } catch (error) {
      if (error instanceof SendError && error.kind === 'refused') this.#refused(outbox, waiting, error);
      else if (!signal.aborted) this.#backOff(error);
    }
  }

  #refused(outbox: Outbox, { id, event, refusals }: Waiting, error: SendError): void {
    const { channel, clock, log } = this.#parts;
    const now = clock.now();
    const delayMs = REFUSAL_DELAYS_MS[refusals];
    this.#unrecorded.set(outbox, () => (delayMs ? outbox.setAside(id, now, now + delayMs) : outbox.finish(id, now)));
    const fate = delayMs ? 'set aside' : 'given up';
    log.warn(
      this.#logFields,
      `The ${channel.name} channel refused a ${event} message, which is ${fate}: ${error.message}`,
    );
  }

  #backOff(error: unknown): void {
    const { channel, clock, log } = this.#parts;
    const now = clock.now();
    this.#backoff = { from: now, until: now + retryDelayMs(++this.#failures, error) };
    const advice = error instanceof SendError && error.kind === 'config' ? ' Run `looptrader doctor`.' : '';
    log[this.#failures === 1 ? 'warn' : 'debug'](
      this.#logFields,
      `The ${channel.name} channel is failing, so its messages wait.${advice} Cause: ${messageOf(error)}`,
    );
  }

  get #logFields() {
    return { event: 'notify', channel: this.#parts.channel.name };
  }
}
