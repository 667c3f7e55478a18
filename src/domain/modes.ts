import type { Setup } from './setup.ts';

/** Whether the loop ran over recorded or synthetic candles instead of a live market. */
export const isHistory = (mode: Setup['mode']): boolean => mode === 'replay' || mode === 'demo';

export const sendsOrders = (mode: Setup['mode']): boolean => mode === 'live' || mode === 'testnet';
