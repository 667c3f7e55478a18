import { SECOND_MS } from '../../../lib/time.ts';
import { fit, textOf } from './channel.ts';
import { errorOfCode, hmac, type WebhookFormat } from './format.ts';

/** Feishu reads `<at>` tags and `[links](…)` in text and has no escape for them, so look-alike brackets stand in. */
const defused = (text: string) => text.replace(/<(?=[/a-z])/gi, '＜').replaceAll('](', ']（');

export const feishu: WebhookFormat = {
  hosts: /(?:^|\.)(?:feishu\.cn|larksuite\.com)$/,
  perMinute: 50,
  request(message, { url, secret, now }) {
    const timestamp = String(Math.floor(now / SECOND_MS));
    const signature = secret && { timestamp, sign: hmac(`${timestamp}\n${secret}`, '', 'base64') };
    const content = { text: fit(textOf(message), 4000, defused) };
    return { url, body: JSON.stringify({ ...signature, msg_type: 'text', content }) };
  },
  errorIn: ({ code, msg }) =>
    errorOfCode(code, msg, { 11232: 'retry', 19001: 'config', 19021: 'config', 19022: 'config', 19024: 'config' }),
};
