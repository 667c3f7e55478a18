import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP, isIPv4 } from 'node:net';
import type { Env } from '../../config/env.ts';
import type { Config } from '../../config/schema.ts';
import { InputError } from '../../lib/errors.ts';

const MIN_TOKEN_LENGTH = 16;

/** Where the server listens, and whom it answers. */
export interface Access {
  host: string;
  knowsHost(header: string | undefined): boolean;
  admits(authorization: string | undefined): boolean;
}

/** Throws InputError if the settings would let another machine read the page without a token. */
export function accessOf({ web }: Config, env: Env): Access {
  const host = unbracketed((env.LOOPTRADER_WEB_HOST ?? web.host).toLowerCase());
  if (!isIP(host) && host !== 'localhost') {
    const key = env.LOOPTRADER_WEB_HOST ? 'LOOPTRADER_WEB_HOST' : 'web.host';
    throw new InputError(`${key} must be an address to listen on, such as 127.0.0.1 or 0.0.0.0, with no port.`);
  }

  const token = env.LOOPTRADER_WEB_TOKEN;
  const exposed = !isLoopback(host) || web.hostnames.length > 0;
  if (exposed && token === undefined) {
    throw new InputError(
      `The page would be open to other machines as ${web.hostnames[0] ?? host}, so it needs a token. ` +
        'Set LOOPTRADER_WEB_TOKEN in .env, for example to the output of `openssl rand -hex 24`.',
    );
  }
  if (token !== undefined && token.length < MIN_TOKEN_LENGTH) {
    throw new InputError(`LOOPTRADER_WEB_TOKEN is too easy to guess: it needs ${MIN_TOKEN_LENGTH} characters or more.`);
  }

  return {
    host,
    // The danger is a stranger's domain pointed at this address. The port is no part of that, and tunnels change it.
    knowsHost(header = '') {
      const name = unbracketed(header.toLowerCase().replace(/:\d+$/, ''));
      return isLoopback(name) || web.hostnames.includes(name) || (exposed && isIP(name) !== 0);
    },
    admits: (authorization = '') =>
      token === undefined || timingSafeEqual(digest(token), digest(tokenIn(authorization))),
  };
}

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Prometheus sends a bearer token. A browser asks its user, and sends the token as the password of any user name. */
function tokenIn(authorization: string): string {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(.*)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const login = Buffer.from(value, 'base64').toString();
  return login.slice(login.indexOf(':') + 1);
}
