import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { cli, start } from '../support/cli.ts';
import { OPEN_LONG, startServices } from './services.ts';

/**
 * In every secret, near its start, so that one that was cut short is found too; and long enough not to occur by chance
 * in the page's base64. The last is in the webhook's URL.
 */
const MARK = /mrkdxyz|7f3a9c/i;
const KEYS = { apiKey: 'mrkdxyz-exchange-key', secret: 'mrkdxyz-exchange-secret', passphrase: 'mrkdxyz pass/phrase+1' };
const CLAUDE_KEY = 'sk-ant-mrkdxyz-0123456789';
const WEB_TOKEN = 'mrkdxyz-page-0123456789';

async function markedBot(exchange, web = { port: false }) {
  const services = await startServices({
    venue: { exchange, ...KEYS },
    claude: { key: CLAUDE_KEY },
    chat: { token: '123456:mrkdxyz-bot-token', secret: 'mrkdxyz-hook-secret' },
  });
  const { chat, claude, feed } = services;
  claude.always('decide', { answer: OPEN_LONG });
  const env = {
    ...services.env,
    EXCHANGE_API_KEY: KEYS.apiKey,
    EXCHANGE_SECRET: KEYS.secret,
    EXCHANGE_PASSPHRASE: KEYS.passphrase,
    WEBHOOK_URL: chat.urlOf('ntfy'),
    WEBHOOK_SECRET: 'mrkdxyz-hook-secret',
    HEARTBEAT_URL: chat.urlOf('heartbeat'),
    LOOPTRADER_WEB_TOKEN: WEB_TOKEN,
    LOOPTRADER_LIVE: 'yes',
    LOG_LEVEL: 'trace',
  };
  const cwd = services.folder({
    mode: 'live',
    limits: { capital: 5000 },
    news: {
      feeds: [`http://reader:mrkdxyz-feed-password@${feed.host}/mrkdxyz0a1b2c3d4e5f6a7b/rss?token=mrkdxyz-feed-token`],
    },
    notify: { ...services.config.notify, webhook: { format: 'ntfy' } },
    web,
  });

  const echoes: string[] = [];
  /** All that a request carried, its secrets first so that they survive any cut. */
  function echo(url, headers) {
    const carried = [String(url), ...Object.values(headers).map(String)];
    const secretsFirst = [...carried.filter((part) => MARK.test(part)), ...carried];
    echoes.push(`You sent ${secretsFirst.join(' ')}`);
    return echoes.at(-1);
  }
  return { ...services, options: { cwd, env }, echo, echoes };
}

const venueRefuses = (code, matches) => (bot) =>
  bot.venue.setFault((request) => {
    if (!matches(request)) return undefined;
    const msg = bot.echo(`${request.path}?${request.query}`, request.headers);
    return { kind: 'html', status: 400, body: JSON.stringify({ code, msg, data: [] }) };
  });

const chatRefuses = (failing) => (bot) =>
  bot.chat.fail(({ url, headers }, service) => {
    if (!failing.includes(service)) return undefined;
    const description = bot.echo(url, headers);
    return { status: 400, body: { ok: false, description, error: description } };
  });

const claudeEcho = (bot) => bot.echo('/v1/messages', { authorization: `Bearer ${CLAUDE_KEY}` });
const feedEcho = (bot, { url, headers }) => bot.echo(`http://${bot.feed.host}${url}`, headers);

const FAULTS = {
  'OKX refuses orders': venueRefuses('51000', ({ path, method }) => method === 'POST' && /trade\/order/.test(path)),
  'Binance refuses stops': venueRefuses(-1102, ({ path, method }) => method === 'POST' && /algo/i.test(path)),
  'Binance refuses the key': venueRefuses(-2015, ({ headers }) => 'x-mbx-apikey' in headers),
  'Claude fails': (bot) => {
    const step = () => ({ error: 'bad_request', message: claudeEcho(bot) });
    bot.claude.always('any', step).always('decide', step);
  },
  'Claude and the feed answer with what they were sent': (bot) => {
    bot.claude.always('decide', () => ({ answer: { ...OPEN_LONG, reason: claudeEcho(bot) } }));
    bot.feed.handle((request, response) => {
      const link = `http://${bot.feed.host}/story${new URL(request.url, bot.feed.url).search}`;
      const title = `Bitcoin: ${feedEcho(bot, request)}`;
      response
        .setHeader('etag', link)
        .end(`<rss><channel><item><title>${title}</title><link>${link}</link></item></channel></rss>`);
    });
  },
  'the feed fails': (bot) =>
    bot.feed.handle((request, response) => {
      const said = feedEcho(bot, request);
      response.writeHead(500, said, { etag: said }).end(said);
    }),
  'Telegram fails': chatRefuses(['telegram']),
  'the webhook and the monitor fail': chatRefuses(['ntfy', 'heartbeat']),
};

/** Where a mark shows, with the text around it: in `texts`, in what left for people or the model, or on disk. */
function leaksOf({ options: { cwd }, chat, claude }, texts) {
  const written = readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'looptrader.yaml')
    .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), 'latin1')]);
  const places = {
    ...texts,
    ...Object.fromEntries(written),
    messages: chat.calls.map(({ body }) => body).join('\n'),
    prompts: claude.requests.map(({ system, user }) => system + user).join('\n'),
  };
  return Object.entries(places).flatMap(([place, text]) => {
    const at = text.search(MARK);
    return at < 0 ? [] : `${place}: ${text.slice(Math.max(0, at - 80), at + 80)}`;
  });
}

test.each(Object.keys(FAULTS))('no secret gets out when %s', async (name) => {
  const bot = await markedBot(name.startsWith('Binance') ? 'binance' : 'okx');
  FAULTS[name](bot);

  const texts = {};
  for (const command of ['doctor', 'run --once', 'report --out page.html', 'backup']) {
    const { stdout, stderr } = await cli(command.split(' '), bot.options);
    texts[command] = stdout + stderr;
  }
  const page = readFileSync(join(bot.options.cwd, 'page.html'), 'utf8');
  texts.page = String(gunzipSync(Buffer.from(/id="saved">([^<]+)/.exec(page)[1], 'base64')));

  expect(bot.echoes.join()).toMatch(MARK);
  expect(leaksOf(bot, texts)).toEqual([]);
});

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('a running daemon serves no secret while its services fail together', async () => {
  const port = await freePort();
  const bot = await markedBot('okx', { port });
  for (const name of ['Claude fails', 'the feed fails', 'Telegram fails']) FAULTS[name](bot);
  await cli(['run', '--once'], bot.options);

  const daemon = start(['run'], bot.options);
  await vi.waitFor(() => expect(daemon.output.stdout).toContain('"started"'), { timeout: 60_000 });
  const before = bot.echoes.length;
  venueRefuses('50001', ({ headers }) => 'ok-access-key' in headers)(bot);
  await vi.waitFor(() => expect(bot.echoes.slice(before).join()).toContain(KEYS.apiKey), { timeout: 60_000 });

  const texts = {};
  for (const path of ['/', '/status', '/metrics', '/data']) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      headers: { authorization: `Bearer ${WEB_TOKEN}` },
    });
    expect(response.status).toBe(200);
    const body = Buffer.from(await response.arrayBuffer());
    texts[path] = String(path === '/data' ? gunzipSync(body) : body);
  }
  daemon.child.kill('SIGTERM');
  const { stdout, stderr } = await daemon.done;
  expect(leaksOf(bot, { ...texts, log: stdout + stderr })).toEqual([]);
});
