import { knowledgeCutoff } from '../../adapters/claude/cost.ts';
import { BLOCKERS } from '../../decide/decision.ts';
import type { FundingRate } from '../../execute/broker.ts';
import type { Journal } from '../../journal/journal.ts';
import { ReportStore } from '../../journal/report.ts';
import { count, percent } from '../../lib/format.ts';
import { DAY_MS, iso } from '../../lib/time.ts';
import type { Summary } from '../summary.ts';
import { sendsOrders } from './modes.ts';

/** Something a reader must know before believing the figures. */
export interface Caveat {
  name: string;
  title: string;
  text: string;
}

/** A few lost candles are part of any record. */
const UNANSWERED_WORTH_SAYING_PCT = 5;

const MODES: Partial<Record<Summary['mode'], Omit<Caveat, 'name'>>> = {
  demo: {
    title: 'Synthetic data',
    text: 'These prices and headlines are made up. The results say nothing about any real market.',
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

export function caveatsOf(journal: Journal, summary: Summary): Caveat[] {
  const store = journal.store(ReportStore);
  const analysts = store.analysts();
  const found = {
    mode: MODES[summary.mode],
    rules_analyst: summary.analyst === 'rules' && {
      title: 'No model spoke',
      text: 'The analyst is "rules", a fixed baseline. This does not show how Claude would do.',
    },
    mixed_analysts: analysts.length > 1 && {
      title: 'More than one analyst',
      text: `The results mix ${analysts.map(({ analyst, decisions }) => `${analyst} (${count(decisions, 'decision')})`).join(' and ')}.`,
    },
    unanswered: unansweredCaveat(store.unanswered(), summary),
    training_data: trainingCaveat(summary),
    funding: fundingCaveat(journal.candles.funding(), summary),
    news: newsCaveat(store.entries()),
    drawdown_breaker: summary.drawdown_tripped_at !== null && {
      title: 'Stopped by the drawdown breaker',
      text: `It tripped on ${summary.drawdown_tripped_at.slice(0, 10)}, and no trade has been opened since.`,
    },
  };
  return Object.entries(found).flatMap(([name, caveat]) => (caveat ? { name, ...caveat } : []));
}

function unansweredCaveat(causes: ReturnType<ReportStore['unanswered']>, { decisions }: Summary) {
  const [commonest] = causes;
  const lost = causes.reduce((sum, { candles }) => sum + candles, 0);
  const lostPct = (100 * lost) / decisions;
  if (!commonest || lostPct <= UNANSWERED_WORTH_SAYING_PCT) return null;
  const why = `${causes.length > 1 ? 'most often ' : ''}because ${BLOCKERS[commonest.cause]}`;
  return {
    title: 'The analyst was silent',
    text: `${lost} of ${count(decisions, 'candle')} (${percent(lostPct, 0)}) got no signal, ${why}.`,
  };
}

function trainingCaveat({ mode, analyst, from }: Summary) {
  if (mode !== 'replay' || analyst === 'rules' || from === null) return null;
  const cutoff = knowledgeCutoff(analyst);
  if (cutoff !== null && Date.parse(from) >= cutoff) return null;
  const dates = cutoff === null ? 'these dates' : `dates before ${iso(cutoff).slice(0, 10)}`;
  return {
    title: 'The model may remember this market',
    text: `${analyst} may have been trained on ${dates}, which can make a replay look better than the future will.`,
  };
}

/** Venues settle funding every eight hours or oftener, so a day without a rate is a day of missing data. */
function fundingCaveat(rates: readonly FundingRate[], { mode, from, to }: Summary) {
  // With real orders, funding is booked from the venue's own ledger.
  if (sendsOrders(mode) || from === null || to === null) return null;
  const [start, end] = [Date.parse(from), Date.parse(to)];
  const times = [start, ...rates.map(({ time }) => time).filter((time) => time > start && time < end), end];
  const gapsMs = times.slice(1).map((time, index) => time - (times[index] ?? time));
  const missingMs = gapsMs.reduce((sum, gapMs) => sum + (gapMs > DAY_MS ? gapMs : 0), 0);
  if (missingMs === 0) return null;
  const part = times.length === 2 ? 'this period' : `${count(Math.round(missingMs / DAY_MS), 'day')} of this period`;
  return { title: 'Funding is missing', text: `There are no rates for ${part}, so none was charged for it.` };
}

function newsCaveat({ total, withoutNews }: ReturnType<ReportStore['entries']>) {
  if (withoutNews === 0) return null;
  return {
    title: withoutNews === total ? 'News is missing' : 'Some entries had no news',
    text: `${withoutNews} of ${count(total, 'trade')} (${percent((100 * withoutNews) / total, 0)}) began with no headline to check the chart against.`,
  };
}
