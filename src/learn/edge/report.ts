// The evidence about `setup.analyst` as readers of a journal show it. Days that no daemon has scored, such as those of
// an older journal or a frozen replay, are scored here in memory.
import { type Edge, tradingEdge } from '../../domain/edge.ts';
import type { Setup } from '../../domain/setup.ts';
import { EvidenceStore } from '../../journal/evidence.ts';
import type { Journal } from '../../journal/journal.ts';
import { type EdgeDay, type Scorecard, ScorecardStore } from '../../journal/scorecards.ts';
import { count, signed } from '../../lib/format.ts';
import { DAY_MS, floorTo } from '../../lib/time.ts';
import { JournalSignalHistory, WINDOW_MS } from '../gate/signal-history.ts';
import { reasonsFor } from '../reasons/index.ts';
import { type Calibration, calibrationOf } from './calibration.ts';
import { ceilingPct } from './ceiling.ts';
import { scoreDays } from './score-days.ts';

/** Carries the stored scorecard on to the midnight before the journal's last decision, and stores nothing. */
export function scoreRemainingDays(journal: Journal, setup: Setup) {
  const today = floorTo(journal.decisions.lastTime() ?? 0, DAY_MS);
  return scoreDays(journal, setup, new JournalSignalHistory(journal, setup), today);
}

export const currentScorecard = (journal: Journal, setup: Setup): Scorecard =>
  scoreRemainingDays(journal, setup).scorecard;

/** Returns the estimate at the end of each day that counted, oldest first. */
export const edgeHistory = (journal: Journal, setup: Setup): EdgeDay[] => [
  ...journal.store(ScorecardStore).days(setup),
  ...scoreRemainingDays(journal, setup).days,
];

export interface EdgeReport extends Edge {
  remembered: boolean;
  /** This is null if no ceiling was ever set, as in a frozen replay. */
  size_ceiling_pct: number | null;
  sentence: string;
}

export function edgeReport(journal: Journal, setup: Setup): EdgeReport {
  const scorecard = currentScorecard(journal, setup);
  return {
    ...tradingEdge(scorecard.estimate),
    remembered: scorecard.remembered && scorecard.estimate.days > 0,
    size_ceiling_pct: ceilingPct(journal, setup),
    sentence: edgeSentence(scorecard, setup),
  };
}

export function edgeSentence(scorecard: Scorecard | null, setup: Pick<Setup, 'language'>): string {
  const words = reasonsFor(setup);
  return scorecard?.estimate.days ? words.edge(tradingEdge(scorecard.estimate), scorecard.remembered) : words.unscored;
}

/** Tests the stated confidence of the signals in the scorecard's last year. */
export function confidenceReport(journal: Journal, setup: Setup): Calibration & { sentence: string } {
  const scorecard = currentScorecard(journal, setup);
  const from = Math.max(scorecard.from, scorecard.until - WINDOW_MS);
  const signals = journal.store(EvidenceStore).signals(setup, from, Number.MAX_SAFE_INTEGER);
  const calibration = calibrationOf(signals, journal.candles.series(setup.timeframeMs, from));
  return { ...calibration, sentence: confidenceSentence(calibration) };
}

const MEANINGS: Record<Calibration['verdict'], string> = {
  too_early: 'It is too early to tell whether confidence means anything',
  informative: 'Confidence means something, since more confident signals are right more often',
  no_sign: 'Nothing shows that confidence means anything',
  inverted: 'Confidence misleads, since more confident signals are right less often',
};

function confidenceSentence({ verdict, signals, hit_rate_pct, mean_confidence, slope }: Calibration): string {
  if (hit_rate_pct === null || mean_confidence === null) return `${MEANINGS[verdict]}.`;
  const hits = `${hit_rate_pct.toFixed(0)}% of ${count(signals, 'signal')} were right, at a mean confidence of ${mean_confidence.toFixed(0)}`;
  const perTen = (value: number) => signed(value * 10, 1);
  const rise = slope
    ? `, and 10 more of confidence moved that by ${perTen(slope.value)} points (${perTen(slope.low)} to ${perTen(slope.high)})`
    : '';
  return `${MEANINGS[verdict]}: ${hits}${rise}.`;
}
