// A loopback stand-in for Telegram, each kind of webhook and a heartbeat monitor, all on one port.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { BOT_TOKEN, CHAT_ID, Telegram } from './telegram.ts';
import { WEBHOOKS } from './webhooks.ts';
import type { Call, Reply, Verdict } from './wire.ts';

type Webhook = keyof typeof WEBHOOKS;
export type Service = Webhook | 'telegram';

/** A reply in place of the service's own; `hang` never answers, and `cut` drops the connection. */
export type Fault = Reply | 'hang' | 'cut';

export interface Received extends Call {
  service: Service;
  /** What a reader would see. */
  text: string;
}

export interface ChatOptions {
  port?: number;
  token?: string;
  /** The signing secret that webhooks demand. */
  secret?: string;
  now?: () => number;
  onReceive?: (received: Received) => void;
}

const WEBHOOK_TOKEN = 'simulated-hook-7f3a9c';

export async function createChat({ port = 0, token = BOT_TOKEN, secret, now = Date.now, onReceive }: ChatOptions = {}) {
  const telegram = new Telegram(token, now);
  const received: Received[] = [];
  const calls: Call[] = [];
  let faultFor: (call: Call, service: Service) => Fault | undefined = () => undefined;

  async function judge(call: Call, service: Service, hungUp: AbortSignal): Promise<Verdict> {
    if (service === 'telegram') return telegram.answer(call, hungUp);
    const known = Object.hasOwn(WEBHOOKS, service) && call.url.pathname.endsWith(`/${WEBHOOK_TOKEN}`);
    return known ? WEBHOOKS[service](call, secret) : { status: 404, body: 'no such webhook' };
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    const call = { url: new URL(request.url ?? '/', url), headers: request.headers, body: await readText(request) };
    const [, first = ''] = call.url.pathname.split('/');
    const service = (first.startsWith('bot') ? 'telegram' : first) as Service;
    calls.push(call);

    const fault = faultFor(call, service);
    if (fault === 'hang') return;
    if (fault === 'cut') return void response.destroy();
    const { status, body = '', headers, shown }: Verdict = fault ?? (await judge(call, service, hungUp.signal));
    if (shown !== undefined) {
      const message = { ...call, service, text: shown };
      received.push(message);
      onReceive?.(message);
    }
    response.writeHead(status, { date: new Date(now()).toUTCString(), ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  const server = createServer((request, response) => {
    serve(request, response).catch(() => response.writeHead(400).end('unreadable request'));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url: string = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    /** For `notify.telegram.api_root`. */
    url,
    telegramEnv: { TELEGRAM_BOT_TOKEN: token, TELEGRAM_CHAT_ID: String(CHAT_ID) },
    /** For WEBHOOK_URL, with `notify.webhook.format` to match unless it is `json`; or for HEARTBEAT_URL. */
    urlOf: (service: Webhook) => `${url}/${service}/${WEBHOOK_TOKEN}`,
    telegram,
    /** Every request, failed ones included. */
    calls,
    received,
    texts: (service: Service) => received.filter((message) => message.service === service).map(({ text }) => text),
    /** Fails every call, or those that a function picks. With no argument, the services work again. */
    fail(fault?: Fault | typeof faultFor): void {
      faultFor = typeof fault === 'function' ? fault : () => fault;
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export type Chat = Awaited<ReturnType<typeof createChat>>;
