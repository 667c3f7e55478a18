// The webhook channel, and the table of its formats.
import type { Config } from '../../../config/schema.ts';
import type { Clock } from '../../../domain/ports.ts';
import type { Channel } from './channel.ts';
import { dingtalk } from './dingtalk.ts';
import { discord } from './discord.ts';
import { feishu } from './feishu.ts';
import type { WebhookFormat } from './format.ts';
import { errorOf, type Fetch, fieldsOf, request, succeeded } from './http.ts';
import { json } from './json.ts';
import { ntfy } from './ntfy.ts';
import { slack } from './slack.ts';

export type FormatName = NonNullable<Config['notify']['webhook']['format']>;

const FORMATS: Record<FormatName, WebhookFormat> = { discord, slack, feishu, dingtalk, ntfy, json };

export interface WebhookSettings {
  url: URL;
  format: FormatName;
  secret: string | undefined;
}

export const formatOfHost = ({ hostname }: URL): FormatName =>
  (Object.keys(FORMATS) as FormatName[]).find((name) => FORMATS[name].hosts?.test(hostname)) ?? 'json';

export function webhookChannel({ url, format: name, secret }: WebhookSettings, clock: Clock, fetch: Fetch): Channel {
  const format = FORMATS[name];
  return {
    name: 'webhook',
    perMinute: format.perMinute,
    async send(message, signal) {
      const reply = await request(
        fetch,
        format.request(message, { url: new URL(url), secret, now: clock.now() }),
        signal,
      );
      const fields = fieldsOf(reply);
      const error = succeeded(reply) ? format.errorIn?.(fields) : errorOf(reply, reply.text, fields.retry_after);
      if (error) throw error;
    },
  };
}
