// A client id is the journal's prefix, the time, the process's tag, two letters for the order's role, and a count.
// The time keeps an id from being used again after a journal is restored from a backup.
import type { Order } from '../domain/order.ts';
import type { ExitCommand } from '../domain/trade.ts';

const ROLES = { en: 'entry', ex: 'exit', fl: 'exit', cl: 'exit', st: 'stop' } as const;
const COMMANDS: Record<string, ExitCommand> = { fl: 'flatten', cl: 'close' };
/** Ids written by version 0.1 have no tag. */
const CLIENT_ID = /^(lt\w{8})(\w{8})(\w{4})?(en|ex|fl|cl|st)\d+$/;

export interface ClientId {
  prefix: string;
  time: number;
  /** Tells apart the processes that share a prefix. */
  tag: string | undefined;
  role: Order['role'];
  /** The person's command that the order carried out, if any. */
  command: ExitCommand | undefined;
}

export const tagAt = (startedAt: number): string => startedAt.toString(36).padStart(4, '0').slice(-4);

export function formatClientId({ prefix, time, tag, role, command }: ClientId, count: number): string {
  return `${prefix}${time.toString(36)}${tag}${(command ?? role).slice(0, 2)}${count}`;
}

/** Returns null for an id that no looptrader wrote. */
export function parseClientId(id: string): ClientId | null {
  const [, prefix, time, tag, code] = CLIENT_ID.exec(id) ?? [];
  if (!prefix || !time) return null;
  const role = ROLES[code as keyof typeof ROLES];
  return { prefix, time: Number.parseInt(time, 36), tag, role, command: COMMANDS[code ?? ''] };
}
