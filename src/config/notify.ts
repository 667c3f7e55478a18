import { section } from './values.ts';

export const notifySection = section({});
