import { iso } from '../../../lib/time.ts';
import { fit, textOf } from './channel.ts';
import { hmac, type WebhookFormat } from './format.ts';

export const json: WebhookFormat = {
  perMinute: 60,
  request(message, { url, secret }) {
    const body = JSON.stringify({
      event: message.event,
      time: iso(message.happenedAt),
      text: fit(textOf(message), 4000),
    });
    return {
      url,
      body,
      headers: secret ? { 'x-looptrader-signature': `sha256=${hmac(secret, body, 'hex')}` } : undefined,
    };
  },
};
