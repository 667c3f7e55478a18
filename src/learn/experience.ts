// Imports another bot's journal: its playbook, and the experience behind it. Its trades and profit stay behind, since
// paper results must never count toward real ones.
import { candleAt } from '../domain/candles.ts';
import { emptyScore, type WrittenRule } from '../domain/rule.ts';
import type { Setup } from '../domain/setup.ts';
import { type AnalystKey, EvidenceStore } from '../journal/evidence.ts';
import type { Journal } from '../journal/journal.ts';
import { RuleStore } from '../journal/rules.ts';
import { ScorecardStore } from '../journal/scorecards.ts';
import { count } from '../lib/format.ts';
import { DAY_MS, durationText } from '../lib/time.ts';
import { setCeiling } from './edge/ceiling.ts';
import { currentScorecard, edgeHistory, edgeReport, scoreRemainingDays } from './edge/report.ts';
import { WINDOW_MS } from './gate/signal-history.ts';
import { importLessons } from './lessons.ts';
import { importPlaybook } from './portable.ts';
import { reasonsFor } from './reasons/index.ts';
import { repeats } from './rules/revise.ts';
import type { SteerResult } from './steer.ts';
import { approvalOf, inForce, publish, storeFirstVersion } from './versions.ts';

/** A journal with the settings that it runs under. */
export interface Bot {
  journal: Journal;
  setup: Setup;
}

export function importJournal(source: Bot, target: Bot, now: number): SteerResult {
  const { journal, setup } = target;
  const { params, rules } = inForce(source.journal, source.setup);
  const notes: string[] = [];
  const { start } = setup.playbook.params.base_pos_pct;
  if (params.base_pos_pct > start && approvalOf(setup) !== 'none') {
    notes.push(`base_pos_pct stays at its start of ${start}, since more needs a proposal and approval here.`);
    params.base_pos_pct = start;
  }

  const fault = whyNoExperience(source.setup, setup);
  if (fault) notes.push(`Only the playbook was taken, with no scores, lessons or signals, since ${fault}.`);
  else notes.push(...importSignals(source, target, now));

  return journal.transaction(() => {
    storeFirstVersion(journal, setup, now);
    const before = inForce(journal, setup).version;
    // A rule cites trades by their numbers, which mean other trades here.
    const copies = rules.map((rule) => ({ ...rule, ...(fault && noScore()), id: '', reviews: [], renewedAt: now }));
    const result = importPlaybook(journal, setup, now, { params, rules: copies });
    if (fault) return { ...result, message: [result.message, ...notes].join(' ') };

    takeLongerScores(target, rules);
    const lessons = importLessons(source.journal, journal, now);
    setCeiling(journal, setup, params, 0);
    // A running daemon reads the scores and the ceiling again when it sees a new version.
    const reason = reasonsFor(setup).personImported;
    const same = { ...inForce(journal, setup), createdAt: now, source: 'import', reason, restores: null } as const;
    const version = result.version > before ? result.version : publish(journal, setup, same);
    const message = [
      result.version > before ? result.message : `Imported. It is in force as version ${version}.`,
      `It brings the scores of ${count(rules.length, 'rule')} and the lessons of ${count(lessons, 'trade')}.`,
      ...notes,
      edgeReport(journal, setup).sentence,
    ].join(' ');
    return { ...result, version, message };
  });
}

const noScore = () => ({ supported: false, score: emptyScore() });

function whyNoExperience(source: Setup, target: Setup): string | null {
  if (source.mode === 'demo') return "a demo's prices are made up";
  if (source.symbol !== target.symbol) return `it traded ${source.symbol} and not ${target.symbol}`;
  const [theirs, ours] = [source, target].map(({ timeframeMs }) => durationText(timeframeMs));
  return theirs === ours ? null : `it decided on ${theirs} candles and not ${ours}`;
}

/** A rule that was in force here already has kept its own score, which gives way to one that rests on more days. */
function takeLongerScores({ journal, setup }: Bot, imported: readonly WrittenRule[]): void {
  const store = journal.store(RuleStore);
  for (const rule of inForce(journal, setup).rules) {
    const longer = imported.find((other) => repeats(rule, other) && other.score.count > rule.score.count);
    if (longer) store.saveScore(store.save({ ...rule, supported: longer.supported, score: longer.score }));
  }
}

/** Copies each analyst's signals and estimate, and returns a sentence on each. */
function importSignals(source: Bot, { journal, setup }: Bot, now: number): string[] {
  const keys = source.journal.store(EvidenceStore).analysts();
  const analysts = keys.filter(({ timeframeMs }) => timeframeMs === setup.timeframeMs);
  const notes = analysts.map((key) => {
    const theirs = { ...source.setup, ...key };
    const scorecard = currentScorecard(source.journal, theirs);
    if (scorecard.remembered) return `The signals of ${key.analyst} stay behind, since it may remember those days.`;
    if (scorecard.until > now) return `The signals of ${key.analyst} stay behind, since they are dated in the future.`;

    const ourFirstSignal = journal.store(EvidenceStore).firstSignalTime(key, 0) ?? Infinity;
    for (let day = Math.max(scorecard.from, scorecard.until - WINDOW_MS); day <= scorecard.until; day += DAY_MS) {
      // Each day has a transaction of its own, so that a running daemon never waits long for the lock.
      journal.transaction(() => copyDay(source.journal, journal, key, day));
    }
    const days = edgeHistory(source.journal, theirs);
    journal.transaction(() => {
      // The estimate that began earlier is kept, and is carried on over this bot's later days.
      const ours = journal.store(ScorecardStore).get(key);
      const longer = ours
        ? scorecard.from < ours.from || (scorecard.from === ours.from && scorecard.until > ours.until)
        : scorecard.from <= ourFirstSignal;
      if (!longer) return;
      journal.store(ScorecardStore).save(key, scorecard, days);
      // Those days are scored before the lock is released, so that no ceiling or promotion ever rests on less.
      const carriedOn = scoreRemainingDays(journal, { ...setup, ...key });
      journal.store(ScorecardStore).save(key, carriedOn.scorecard, carriedOn.days);
    });
    return `It brings ${count(scorecard.estimate.days, 'day')} of signals from ${key.analyst}.`;
  });
  if (!analysts.some(({ analyst }) => analyst === setup.analyst))
    notes.push(
      `None is from ${setup.analyst}, the analyst in charge here, whose evidence and rule scores start afresh.`,
    );
  return notes;
}

function copyDay(from: Journal, to: Journal, key: AnalystKey, day: number): void {
  const end = day + DAY_MS;
  const candles = from.candles.series(key.timeframeMs, day, end);
  for (const index of candles.time.keys()) to.candles.add(key.timeframeMs, candleAt(candles, index));
  for (const rate of from.candles.funding(day, end)) to.candles.addFunding(rate);

  const evidence = from.store(EvidenceStore);
  const costs = new Map(evidence.costs(key, day, end).map(({ time, costUsd }) => [time, costUsd]));
  for (const signal of evidence.signals(key, day, end))
    to.store(EvidenceStore).addShadowSignal(key, signal.time, signal, costs.get(signal.time) ?? 0);
}
