import { eachParam, PARAMETERS, type ParamName } from '../domain/parameters.ts';
import { choice, duration, percent, section, whole } from './values.ts';

function bounds(name: ParamName) {
  const { defaults, allowed } = PARAMETERS[name];
  return section({
    start: percent(...allowed).default(defaults.start),
    min: percent(...allowed).default(defaults.min),
    max: percent(...allowed).default(defaults.max),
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
