import { fit, textOf } from './channel.ts';
import { errorOfCode, hmac, type WebhookFormat } from './format.ts';

export const dingtalk: WebhookFormat = {
  hosts: /(?:^|\.)dingtalk\.com$/,
  // More than 20 messages in a minute bring a ten-minute ban.
  perMinute: 15,
  request(message, { url, secret, now }) {
    if (secret) {
      url.searchParams.set('timestamp', String(now));
      url.searchParams.set('sign', hmac(secret, `${now}\n${secret}`, 'base64'));
    }
    return { url, body: JSON.stringify({ msgtype: 'text', text: { content: fit(textOf(message), 4000) } }) };
  },
  errorIn: ({ errcode, errmsg }) =>
    errorOfCode(errcode, errmsg, {
      [-1]: 'retry',
      130101: 'retry',
      410100: 'retry',
      300001: 'config',
      300005: 'config',
      310000: 'config',
    }),
};
