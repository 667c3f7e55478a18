import { coinOf, type Setup } from '../../domain/setup.ts';

/** What every sentence about a trade needs to know of the bot. */
export interface Subject {
  /** Whose money a trade moves. Replays and the demo trade on paper. */
  account: 'paper' | 'testnet' | 'live';
  coin: string;
}

export const subjectOf = ({ mode, symbol }: Pick<Setup, 'mode' | 'symbol'>): Subject => ({
  account: mode === 'live' || mode === 'testnet' ? mode : 'paper',
  coin: coinOf(symbol),
});
