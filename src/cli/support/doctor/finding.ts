import { VenueError } from '../../../execute/broker.ts';
import type { Check } from '../../../lib/check.ts';
import { InputError } from '../../../lib/errors.ts';

/** A warning is worth reading, but the daemon works despite it, so it is still `ok`. */
export interface Finding extends Check {
  warning?: boolean;
}

export const passed = (name: string, detail: string): Finding => ({ name, ok: true, detail });
export const warned = (name: string, detail: string): Finding => ({ name, ok: true, warning: true, detail });
export const failed = (name: string, detail: string): Finding => ({ name, ok: false, detail });

/** What would stop the daemon at its start becomes a failure, so that the other checks are still shown. */
export async function attempt(name: string, check: (name: string) => Finding | Promise<Finding>): Promise<Finding> {
  try {
    return await check(name);
  } catch (error) {
    if (error instanceof InputError || error instanceof VenueError) return failed(name, error.message);
    throw error;
  }
}
