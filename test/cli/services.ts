import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parseDocument, stringify } from 'yaml';
import { createChat } from '../../sim/chat/index.ts';
import { createClaudeSim } from '../../sim/claude/index.ts';
import { createVenue } from '../../sim/venue/index.ts';
import { scratch } from '../support/cli.ts';
import { startFeed } from '../support/feed.ts';

/** Every outside service on loopback, with the settings that reach them. */
export async function startServices({
  venue: venueOptions = {},
  claude: claudeOptions = {},
  chat: chatOptions = {},
} = {}) {
  const { exchange = 'okx' } = venueOptions;
  const venue = createVenue({ exchange, price: 50_000, ...venueOptions });
  venue.setPrice(50_000);
  const claude = createClaudeSim(claudeOptions);
  const [venuePort, claudePort, chat, feed] = await Promise.all([
    venue.listen(),
    claude.listen(),
    createChat(chatOptions),
    startFeed(['Bitcoin holds steady before the Fed meets']),
  ]);
  onTestFinished(async () => void (await Promise.all([venuePort.close(), claudePort.close(), chat.close()])));

  const config = {
    exchange: { id: exchange, base_url: venuePort.url },
    news: { feeds: [feed.url] },
    notify: { telegram: { api_root: chat.url } },
    web: { port: false },
  };
  return {
    venue,
    claude,
    chat,
    feed,
    config,
    env: { ...claudePort.env, ...chat.telegramEnv },
    /** A folder whose configuration reaches these services, with some top-level keys replaced. */
    folder: (more = {}, files = {}) =>
      scratch({ 'config/looptrader.yaml': stringify({ ...config, ...more }), ...files }),
    /** Keeps a configuration that `init` wrote from reaching for real feeds or Telegram. */
    divert(cwd) {
      const path = join(cwd, 'config/looptrader.yaml');
      const document = parseDocument(readFileSync(path, 'utf8'));
      for (const key of ['news', 'notify', 'web']) document.set(key, config[key]);
      writeFileSync(path, String(document));
    },
  };
}

export const OPEN_LONG = {
  action: 'open_long',
  direction: 'long',
  confidence: 80,
  technical_view: 'bullish',
  news_view: 'neutral',
};
