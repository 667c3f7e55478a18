import type { Rules } from '../engine/rules.ts';
import type { View } from '../engine/world.ts';

export interface VenueRequest {
  readonly method: string;
  /** Such as `/api/v5/trade/order` or `/fapi/v1/order`. */
  readonly path: string;
  /** As sent, without the question mark. */
  readonly query: string;
  readonly body: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  /** Query and body together. Of a JSON array, the first item. */
  readonly params: Readonly<Record<string, unknown>>;
  /** On the venue's clock. */
  readonly receivedMs: number;
}

export interface Reply {
  status: number;
  body: string;
  headers?: Record<string, string>;
}

/** The REST protocol of one venue. It counts requests for rate limits, so each simulated venue has its own instance. */
export interface Protocol {
  readonly rules: Rules;
  answer(request: VenueRequest, view: View): Reply;
  /** The venue's own error body for an HTTP status, or for one of its codes. */
  failure(status: number, code?: number): Reply;
  /** Whether a `Retry-After` with this status covers every request, and not only its own endpoint. */
  limitsEverything(status: number): boolean;
}

/** An error in the venue's own numbering. */
export class ApiError extends Error {
  readonly code: number;

  constructor(code: number, message = '') {
    super(message);
    this.code = code;
  }
}

/** Counts use within fixed windows, as both venues' rate limits do. */
export class Meter {
  private readonly windows = new Map<string, { index: number; used: number }>();

  /** Returns the total for the current window. */
  add(name: string, cost: number, windowMs: number, nowMs: number): number {
    const index = Math.floor(nowMs / windowMs);
    const window = this.windows.get(name);
    const used = (window?.index === index ? window.used : 0) + cost;
    this.windows.set(name, { index, used });
    return used;
  }
}
