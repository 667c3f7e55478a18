import { expect, it } from 'vitest';
import { costLines, expectedCostUsd, monthlyCostUsd } from '../../../src/adapters/models/cost.ts';
import { parseConfig } from '../../../src/config/load.ts';
import { knowledgeCutoff } from '../../../src/domain/model-catalog.ts';

const monthly = (settings = {}) => monthlyCostUsd(parseConfig(settings));

it('counts a month at the defaults under 10 USD, with reviews, updates and thinking', () => {
  expect(costLines(parseConfig({}), 720)).toMatchObject([
    { purpose: 'decide', calls: 720, outputTokens: 600 },
    { purpose: 'review', calls: 60 },
    { purpose: 'propose', calls: 30 },
  ]);
  expect(monthly()).toBeCloseTo(720 * 0.0113 + 60 * 0.0108 + 30 * 0.0254);
  expect(monthly()).toBeLessThan(10);
});

it('follows the model, the effort, the timeframe and the number of candles', () => {
  expect(monthly({ analyst: { model: 'claude-opus-5-6' } })).toBeCloseTo(2 * monthly());
  expect(monthly({ analyst: { effort: 'high' } })).toBeGreaterThan(3 * monthly());
  expect(monthly({ timeframe: '15m' })).toBeCloseTo(4 * monthly());
  expect(expectedCostUsd(parseConfig({}), 0)).toBe(0);
});

it("dates a model's knowledge to the end of its cutoff month, and does not guess for others", () => {
  expect(knowledgeCutoff('claude-sonnet-5-6')).toBe(Date.UTC(2026, 10, 1));
  expect(knowledgeCutoff('claude-haiku-4-5-20251001')).toBe(Date.UTC(2025, 2, 1));
  expect(knowledgeCutoff('constructor')).toBeNull();
});
