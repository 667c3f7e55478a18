import { VenueError, type VenueErrorKind } from '../../../domain/broker.ts';
import { BANNED_STATUS, LIMITED_STATUS } from './backoff.ts';
import type { ErrorMeaning } from './venue.ts';

const KINDS: Record<Extract<ErrorMeaning, string>, VenueErrorKind> = {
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

/** A failed request. Its `meaning` gives the cause in more detail than the `kind` that the loop acts on. */
export class Refusal extends VenueError {
  readonly meaning: ErrorMeaning;

  constructor(meaning: ErrorMeaning, message: string, writing: boolean) {
    const kind = typeof meaning === 'string' ? KINDS[meaning] : 'config';
    super(
      kind === 'unknown' && !writing ? 'retry' : kind,
      typeof meaning === 'string' ? message : `${message.replace(/\.$/, '')}. ${meaning.fix}`,
    );
    this.meaning = meaning;
  }
}

export const isThrottled = (status: number): boolean => status === LIMITED_STATUS || status === BANNED_STATUS;

/** Combines the meaning of the venue's error code with the HTTP status. */
export function meaningOfReply(status: number, coded: ErrorMeaning, writing: boolean): ErrorMeaning {
  // OKX also sends "systems are busy" as a 429, and that order may have executed.
  if (isThrottled(status)) return writing && coded !== 'rate_limit' ? 'uncertain' : 'rate_limit';
  if (status === 451) return { fix: 'The venue does not serve the country that this machine is in.' };
  // After a 5xx status the request may have taken effect, whatever the error code says.
  return status >= 500 && coded !== 'busy' ? 'uncertain' : coded;
}

export const means = (error: unknown, meaning: ErrorMeaning): error is Refusal =>
  error instanceof Refusal && error.meaning === meaning;

/** Returns null if the request fails for the given reason, and throws any other error. */
export async function unless<T>(meaning: ErrorMeaning, request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (means(error, meaning)) return null;
    throw error;
  }
}
