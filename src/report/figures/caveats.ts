import { type ModelMemory, type PartFigures, UNNAMED_ANALYST } from '../../backtest/figures.ts';
import { PLANTED } from '../../backtest/planted.ts';
import { REPLAY_RECORD, type Tally } from '../../backtest/tally.ts';
import type { FundingRate } from '../../domain/broker.ts';
import { BLOCKERS, type Blocker } from '../../domain/decision.ts';
import { sendsOrders } from '../../domain/modes.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { count, percent, signed } from '../../lib/format.ts';
import { oneLine } from '../../lib/text.ts';
import { DAY_MS } from '../../lib/time.ts';
import { ENOUGH_TRADES, type Summary } from './summary.ts';

/** A warning that a reader needs in order to judge the figures, such as simulated fills or missing data. */
export interface Caveat {
  name: string;
  title: string;
  text: string;
}

/** Every run has a few candles without a signal or news, so only a larger share than this gets a caveat. */
const MAX_UNREPORTED_PCT = 5;
const MAX_HOLES_NAMED = 5;

export const caveatLine = ({ title, text }: Caveat): string => oneLine(`${title}. ${text}`);

const MODES: Partial<Record<Summary['mode'], Omit<Caveat, 'name'>>> = {
  demo: {
    title: 'Synthetic data',
    text: 'These prices and headlines are made up, and built to trend. The results say nothing about any real market.',
  },
  replay: {
    title: 'A replay',
    text: 'The candles come from a file and are taken to be of the symbol named. Fills are simulated, and real ones can be worse.',
  },
  paper: { title: 'Paper trading', text: 'Prices are real and fills are simulated. No order is ever sent.' },
  testnet: {
    title: 'Play money',
    text: "Orders go to the venue's demo service, whose prices and fills differ from the real one's.",
  },
};

/**
 * Lists the caveats for both the page and the terminal. A replay may not store every decision, so its tally is used.
 */
export function caveatsOf(journal: Journal, summary: Summary): Caveat[] {
  const store = journal.store(ReportStore);
  const analysts = store.analysts();
  const tally = journal.state.get(REPLAY_RECORD);
  const decisions = tally?.decisions ?? summary.decisions;
  const found = {
    mode: MODES[summary.mode],
    ...(tally && replayCaveats(tally, summary)),
    files: tally?.fileNotes.length ? { title: 'How the inputs were read', text: tally.fileNotes.join(' ') } : null,
    rules_analyst: summary.analyst === 'rules' && {
      title: 'No model was asked',
      text: 'These signals come from "rules", a fixed baseline. They do not show how a model would do.',
    },
    planted_analyst: summary.mode === 'demo' &&
      analysts.some(({ analyst }) => analyst === PLANTED) && {
        title: 'An analyst that cheats',
        text: `"${PLANTED}" is shown part of the next day's move, to demonstrate a promotion. No real analyst can earn this.`,
      },
    mixed_analysts: analysts.length > 1 && {
      title: 'More than one analyst',
      text: `The results mix ${analysts.map(({ analyst, decisions }) => `${analyst} (${count(decisions, 'decision')})`).join(' and ')}.`,
    },
    unanswered: unansweredCaveat(tally ? unansweredIn(tally) : store.unanswered(), decisions),
    training_data: trainingCaveat(summary),
    funding: fundingCaveat(journal.candles.funding(), summary),
    news: newsCaveat(store.entries(), tally),
    drawdown_breaker: summary.drawdown_tripped_at !== null && {
      title: 'Stopped by the drawdown breaker',
      text: `It tripped on ${summary.drawdown_tripped_at.slice(0, 10)}, and no trade has been opened since.`,
    },
  };
  return Object.entries(found).flatMap(([name, caveat]) => (caveat ? { name, ...caveat } : []));
}

function replayCaveats({ left_by_budget: left, holes, gaps, blocked }: Tally, { trades, to }: Summary) {
  const named = holes.slice(0, MAX_HOLES_NAMED).map(({ from, to }) => {
    const days = count(Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS), 'day');
    return `${days} from ${from.slice(0, 10)} to ${to.slice(0, 10)}`;
  });
  if (holes.length > named.length) named.push(`${holes.length - named.length} more`);
  const untraded = [
    blocked.price_moved && `The next open was too far from the close for ${count(blocked.price_moved, 'signal')}.`,
    blocked.min_order && `${count(blocked.min_order, 'order')} fell below the minimum size.`,
  ].filter(Boolean);

  return {
    budget: left !== null && {
      title: 'The budget ran out',
      text: `The replay ended on ${to?.slice(0, 10)} with ${count(left, 'candle')} left, and every figure stops there. Run it again to go further; stored replies are not paid for twice.`,
    },
    few_trades: trades < ENOUGH_TRADES && {
      title: 'Too few trades to tell',
      text: `With fewer than ${ENOUGH_TRADES}, skill cannot be told from luck.`,
    },
    holes: holes.length > 0 && {
      title: `The candles have ${count(holes.length, 'hole')}`,
      text: `Nothing is known of ${named.join('; ')}. Any position was closed at the last price before a hole, so only buy-and-hold gains or loses across one.`,
    },
    gaps: gaps > 0 && {
      title: `The candles have ${count(gaps, 'short gap')}`,
      text: 'A short gap is taken for a closed market, as at a weekend, and positions are held through it.',
    },
    untraded: untraded.length > 0 && { title: 'Some signals were not traded', text: untraded.join(' ') },
  };
}

type Cause = { cause: Blocker; candles: number };

/**
 * An answered signal on the last candle, or just before a hole, is also tallied as `stale_data`, so those are
 * subtracted.
 */
function unansweredIn({ blocked, holes }: Tally): Cause[] {
  const causes: Cause[] = [
    { cause: 'analyst_failed', candles: blocked.analyst_failed ?? 0 },
    { cause: 'stale_data', candles: (blocked.stale_data ?? 0) - holes.length - 1 },
  ];
  return causes.filter(({ candles }) => candles > 0).toSorted((a, b) => b.candles - a.candles);
}

function unansweredCaveat(causes: readonly Cause[], decisions: number) {
  const [commonest] = causes;
  const lost = causes.reduce((sum, { candles }) => sum + candles, 0);
  const lostPct = (100 * lost) / decisions;
  if (!commonest || lostPct <= MAX_UNREPORTED_PCT) return null;
  const why = `${causes.length > 1 ? 'most often ' : ''}because ${BLOCKERS[commonest.cause]}`;
  return {
    title: 'The analyst was silent',
    text: `${lost} of ${count(decisions, 'candle')} (${percent(lostPct, 0)}) got no signal, ${why}.`,
  };
}

function trainingCaveat({ mode, analyst, from, model_memory: memory }: Summary) {
  if (mode !== 'replay' || analyst === 'rules' || from === null || memory?.before.days === 0) return null;
  if (analyst === UNNAMED_ANALYST) return null;
  return { title: 'The model may remember this market', text: memoryText(analyst, memory) };
}

/** Gives the results before and after a model's training cutoff apart, since only the later ones are evidence. */
export function memoryText(analyst: string, memory: ModelMemory): string {
  if (!memory)
    return `${analyst} may have been trained on these dates. Its cutoff is not known, so no day is evidence.`;
  const { cutoff, before, after } = memory;
  const result = ({ days, return_pct: returnPct, trades }: PartFigures) =>
    `${signed(returnPct)}% in ${count(Math.ceil(days), 'day')} and ${count(trades, 'trade')}`;
  const later = after.days > 0 ? `Only the result after it is: ${result(after)}.` : 'No day lies after the cutoff.';
  return `${analyst} may have been trained on dates before ${cutoff.slice(0, 10)}, so the result until then is not evidence: ${result(before)}. ${later}`;
}

/** Venues settle funding at least every eight hours, so a day without a rate means that data is missing. */
function fundingCaveat(rates: readonly FundingRate[], { mode, from, to }: Summary) {
  // With real orders, funding is booked from the venue's own ledger.
  if (sendsOrders(mode) || from === null || to === null) return null;
  const [start, end] = [Date.parse(from), Date.parse(to)];
  const times = [start, ...rates.map(({ time }) => time).filter((time) => time > start && time < end), end];
  const gapsMs = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const missingMs = gapsMs.reduce((sum, gapMs) => sum + (gapMs > DAY_MS ? gapMs : 0), 0);
  if (missingMs === 0) return null;
  const days = (ms: number) => count(Math.round(ms / DAY_MS), 'day');
  const part = times.length === 2 ? 'this period' : `${days(missingMs)} of the ${days(end - start)} traded`;
  return { title: 'Funding is missing', text: `There are no rates for ${part}, so none was charged for it.` };
}

function newsCaveat({ total, withoutNews }: ReturnType<ReportStore['entries']>, tally: Tally | undefined) {
  const { without_news: decidedWithoutNews = 0, decisions = 0 } = tally ?? {};
  const share = (part: number, whole: number, noun: string) =>
    `${part} of ${count(whole, noun)} (${percent((100 * part) / whole, 0)})`;
  const oftenWithoutNews = 100 * decidedWithoutNews > MAX_UNREPORTED_PCT * decisions;
  const parts = [
    oftenWithoutNews && `${share(decidedWithoutNews, decisions, 'candle')} were decided`,
    withoutNews > 0 && `${share(withoutNews, total, 'trade')} began`,
  ].filter(Boolean);
  if (parts.length === 0) return null;
  return {
    title: oftenWithoutNews || withoutNews === total ? 'News is missing' : 'Some entries had no news',
    text: `${parts.join(', and ')} with no headline to check the chart against.`,
  };
}
