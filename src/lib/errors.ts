/** An error in usage, configuration or input. The CLI shows it without a stack trace, and exits with status 2. */
export class InputError extends Error {}

/** An outside failure whose message says what to do. The CLI shows it without a stack trace, and exits with 1. */
export class Failure extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
