import { fit, textOf } from './channel.ts';
import type { WebhookFormat } from './format.ts';

const NO_LINK_PREVIEWS = 4;

/** Discord always reads Markdown. A backslash shows the next character as it is. */
const escaped = (text: string) => text.replace(/[\\*_~`|<>[\]@]|^[#+-]/gm, '\\$&');

export const discord: WebhookFormat = {
  hosts: /(?:^|\.)discord(?:app)?\.com$/,
  perMinute: 25,
  request(message, { url }) {
    // Without this, Discord answers before it knows whether the message was saved.
    url.searchParams.set('wait', 'true');
    const content = fit(textOf(message), 2000, escaped);
    return { url, body: JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: NO_LINK_PREVIEWS }) };
  },
};
