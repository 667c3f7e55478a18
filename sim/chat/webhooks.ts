import { createHmac } from 'node:crypto';
import type { Call, Verdict } from './wire.ts';

const signed = (key: string, data: string) => createHmac('sha256', key).update(data);

/** Each service's limits, signature and replies. `secret` is what its owner set there, if anything. */
export const WEBHOOKS = {
  discord({ body }) {
    const { content } = JSON.parse(body);
    if (!content || content.length > 2000) return { status: 400, body: { code: 50035, message: 'Invalid Form Body' } };
    return { status: 200, body: { id: '1' }, shown: content.replace(/\\([^\w\s]|_)/g, '$1') };
  },

  slack({ body }) {
    const { text } = JSON.parse(body);
    if (!text) return { status: 400, body: 'no_text' };
    const shown = text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
    return { status: 200, body: 'ok', shown };
  },

  feishu({ body }, secret) {
    const { timestamp, sign, content } = JSON.parse(body);
    if (secret && sign !== signed(`${timestamp}\n${secret}`, '').digest('base64')) {
      return { status: 200, body: { code: 19021, msg: 'sign match fail' } };
    }
    if (Buffer.byteLength(body) > 20_000) return { status: 200, body: { code: 9499, msg: 'Bad Request' } };
    return { status: 200, body: { code: 0, msg: 'success' }, shown: content.text };
  },

  dingtalk({ url: { searchParams }, body }, secret) {
    const stamped = `${searchParams.get('timestamp')}\n${secret}`;
    if (secret && searchParams.get('sign') !== signed(secret, stamped).digest('base64')) {
      return { status: 200, body: { errcode: 310000, errmsg: 'sign not match' } };
    }
    if (Buffer.byteLength(body) > 20_000) return { status: 200, body: { errcode: 460101, errmsg: 'message too long' } };
    return { status: 200, body: { errcode: 0, errmsg: 'ok' }, shown: JSON.parse(body).text.content };
  },

  ntfy({ headers, body }, secret) {
    if (secret && headers.authorization !== `Bearer ${secret}`) return { status: 403, body: { error: 'forbidden' } };
    if (Buffer.byteLength(body) >= 4096) return { status: 413, body: { error: 'attachments not allowed' } };
    return { status: 200, body: { event: 'message' }, shown: body };
  },

  json({ headers, body }, secret) {
    if (secret && headers['x-looptrader-signature'] !== `sha256=${signed(secret, body).digest('hex')}`) {
      return { status: 401 };
    }
    return { status: 204, shown: JSON.parse(body).text };
  },

  heartbeat: () => ({ status: 200, body: 'OK', shown: '' }),
} satisfies Record<string, (call: Call, secret: string | undefined) => Verdict>;
