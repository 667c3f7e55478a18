import type { Clock } from '../../domain/ports.ts';
import type { Outbox, Waiting } from '../../journal/outbox.ts';
import { messageOf } from '../../lib/errors.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { Logger } from '../log/logger.ts';
import { type Channel, type Message, SendError } from './channel.ts';

const FIRST_BACKOFF_MS = 2 * SECOND_MS;
const MAX_BACKOFF_MS = 2 * MINUTE_MS;
const MAX_RETRY_AFTER_MS = HOUR_MS;
/** A refusal may be an outage in disguise, so the message gets further tries, spread over more than an hour. */
const REFUSAL_DELAYS_MS = [MINUTE_MS, 15 * MINUTE_MS, 2 * HOUR_MS];

export function backoffMs(failures: number, error: unknown): number {
  const askedMs = error instanceof SendError ? (error.details.retryAfterMs ?? 0) : 0;
  const ownMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
  return Math.max(ownMs, Math.min(askedMs, MAX_RETRY_AFTER_MS));
}

interface Parts {
  channel: Channel;
  /** Emptied in this order. */
  outboxes: () => Outbox[];
  compose: (waiting: Waiting) => Message;
  clock: Clock;
  log: Logger;
}

/** Carries one channel's messages out, one at a time and oldest first. It never sleeps: the next `deliver` goes on. */
export class OutboxSender {
  #round: Promise<void> | null = null;
  #failures = 0;
  #retryAt = 0;
  #recentTries: number[] = [];
  /** Writes down what came of the last send. Until that works nothing more is read, or it would be sent again. */
  readonly #unrecorded = new Map<Outbox, () => void>();
  readonly #parts: Parts;

  constructor(parts: Parts) {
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
    const backingOff = now < this.#retryAt && this.#retryAt - now <= MAX_RETRY_AFTER_MS;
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
    this.#retryAt = clock.now() + backoffMs(++this.#failures, error);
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
