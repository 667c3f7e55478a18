import type { Setup } from '../../domain/setup.ts';
import { isChinese } from '../../lib/language.ts';
import { chinese } from './chinese.ts';
import { english, type Reasons } from './english.ts';

export type { Reasons };

/** A reason is stored as text, so it keeps the language that it was written in, as a lesson does. */
export const reasonsFor = ({ language }: Pick<Setup, 'language'>): Reasons => (isChinese(language) ? chinese : english);
