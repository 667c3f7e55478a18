import { choice, duration, percent, section, whole } from './values.ts';

function bounds(defaults: { start: number; min: number; max: number }, lowest: number, highest: number) {
  return section({
    start: percent(lowest, highest).default(defaults.start),
    min: percent(lowest, highest).default(defaults.min),
    max: percent(lowest, highest).default(defaults.max),
  });
}

export const playbookSection = section({
  update: section({
    reviews: whole(1, 1000).default(10),
    every: duration('1m', '365d').prefault('7d'),
  }),
  approval: choice('none', 'riskier', 'all').optional(),
  params: section({
    min_confidence: bounds({ start: 65, min: 55, max: 85 }, 0, 100),
    base_pos_pct: bounds({ start: 10, min: 2, max: 15 }, 0.01, 100),
    hard_stop_pct: bounds({ start: 2, min: 0.8, max: 4 }, 0.01, 50),
    trail_activate_pct: bounds({ start: 2, min: 0.5, max: 6 }, 0.01, 1000),
    trail_giveback_pct: bounds({ start: 1, min: 0.3, max: 3 }, 0.01, 50),
  }),
});
