import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** An RSS document. An item is a title, or `{ title, time?, url? }`. */
export function rss(items, encoding = 'UTF-8') {
  const entries = items.map((item) => {
    const { title, time, url } = typeof item === 'string' ? { title: item, time: null, url: null } : item;
    const link = url ? `<link>${escaped(url)}</link>` : '';
    const date = time ? `<pubDate>${new Date(time).toUTCString()}</pubDate>` : '';
    return `<item><title>${escaped(title)}</title>${link}${date}</item>`;
  });
  const channel = `<channel><title>Test feed</title>${entries.join('')}</channel>`;
  return `<?xml version="1.0" encoding="${encoding}"?><rss version="2.0">${channel}</rss>`;
}

/** A feed on loopback, closed when the test ends. `requests` lists what it was asked. */
export async function startFeed(items: unknown[] = []) {
  let handler;
  const requests: { url; method; headers }[] = [];
  const server = createServer((request, response) => {
    requests.push({ url: request.url, method: request.method, headers: request.headers });
    handler(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const feed = {
    host,
    url: `http://${host}/rss`,
    requests,
    handle(next) {
      handler = next;
    },
    reply: (body, { status = 200, headers = {} } = {}) =>
      feed.handle((_request, response) => response.writeHead(status, headers).end(body)),
    publish: (next) => feed.reply(rss(next), { headers: { 'content-type': 'application/rss+xml' } }),
    fail: (status = 500, headers = {}) => feed.reply('', { status, headers }),
  };
  feed.publish(items);
  return feed;
}
