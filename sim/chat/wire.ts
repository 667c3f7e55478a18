// The requests and replies of the simulated chat services.
import type { IncomingHttpHeaders } from 'node:http';

export interface Call {
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface Reply {
  status: number;
  /** An object is sent as JSON. */
  body?: string | object;
  headers?: Record<string, string>;
}

/** A service's verdict on a call: its reply, and the text that it showed to the reader if it took one. */
export interface Verdict extends Reply {
  shown?: string;
}
