import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { useProxy } from '../../src/adapters/proxy.ts';
import { parseConfig } from '../../src/config/load.ts';

const proxyForTest = (config, env) => onTestFinished(useProxy(config, env));

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** A target, and a proxy that answers in its place and refuses tunnels. */
async function network() {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, login: headers['proxy-authorization'] });
  const server = createServer((request, response) => note(request) && response.end('proxied'));
  server.on('connect', (request, socket) => note(request) && socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  const target = await listen(createServer((_request, response) => response.end('direct')));
  return { proxy: await listen(server), target, seen, get: async () => (await fetch(`http://${target}/a`)).text() };
}

test('the configured proxy carries HTTP and HTTPS with its login, whatever the environment says', async () => {
  const { proxy, target, seen, get } = await network();
  proxyForTest(parseConfig({ proxy: `http://me:p%40ss%@${proxy}` }), { HTTP_PROXY: target, NO_PROXY: '*' });
  expect(await get()).toBe('proxied');
  await expect(fetch(`https://${target}/`)).rejects.toThrow();
  const login = `Basic ${btoa('me:p@ss%')}`;
  expect(seen).toEqual([
    { method: 'GET', url: `http://${target}/a`, login },
    { method: 'CONNECT', url: target, login },
  ]);
});

test('a local model server is reached directly', async () => {
  const { proxy, target, get } = await network();
  const analyst = { kind: 'openai', base_url: `http://${target}/v1`, model: 'mine' };
  proxyForTest(parseConfig({ proxy: `http://${proxy}`, analyst }), {});
  expect(await get()).toBe('direct');
});

test('HTTPS_PROXY alone carries only HTTPS', async () => {
  const { proxy, target, seen, get } = await network();
  proxyForTest(parseConfig({}), { HTTPS_PROXY: `http://${proxy}` });
  expect(await get()).toBe('direct');
  await expect(fetch(`https://${target}/`)).rejects.toThrow();
  expect(seen).toMatchObject([{ method: 'CONNECT', url: target }]);
});

test('http_proxy may be a bare host and port, and NO_PROXY exempts a host', async () => {
  const { proxy, get } = await network();
  proxyForTest(parseConfig({}), { http_proxy: proxy });
  expect(await get()).toBe('proxied');
  proxyForTest(parseConfig({}), { http_proxy: proxy, NO_PROXY: 'localhost, 127.0.0.1' });
  expect(await get()).toBe('direct');
});

test('a proxy that hangs up on a tunnel fails the call, and is not hammered', async () => {
  const { target } = await network();
  let tunnels = 0;
  const rude = await listen(createServer().on('connect', (_request, socket) => ++tunnels && socket.destroy()));
  proxyForTest(parseConfig({ proxy: `http://${rude}` }), {});
  await expect(fetch(`https://${target}/`, { signal: AbortSignal.timeout(2000) })).rejects.toThrow();
  expect(tunnels).toBe(1);
});

test('without a proxy nothing changes', async () => {
  const { get } = await network();
  proxyForTest(parseConfig({}), { NO_PROXY: 'localhost' });
  expect(await get()).toBe('direct');
});

test('a proxy that is not HTTP is refused by name, without its password', () => {
  expect(() => useProxy(parseConfig({}), { HTTPS_PROXY: 'socks5://me:pass@127.0.0.1:1' })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ URL, such as [^@]*$/,
  );
});
