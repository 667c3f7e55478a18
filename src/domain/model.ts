import type * as z from 'zod';
import type { Answer } from './ports.ts';

/** A prompt, and the shape that its answer must have. Each stage writes its own. */
export interface Question<T> {
  purpose: 'decide' | 'review' | 'propose' | 'windows';
  /** The standing instructions, the same from call to call. */
  system: string;
  user: string;
  schema: z.ZodType<T>;
}

/** A language model. It never throws: a failure is an answer. */
export interface Model {
  readonly name: string;
  ask<T>(question: Question<T>): Promise<Answer<T>>;
}
