// A client id is the journal's prefix, the time, the process's tag, two letters for the order's role, and a count.
// The time keeps an id from being used again after a journal is restored from a backup.
import type { Order } from '../domain/order.ts';

const ROLES = { en: 'entry', ex: 'exit', fl: 'exit', st: 'stop' } as const;
/** Ids written by version 0.1 have no tag. */
const CLIENT_ID = /^(lt\w{8})(\w{8})(\w{4})?(en|ex|fl|st)\d+$/;

export interface ClientId {
  prefix: string;
  time: number;
  /** Tells apart the processes that share a prefix. */
  tag: string | undefined;
  role: Order['role'];
  /** Whether the order carried out a person's `flatten`. */
  flatten: boolean;
}

export const tagAt = (startedAt: number): string => startedAt.toString(36).padStart(4, '0').slice(-4);

export function formatClientId({ prefix, time, tag, role, flatten }: ClientId, count: number): string {
  return `${prefix}${time.toString(36)}${tag}${flatten ? 'fl' : role.slice(0, 2)}${count}`;
}

/** Returns null for an id that no looptrader wrote. */
export function parseClientId(id: string): ClientId | null {
  const [, prefix, time, tag, code] = CLIENT_ID.exec(id) ?? [];
  if (!prefix || !time) return null;
  const role = ROLES[code as keyof typeof ROLES];
  return { prefix, time: Number.parseInt(time, 36), tag, role, flatten: code === 'fl' };
}
