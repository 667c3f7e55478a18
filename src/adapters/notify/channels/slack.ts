import { fit, textOf } from './channel.ts';
import type { WebhookFormat } from './format.ts';

/** Mentions and links are written in angle brackets, even with `mrkdwn` off. */
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export const slack: WebhookFormat = {
  hosts: /(?:^|\.)slack\.com$/,
  perMinute: 30,
  request(message, { url }) {
    const text = fit(textOf(message), 4000, escaped);
    return { url, body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }) };
  },
};
