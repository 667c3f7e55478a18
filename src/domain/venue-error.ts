import { VenueError } from './broker.ts';

/** Resolves to the venue's error if the request fails with one, and to null if it succeeds. */
export async function venueError(request: Promise<unknown> | undefined): Promise<VenueError | null> {
  try {
    await request;
    return null;
  } catch (error) {
    if (error instanceof VenueError) return error;
    throw error;
  }
}
