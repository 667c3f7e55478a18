import { truncate } from '../../lib/text.ts';

export interface Message {
  /** Names the bot, and says when it happened if that was a while ago. */
  heading: string;
  body: string;
  event: string;
  happenedAt: number;
}

export interface Channel {
  readonly name: 'telegram' | 'webhook';
  /** Kept under the service's own limit, since some answer a flood with a ban. */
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

export class SendError extends Error {
  readonly kind: SendErrorKind;
  readonly details: { status?: number; retryAfterMs?: number };

  constructor(kind: SendErrorKind, message: string, details: { status?: number; retryAfterMs?: number } = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
}

export const textOf = ({ heading, body }: Message): string => `${heading}\n${body}`;

export const byteLength = (text: string): number => Buffer.byteLength(text);

/** As much of `text` as fits in `limit` once escaped. It is cut first, so that no escape is cut in half. */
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
