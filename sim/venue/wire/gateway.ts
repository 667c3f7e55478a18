import type { World } from '../engine/world.ts';
import type { Protocol, Reply, VenueRequest } from './protocol.ts';

/** `executed` makes the venue act on the request although the client is told otherwise. */
export type Fault =
  /** The connection is cut; with `silent`, the client is left to time out. */
  | { kind: 'drop-request' | 'drop-reply'; silent?: boolean }
  /** The client loses the connection, and the request arrives `ms` later on the venue's clock. */
  | { kind: 'delay'; ms: number }
  /** An HTTP status, with the venue's own body. A 418 bans what it covers until `retryAfterSeconds` have passed. */
  | { kind: 'status'; status: number; retryAfterSeconds?: number; executed?: boolean }
  /** One of the venue's error codes, such as 51149 or -1007. */
  | { kind: 'code'; code: number; status?: number; executed?: boolean }
  /** A proxy's page, with status 200 unless told. */
  | { kind: 'html'; status?: number; body?: string; executed?: boolean }
  | { kind: 'stall'; executed?: boolean }
  /** A read answered from the state of `ageMs` ago. Writes are not affected. */
  | { kind: 'stale'; ageMs: number };

export type FaultHook = (request: VenueRequest) => Fault | undefined | Promise<Fault | undefined>;

export interface LoggedRequest extends VenueRequest {
  fault?: Fault['kind'] | undefined;
  /** What the venue answered, whether or not that reached the client; unset if it never acted. */
  reply?: Reply;
}

export interface Hold {
  /** Resolves once a matching request is waiting. */
  readonly reached: Promise<VenueRequest>;
  /** Lets the held request continue. */
  release(): void;
  /** Cuts the held request's connection. If it was held before executing, it never executes. */
  drop(): void;
}

/** How a request ends for the client. */
export type Outcome = Reply | 'cut' | 'silence' | 'stall';

interface Breakpoint {
  when: 'before' | 'after';
  matches(request: VenueRequest): boolean;
  pause(request: VenueRequest): Promise<'release' | 'drop'>;
}

const EVERYTHING = '*';
const endpointOf = ({ method, path }: VenueRequest) => `${method} ${path}`;

const REQUESTS_KEPT = 100_000;
const PROXY_PAGE = '<!DOCTYPE html><html><head><title>Just a moment...</title></head><body></body></html>';

/** The network between client and venue, where faults happen. */
export class Gateway {
  readonly log: LoggedRequest[] = [];
  hook: FaultHook | undefined;
  /** Requests that came before a `Retry-After` that covers them had passed. */
  earlyRequests = 0;
  /** The waits in force, keyed by endpoint or by `EVERYTHING`. */
  private readonly backOffs = new Map<string, { untilMs: number; banned: boolean }>();
  private readonly breakpoints: Breakpoint[] = [];
  private readonly protocol: Protocol;
  private readonly sync: () => World;

  constructor(protocol: Protocol, sync: () => World) {
    this.protocol = protocol;
    this.sync = sync;
  }

  hold(when: Breakpoint['when'], matches: Breakpoint['matches']): Hold {
    let decide: (verdict: 'release' | 'drop') => void = () => {};
    const verdict = new Promise<'release' | 'drop'>((resolve) => {
      decide = resolve;
    });
    const reached = new Promise<VenueRequest>((resolve) => {
      const pause = (request: VenueRequest) => {
        resolve(request);
        return verdict;
      };
      this.breakpoints.push({ when, matches, pause });
    });
    return { reached, release: () => decide('release'), drop: () => decide('drop') };
  }

  async receive(method: string, url: URL, headers: Record<string, string>, body: string): Promise<Outcome> {
    const { timeMs, settings } = this.sync();
    const query = url.search.slice(1);
    const params = { ...Object.fromEntries(url.searchParams), ...bodyParams(body) };
    const request: LoggedRequest = { method, path: url.pathname, query, body, headers, params, receivedMs: timeMs };
    if (settings.logRequests && this.log.push(request) > REQUESTS_KEPT) this.log.splice(0, REQUESTS_KEPT / 2);

    const inForce = [EVERYTHING, endpointOf(request)]
      .flatMap((covered) => this.backOffs.get(covered) ?? [])
      .filter(({ untilMs }) => untilMs > timeMs);
    if (inForce.length > 0) this.earlyRequests += 1;
    const ban = inForce.find(({ banned }) => banned);
    if (ban) return this.refusal(418, Math.ceil((ban.untilMs - timeMs) / 1000));

    if ((await this.pauseAt('before', request)) === 'drop') return 'cut';
    const fault = await this.hook?.(request);
    request.fault = fault?.kind;
    const outcome = fault ? this.applyFault(fault, request) : this.execute(request, this.sync());
    return (await this.pauseAt('after', request)) === 'drop' ? 'cut' : outcome;
  }

  private pauseAt(when: Breakpoint['when'], request: VenueRequest): Promise<'release' | 'drop'> | undefined {
    const index = this.breakpoints.findIndex((point) => point.when === when && point.matches(request));
    return index < 0 ? undefined : this.breakpoints.splice(index, 1)[0]?.pause(request);
  }

  private execute(request: LoggedRequest, world: World, ageMs = 0): Reply {
    const stale = ageMs > 0 && request.method === 'GET';
    request.reply = this.protocol.answer(request, stale ? world.viewAt(world.timeMs - ageMs) : world);
    return request.reply;
  }

  private applyFault(fault: Fault, request: LoggedRequest): Outcome {
    const world = this.sync();
    if (fault.kind === 'drop-reply' || ('executed' in fault && fault.executed)) this.execute(request, world);
    switch (fault.kind) {
      case 'drop-request':
      case 'drop-reply':
        return fault.silent ? 'silence' : 'cut';
      case 'delay':
        world.schedule(world.timeMs + fault.ms, () => this.execute(request, world));
        return 'cut';
      case 'status':
        if (fault.retryAfterSeconds !== undefined) {
          const covered = this.protocol.limitsEverything(fault.status) ? EVERYTHING : endpointOf(request);
          const untilMs = world.timeMs + fault.retryAfterSeconds * 1000;
          this.backOffs.set(covered, { untilMs, banned: fault.status === 418 });
        }
        return this.refusal(fault.status, fault.retryAfterSeconds);
      case 'code': {
        const reply = this.protocol.failure(400, fault.code);
        return { ...reply, status: fault.status ?? reply.status };
      }
      case 'html':
        return {
          status: fault.status ?? 200,
          body: fault.body ?? PROXY_PAGE,
          headers: { 'content-type': 'text/html' },
        };
      case 'stall':
        return 'stall';
      case 'stale':
        return this.execute(request, world, fault.ageMs);
    }
  }

  private refusal(status: number, retryAfterSeconds: number | undefined): Reply {
    const headers = retryAfterSeconds === undefined ? undefined : { 'retry-after': String(retryAfterSeconds) };
    return { ...this.protocol.failure(status), status, headers };
  }
}

function bodyParams(body: string): object {
  if (!/^[[{]/.test(body)) return Object.fromEntries(new URLSearchParams(body));
  try {
    return Object([JSON.parse(body)].flat()[0]);
  } catch {
    // The protocol answers a broken body with the venue's own error.
    return {};
  }
}
