// The page's list of decisions, with the cause of each one's outcome.
import { BLOCKERS, type Blocker } from '../../domain/decision.ts';
import { formatNumber } from '../../lib/format.ts';
import type { ListedDecision } from '../page/data.ts';
import { type Child, el } from './dom.ts';
import { PagedList } from './list.ts';
import { note, pill, when, words } from './widgets.ts';

const LEFT_OUT = 'Reason left out, to keep the page small.';
const UNDER_THE_FLOOR = 'under the floor';
/** A range with more changes of the floor than this names only the latest ones. */
const MOST_FLOORS = 5;

/** Short names for the blockers whose identifiers would not explain themselves. */
const BLOCKER_NAMES: Partial<Record<Blocker, string>> = {
  min_confidence: UNDER_THE_FLOOR,
  budget: 'budget spent',
  late: 'answer too late',
  min_order: 'order too small',
  side: 'side not allowed',
  venue: 'venue refused',
};

export function decisionList(): PagedList<ListedDecision> {
  return new PagedList({
    name: 'decisions',
    header: ['Candle closed', 'Action', 'Confidence / floor', 'Outcome', 'Reason'],
    pageSize: 12,
    whenEmpty: 'No candle has been decided yet.',
    keyOf: ({ time }) => time,
    dayOf: ({ time }) => time.slice(0, 10),
    textOf: (one) => [when(one.time), actionOf(one), causeOf(one), one.reason, explanationOf(one)].join('\n'),
    facets: [
      { label: 'Action', of: actionOf },
      { label: 'Outcome', of: causeOf, spread: true },
    ],
    about: floorsOf,
    cells: (decision) => [
      when(decision.time),
      actionOf(decision),
      confidenceOf(decision),
      outcomeOf(decision),
      el('span.faint', decision.reason ?? LEFT_OUT),
    ],
    details: detailsOf,
  });
}

const actionOf = ({ action, answered }: ListedDecision): string => (answered ? words(action) : 'no signal');

/** An analyst that is told the floor holds when it is less sure than that, so such a hold is the floor's doing. */
function causeOf({ blocked_by, executed, holding, direction, confidence, floor }: ListedDecision): string {
  if (blocked_by) return BLOCKER_NAMES[blocked_by] ?? words(blocked_by);
  if (executed) return 'executed';
  if (holding) return 'kept the position';
  if (direction === 'none') return 'saw no direction';
  return floor !== null && confidence < floor ? UNDER_THE_FLOOR : 'chose to wait';
}

export function outcomeOf(decision: ListedDecision): HTMLElement {
  const cause = causeOf(decision);
  if (decision.executed) return pill(cause, 'info');
  if (decision.blocked_by || cause === UNDER_THE_FLOOR) return pill(cause, decision.answered ? 'warn' : 'bad');
  return el('span.faint', cause);
}

function confidenceOf({ answered, confidence, floor }: ListedDecision): Child {
  return (
    answered && el('span', formatNumber(confidence), floor !== null && el('span.faint', ` / ${formatNumber(floor)}`))
  );
}

function explanationOf(decision: ListedDecision): string {
  const { blocked_by, blocked_detail, reason, direction, confidence, floor } = decision;
  if (blocked_by) return `Blocked: ${BLOCKERS[blocked_by]}. ${blocked_detail === reason ? '' : (blocked_detail ?? '')}`;
  if (causeOf(decision) !== UNDER_THE_FLOOR) return '';
  return `The analyst leaned ${direction} with confidence ${formatNumber(confidence)}, under the floor of ${floor}.`;
}

function detailsOf(decision: ListedDecision): Child[] {
  const { reason, answered, direction, confidence, technical_view, news_view } = decision;
  const views = `Direction ${direction}, confidence ${formatNumber(confidence)}, chart ${technical_view}, news ${words(news_view)} · `;
  const explanation = explanationOf(decision);
  return [
    el(
      'div',
      el('p.prose', reason ?? LEFT_OUT),
      explanation && el('p.prose.warn', explanation),
      note(answered && views, `${decision.analyst}, playbook ${decision.playbook_version}`),
    ),
  ];
}

/** Names each confidence floor that was in force for these decisions, with its first day among them. */
function floorsOf(newestFirst: readonly ListedDecision[]): Child {
  const known = newestFirst.filter(({ floor }) => floor !== null);
  const starts = known.filter(({ floor }, index) => floor !== known[index + 1]?.floor);
  const spells = starts.slice(0, MOST_FLOORS).map(({ floor, time }) => `${floor} from ${time.slice(0, 10)}`);
  const earlier = starts.length > MOST_FLOORS ? '…, ' : '';
  return spells.length > 0 && `Confidence floor in force: ${earlier}${spells.reverse().join(', ')}.`;
}
