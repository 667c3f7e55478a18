// What all notification channels share: the message, the errors of sending, and length limits.
import { backoffMs } from '../../../lib/retry.ts';
import { truncate } from '../../../lib/text.ts';
import { MINUTE_MS, SECOND_MS } from '../../../lib/time.ts';

export interface Message {
  /** Names the bot, and says when it happened if that was a while ago. */
  heading: string;
  body: string;
  event: string;
  happenedAt: number;
}

export interface Channel {
  readonly name: 'telegram' | 'webhook';
  /** The most messages to send in a minute. It stays under the service's limit, because some answer a flood with a ban. */
  readonly perMinute: number;
  /** Throws `SendError`. */
  send(message: Message, signal?: AbortSignal): Promise<void>;
}

/** What the sender should do about a failure. */
export type SendErrorKind =
  /** The service is down or busy: try again later. */
  | 'retry'
  /** The token, URL or chat is wrong. Every message would fail, so all wait until a person has fixed it. */
  | 'config'
  /** The service will not take this message, though it may take others. */
  | 'refused';

/** A failed attempt to send a notification. Its `kind` says whether to try again. */
export class SendError extends Error {
  readonly kind: SendErrorKind;
  readonly details: { status?: number; retryAfterMs?: number };

  constructor(kind: SendErrorKind, message: string, details: { status?: number; retryAfterMs?: number } = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
}

/** How long to wait after `failures` in a row: 2 s, doubling to 2 min, or longer if the service asked for that. */
export const retryDelayMs = (failures: number, error: unknown): number =>
  backoffMs(failures - 1, 2 * SECOND_MS, 2 * MINUTE_MS, error instanceof SendError ? error.details.retryAfterMs : 0);

export const textOf = ({ heading, body }: Message): string => `${heading}\n${body}`;

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** Returns as much of `text` as fits in `limit` once escaped. Cutting comes first, so no escape is split. */
export function fit(
  text: string,
  limit: number,
  escaped = (plain: string) => plain,
  sizeOf = (sent: string) => sent.length,
): string {
  let chars = Math.min(text.length, limit);
  for (;;) {
    const candidate = escaped(truncate(text, chars));
    const size = sizeOf(candidate);
    if (size <= limit) return candidate;
    chars = Math.floor((chars * limit) / size);
  }
}
