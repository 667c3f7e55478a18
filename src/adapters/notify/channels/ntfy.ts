import { byteLength, fit, textOf } from './channel.ts';
import type { WebhookFormat } from './format.ts';

/** A body of 4,096 bytes or more would arrive as an attachment. */
const MAX_BYTES = 4000;

export const ntfy: WebhookFormat = {
  hosts: /(?:^|\.)ntfy\./,
  perMinute: 12,
  request: (message, { url, secret }) => ({
    url,
    body: fit(textOf(message), MAX_BYTES, undefined, byteLength),
    headers: { 'content-type': 'text/plain; charset=utf-8', ...(secret && { authorization: `Bearer ${secret}` }) },
  }),
};
