import type { Setup } from '../domain/setup.ts';
import { isChinese } from '../lib/language.ts';
import { chinese } from './chinese.ts';
import { english, type Words } from './english.ts';

export const wordsFor = ({ language }: Pick<Setup, 'language'>): Words => (isChinese(language) ? chinese : english);
