// The English sentences that say why the playbook changed, or did not.
import type { Edge, EdgeVerdict } from '../../domain/edge.ts';
import type { Comparison } from '../../domain/playbook-records.ts';
import { count, percent, signed } from '../../lib/format.ts';

/** "+1.20% over 60 days (t +1.4, 23 trades differ)" */
export function comparisonText({ ahead_pct, days, t, differing_trades }: Comparison): string {
  const differ = `${count(differing_trades, 'trade')} ${differing_trades === 1 ? 'differs' : 'differ'}`;
  return `${signed(ahead_pct)}% over ${count(days, 'day')} (t ${signed(t, 1)}, ${differ})`;
}

const STANDINGS = {
  unknown: 'Too few trades to tell against',
  level: 'Within chance of',
  ahead: 'Clearly ahead of',
  behind: 'Clearly behind',
};

const VERDICTS: Record<EdgeVerdict, string> = {
  too_early: 'It is too early to tell whether there is an edge',
  none: 'No edge shows',
  unclear: 'It is unclear whether there is an edge',
  likely: 'An edge is likely, but not established',
  strong: 'There is strong evidence of an edge',
};

const WAIT = 'The parameters cannot change yet';
const STAY = 'The stops and the confidence floor stay';

export const english = {
  tooFewDays: (needed: number, days: number) =>
    `${WAIT}: the gate needs ${needed} days of this analyst's signals, and has ${days}.`,
  tooFewSignals: (signals: number) =>
    `${WAIT}: one part of the history has ${count(signals, 'usable signal')}, too few to tell.`,
  testedRecently: (days: number) => `${WAIT}: they were last tested less than ${days} days ago.`,

  noChange: 'The analyst proposed no change.',
  noneAhead: `${STAY}: no try was ahead on the shown days.`,
  outOfTries: (tries: number) => `${STAY}: no proposal passed in ${tries} tries.`,
  cutShort: (cause: string) => `${STAY}: ${cause}.`,
  pastBound: (request: string, bound: number) => `${request} (past its bound of ${bound})`,
  untested: (requests: string[]) => `Asked for, but not tested: ${requests.join(', ')}.`,

  passed: (changes: string[]) => `${changes.join(', ')} passed the gate.`,
  earned: (changes: string[]) => `${changes.join(', ')} is earned by the evidence of an edge.`,
  rejected: (changes: string[], fault: string) => `${changes.join(', ')} is rejected: ${fault}.`,
  faults: {
    tooFewTrades: 'too few trades differ to tell',
    notAhead: 'it is not ahead on the held-out days',
    chance: (t: number) => `its lead overall could be chance (t must exceed ${t})`,
    drawdown: (pct: number, limitPct: number) => `its drawdown of ${percent(pct)} is past the limit of ${limitPct}%`,
  },
  figures: (heldOut: Comparison, overall: Comparison) =>
    `Held out ${comparisonText(heldOut)}; overall ${comparisonText(overall)}.`,
  forward: (standing: keyof typeof STANDINGS, score: Comparison) =>
    `${STANDINGS[standing]} the version it replaced: ${comparisonText(score)}`,
  undoes: (version: number, forward: string) => `This undoes version ${version}. ${forward}.`,

  unscored: 'There is no estimate of the edge yet: the first comes after a whole day of signals.',
  edge: ({ verdict, days, sharpe, low, high }: Edge, remembered: boolean) =>
    `${remembered ? 'This is no evidence, since the model may remember these days' : VERDICTS[verdict]}: ` +
    `${count(days, 'day')} of signals put the annual Sharpe ratio after costs at ${signed(sharpe, 1)} ` +
    `(95% interval ${signed(low, 1)} to ${signed(high, 1)}).`,

  start: 'The configured starting values.',
  personConfigured: (names: string[]) => `A person set ${names.join(' and ')} in the configuration.`,
  personImported: 'A person imported it from a file.',
  superseded: 'A person pinned or changed the playbook while this update ran.',
  onlyRules: 'Only the rules change.',
  rulesAhead: 'Only the rules change; riskier parameters were held for approval.',
  rulesInForce: (version: number) => `The rules are already in force, as version ${version}.`,
  personRolledBack: (version: number) => `A person rolled back to version ${version}.`,
  personApproved: (proposal: number) => `A person approved proposal ${proposal}.`,

  rules: {
    listFull: (rule: string) => `"${rule}" is left out: the list is full.`,
    banned: (rule: string, id: string, days: number) =>
      `"${rule}" is left out: it was dropped as ${id} less than ${days} days ago.`,
    empty: 'A rule with no text is left out.',
    surplus: (most: number, surplus: number) => `An update adds at most ${most} rules, which leaves out ${surplus}.`,
    unchecked: (rule: string, fault: string) => `Code cannot check "${rule}", since ${fault}.`,
    renewed: (ids: string[]) => `Proposed again, and kept as first written: ${ids.join(', ')}.`,
    score: (t: number, days: number) => `t ${signed(t, 1)} over ${days} days`,
    standing: (id: string, supported: boolean, score: string) =>
      `Rule ${id} is ${supported ? 'now supported' : 'on trial again'} (${score}).`,
    dropped: (id: string, cause: string) => `Rule ${id} is dropped: ${cause}.`,
    rewritten: 'it was written again with a condition',
    expired: (days: number) => `it cannot be checked, and was not renewed in ${days} days`,
    refuted: (score: string) => `price went against it (${score})`,
    unsupported: (score: string) => `a year on trial brought no support (${score})`,
    displaced: 'the list was full, and it had the least to show',
  },
};

/** The sentences that every language must provide. */
export type Reasons = typeof english;
