/** Bad usage, configuration or input: shown without a stack trace, with exit status 2. */
export class InputError extends Error {}

/** Something outside failed, and the message says what to do: shown without a stack trace, with exit status 1. */
export class Failure extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
