// Proposes moving-average windows for the crossover gate by hill climbing: it tries an untried neighbour of the best
// pair.
import type { WindowsProposer, WindowsTurn } from '../../backtest/crossover/gate.ts';
import { allWindows, MAX_WINDOW, MIN_WINDOW, type Windows } from '../../backtest/crossover/windows.ts';
import { clamp } from '../../lib/numbers.ts';

const FIRST: Windows = { short: 10, long: 30 };

/** Each step multiplies the two windows by these factors. */
const FASTER = { short: 0.5, long: 0.5 };
const SLOWER = { short: 2, long: 2 };
const WIDER = { short: 0.5, long: 1.5 };
const NARROWER = { short: 1.5, long: 0.75 };

/**
 * Faster averages exit a fall sooner, which cuts drawdown. Slower ones make fewer false entries, which raises Sharpe.
 */
const STEPS = { drawdown: [FASTER, NARROWER, WIDER, SLOWER], sharpe: [SLOWER, FASTER, WIDER, NARROWER] };

export const rulesWindows: WindowsProposer = {
  name: 'rules',
  propose: (failures) => ({ ok: true, value: nextPair(failures), costUsd: 0, callId: null }),
};

function nextPair(failures: readonly WindowsTurn[]): Windows {
  const isNew = ({ short, long }: Windows) =>
    !failures.some(({ proposal }) => proposal?.short === short && proposal.long === long);
  const neighbours = failures
    .toSorted((a, b) => merit(b) - merit(a))
    .flatMap(({ proposal, verdict }) => {
      const steps = STEPS[verdict?.failed === 'drawdown' ? 'drawdown' : 'sharpe'];
      return proposal ? steps.map((factors) => scaled(proposal, factors)) : [];
    });
  return [FIRST, ...neighbours].find(isNew) ?? allWindows().find(isNew) ?? FIRST;
}

/** Any pair inside the drawdown limit ranks above every pair outside it. */
function merit({ verdict }: WindowsTurn): number {
  if (!verdict?.score) return -2;
  return verdict.failed === 'drawdown' ? -verdict.score.maxDrawdown : Math.exp(verdict.score.sharpe);
}

function scaled(windows: Windows, factors: Windows): Windows {
  const short = clamp(Math.round(windows.short * factors.short), MIN_WINDOW, MAX_WINDOW - 1);
  return { short, long: clamp(Math.round(windows.long * factors.long), short + 1, MAX_WINDOW) };
}
