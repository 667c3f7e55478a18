import type { Setup } from '../../loop/setup.ts';

/** The loop ran over recorded or made-up candles, and not at the wall clock. */
export const isHistory = (mode: Setup['mode']): boolean => mode === 'replay' || mode === 'demo';

export const sendsOrders = (mode: Setup['mode']): boolean => mode === 'live' || mode === 'testnet';
