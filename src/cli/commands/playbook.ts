// The `playbook` commands that show the playbook, its log and the difference between versions.

import { type JournalOptions, openJournal } from '../../app/journal.ts';
import { completeBounds, namesInUse } from '../../domain/parameters.ts';
import type { Setup } from '../../domain/setup.ts';
import { changesBetween } from '../../learn/diff.ts';
import { edgeReport } from '../../learn/edge/report.ts';
import { playbookHistory, ruleDetails, swingingNow } from '../../learn/history.ts';
import { SCHEDULE_STATE, type ScheduleState } from '../../learn/schedule.ts';
import { requireVersion } from '../../learn/steer.ts';
import { approvalOf, inForce, isPinned, playbookOf } from '../../learn/versions.ts';
import { count } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { iso, minuteText } from '../../lib/time.ts';
import { show, table } from '../support/output.ts';
import { entryLines, keyLines, ruleLines } from './playbook-text.ts';

export default async function showPlaybook(options: JournalOptions): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const current = inForce(journal, setup);
  const { version, createdAt, rules } = current;
  const edge = edgeReport(journal, setup);
  const { params } = playbookOf(current, edge.size_ceiling_pct);
  const history = playbookHistory(journal, setup);
  const { update } = setup.playbook;
  const bounds = completeBounds(setup.playbook.params);
  const value = {
    version,
    created_at: history.length > 0 ? iso(createdAt) : null,
    pinned: isPinned(journal),
    approval: approvalOf(setup),
    params,
    bounds,
    edge,
    swinging: swingingNow(history),
    rules: rules.map((rule) => ruleDetails(rule)),
    awaiting_approval: history.find(({ outcome }) => outcome === 'awaiting_approval') ?? null,
  };

  const rows = namesInUse(params).map((name) => {
    const { start, min, max } = bounds[name];
    return [
      name,
      ...[params[name], start, min, max].map(String),
      value.swinging.includes(name) ? 'swings back and forth' : '',
      params[name] < current.params[name] ? `held down from ${current.params[name]} by the ceiling` : '',
    ];
  });
  show(options, value, () => [
    `Version ${version}${value.created_at ? `, since ${minuteText(createdAt)} UTC` : ''}.`,
    value.pinned
      ? 'Pinned: no update runs until `looptrader playbook unpin`.'
      : nextUpdate(journal.state.get(SCHEDULE_STATE), update),
    '',
    ...table(['parameter', 'now', 'start', 'min', 'max', '', ''], rows),
    '',
    edge.sentence,
    '',
    ...(rules.length > 0 ? value.rules.flatMap(ruleLines) : ['No rules.']),
    ...(value.awaiting_approval ? ['', ...entryLines(value.awaiting_approval)] : []),
  ]);
}

function nextUpdate(queue: ScheduleState | undefined, update: Setup['playbook']['update']): string {
  if (!queue) return 'No update has run yet.';
  if (queue.attempts > 0)
    return `An update is due. If it is not running now, it is tried again at ${minuteText(queue.retryAt)} UTC.`;
  const reviews = update.reviews - queue.reviews;
  if (reviews <= 0) return 'An update is due.';
  return `Next update: after ${count(reviews, 'more review')}, or at ${minuteText(queue.updatedAt + update.every)} UTC.`;
}

export async function log(options: JournalOptions & { all?: boolean }): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const history = playbookHistory(journal, setup);
  const wanted = options.all ? history : history.filter(({ version }) => version !== null);
  const entries = wanted.slice(-(options.limit ?? wanted.length));

  const hidden = history.length - wanted.length;
  const waiting = history.filter((entry) => entry.outcome === 'awaiting_approval' && !entries.includes(entry));
  show(options, entries, () => [
    ...[...entries, ...waiting].flatMap((entry) => [...entryLines(entry), '']),
    ...keyLines([...entries, ...waiting]),
    ...(history.length === 0 ? ['No version is stored yet: the loop stores the first when it starts.'] : []),
    ...(hidden > 0 ? [`--all also shows ${count(hidden, 'proposal')} that did not become a version.`] : []),
  ]);
}

export async function diff(options: JournalOptions, from?: number, to?: number): Promise<void> {
  const { journal, setup } = await openJournal(options);
  const after = to === undefined ? inForce(journal, setup) : requireVersion(journal, setup, to);
  const before = requireVersion(journal, setup, from ?? Math.max(1, after.version - 1));
  const [low, high] = [Math.min(before.version, after.version), Math.max(before.version, after.version)];
  const versions = playbookHistory(journal, setup).filter(({ version }) => version && version > low && version <= high);
  const changes = changesBetween(before, after);

  show(options, { from: before.version, to: after.version, changes, versions }, () => [
    `From version ${before.version} to version ${after.version}:`,
    ...(changes.length > 0 ? changes : ['no difference']).map((change) => `  ${oneLine(change)}`),
    '',
    ...versions.flatMap((entry) => [...entryLines(entry), '']),
    ...keyLines(versions),
  ]);
}
