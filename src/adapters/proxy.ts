import { setGlobalProxyFromEnv } from 'node:http';
import type { Env } from '../config/env.ts';
import type { Config } from '../config/schema.ts';
import { isLocal } from '../domain/model-catalog.ts';
import { InputError } from '../lib/errors.ts';

/** Sends every call of the global `fetch` through the proxy that the settings name. Returns a function that undoes it. */
export function useProxy(config: Config, env: Env): () => void {
  const httpProxy = config.proxy ?? proxyFrom(env, 'http_proxy');
  const httpsProxy = config.proxy ?? proxyFrom(env, 'https_proxy') ?? httpProxy;
  if (httpsProxy === undefined) return () => {};

  // A proxy elsewhere could not reach a local model server, and would see its key unencrypted.
  const modelUrls = [config.analyst, ...config.challengers].map(({ base_url: url }) => url);
  const direct = [
    !config.proxy && (env.no_proxy ?? env.NO_PROXY),
    ...modelUrls.map((url) => url && isLocal(url) && new URL(url).host),
  ];
  return setGlobalProxyFromEnv({
    https_proxy: withEscapedLogin(httpsProxy),
    http_proxy: withEscapedLogin(httpProxy ?? ''),
    no_proxy: direct.includes('*') ? '*' : direct.filter(Boolean).join(','),
  });
}

/** A password is often typed with a bare `%`, on which Node's decoding throws. */
const withEscapedLogin = (address: string) => address.replace(/%(?![\da-f]{2})/gi, '%25');

function proxyFrom(env: Env, lowercaseName: string): string | undefined {
  const name = env[lowercaseName] ? lowercaseName : lowercaseName.toUpperCase();
  const given = env[name];
  if (!given) return undefined;
  // curl takes a bare host:port, so people write it that way.
  const address = given.includes('://') ? given : `http://${given}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return address;
  throw new InputError(`${name} must be an http:// or https:// URL, such as http://127.0.0.1:7890.`);
}
