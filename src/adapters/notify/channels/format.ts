import { createHmac } from 'node:crypto';
import { type Message, SendError, type SendErrorKind } from './channel.ts';
import type { HttpRequest } from './http.ts';

export interface Destination {
  url: URL;
  /** WEBHOOK_SECRET. */
  secret: string | undefined;
  now: number;
}

/** How one service expects its webhook to be called. */
export interface WebhookFormat {
  /** The hosts that are known to use this format. */
  hosts?: RegExp;
  perMinute: number;
  /** The text must arrive as it is: no markup is rendered, and no one is pinged. */
  request(message: Message, to: Destination): HttpRequest;
  /** For a service that reports failure inside a successful reply. */
  errorIn?(reply: Record<string, unknown>): SendError | null;
}

export const hmac = (key: string, data: string, encoding: 'base64' | 'hex'): string =>
  createHmac('sha256', key).update(data).digest(encoding);

/** Feishu and DingTalk answer HTTP 200 with a code, of which 0 is success. */
export function errorOfCode(
  code: unknown,
  description: unknown,
  kinds: Record<number, SendErrorKind>,
): SendError | null {
  if (code === 0) return null;
  if (typeof code !== 'number') return new SendError('retry', 'the reply holds no result code');
  return new SendError(kinds[code] ?? 'refused', `code ${code} ${description ?? ''}`.trim());
}
