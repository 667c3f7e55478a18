import { VenueError, type VenueErrorKind } from '../../execute/broker.ts';
import { BANNED_STATUS, LIMITED_STATUS } from './backoff.ts';
import type { Meaning } from './venue.ts';

const KINDS: Record<Extract<Meaning, string>, VenueErrorKind> = {
  uncertain: 'unknown',
  duplicate: 'unknown',
  busy: 'retry',
  rate_limit: 'retry',
  clock: 'retry',
  not_found: 'rejected',
  rejected: 'rejected',
  off_step: 'rejected',
  cannot_reduce: 'rejected',
  would_trigger: 'would_trigger',
};

/** A request that did not succeed, with what that means in more detail than its kind. */
export class Refusal extends VenueError {
  readonly meaning: Meaning;

  constructor(meaning: Meaning, message: string, writing: boolean) {
    const kind = typeof meaning === 'string' ? KINDS[meaning] : 'config';
    super(
      kind === 'unknown' && !writing ? 'retry' : kind,
      typeof meaning === 'string' ? message : `${message.replace(/\.$/, '')}. ${meaning.fix}`,
    );
    this.meaning = meaning;
  }
}

export const isThrottled = (status: number): boolean => status === LIMITED_STATUS || status === BANNED_STATUS;

/** Weighs what the venue's code says against the HTTP status. */
export function meaningOfReply(status: number, coded: Meaning, writing: boolean): Meaning {
  // OKX also sends "systems are busy" as a 429, and that order may have executed.
  if (isThrottled(status)) return writing && coded !== 'rate_limit' ? 'uncertain' : 'rate_limit';
  if (status === 451) return { fix: 'The venue does not serve the country that this machine is in.' };
  // A failing server's word that it did nothing is not to be relied on.
  return status >= 500 && coded !== 'busy' ? 'uncertain' : coded;
}

export const means = (error: unknown, meaning: Meaning): error is Refusal =>
  error instanceof Refusal && error.meaning === meaning;

/** Null if the venue refuses for this one reason. */
export async function unless<T>(meaning: Meaning, request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (means(error, meaning)) return null;
    throw error;
  }
}
