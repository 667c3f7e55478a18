// The schema of the `playbook` section. Its parameters follow from the table in the domain.
import * as z from 'zod';
import { eachParam, PARAMETERS, type ParamName } from '../domain/parameters.ts';
import { clamp } from '../lib/numbers.ts';
import { choice, duration, percent, section, whole } from './values.ts';

/** A bare value is short for `{ start: value }`. */
const asGroup = (value: unknown) => (typeof value === 'number' || typeof value === 'string' ? { start: value } : value);

/** The docs call 0 off, so that word and `false` mean the same. */
const offAsZero = (value: unknown) => (/^(?:off|false|no|none)$/i.test(String(value)) ? 0 : value);

function bounds(name: ParamName) {
  const { defaults, allowed, offAtZero, minMayBeZero } = PARAMETERS[name];
  if (offAtZero) return z.preprocess((value) => asGroup(offAsZero(value)), optionalBounds(name));
  const value = percent(...allowed);
  const least = minMayBeZero ? percent(0, allowed[1]) : value;
  const { start, min, max } = defaults;
  return z.preprocess(
    asGroup,
    section({ start: value.default(start), min: least.default(min), max: value.default(max) }),
  );
}

/**
 * A parameter that is off until it is given a start. Its bounds default to half and twice the start, and never reach 0,
 * so learning can switch it neither on nor off.
 */
function optionalBounds(name: ParamName) {
  const { allowed, whole: isCount } = PARAMETERS[name];
  const [least, most] = allowed;
  const value = (isCount ? whole : percent)(0, most).optional();
  return section({ start: value, min: value, max: value }).transform(({ start, min, max }, context) => {
    if (start === undefined && (min || max))
      context.addIssue({ code: 'custom', path: ['start'], message: 'a starting value, or 0 for off' });
    if (!start) return { start: 0, min: 0, max: 0 };
    const half = isCount ? Math.ceil(start / 2) : start / 2;
    return { start, min: Math.max(min ?? half, Math.min(least, start)), max: max ?? clamp(2 * start, least, most) };
  });
}

export const playbookSection = section({
  update: section({
    reviews: whole(1, 1000).default(10),
    every: duration('1m', '365d').prefault('7d'),
  }),
  approval: choice('none', 'riskier', 'all').optional(),
  params: section(eachParam(bounds)),
});
