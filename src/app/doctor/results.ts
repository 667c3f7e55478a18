// Builds the results of the checks that `doctor` runs.
import { VenueError } from '../../domain/broker.ts';
import type { CheckResult } from '../../lib/check.ts';
import { InputError } from '../../lib/errors.ts';

export const passed = (name: string, detail: string): CheckResult => ({ name, ok: true, detail });
export const warned = (name: string, detail: string): CheckResult => ({ name, ok: true, warning: true, detail });
export const failed = (name: string, detail: string): CheckResult => ({ name, ok: false, detail });

/** Runs a check, and reports an error that would stop the daemon as a failure, so that other checks still show. */
export async function attempt(
  name: string,
  check: (name: string) => CheckResult | Promise<CheckResult>,
): Promise<CheckResult> {
  try {
    return await check(name);
  } catch (error) {
    if (error instanceof InputError || error instanceof VenueError) return failed(name, error.message);
    throw error;
  }
}
