import { type CallEnd, type CallStart, CallStore, type Payer } from '../../journal/calls.ts';
import type { Journal } from '../../journal/journal.ts';

/** The record of a model's calls. Its budget is counted from here, so a model with its own log has its own budget. */
export interface CallLog extends Pick<CallStore, 'lastTokens' | 'paidUsd'> {
  totalCostUsd(from: number, to: number): number;
  /** Records a call durably before it is sent, and returns its id. */
  begin(call: CallStart): number;
  end(id: number, call: CallEnd): void;
  /** Records a call that the reply cache answered, and returns its id. */
  addCached(call: CallStart & CallEnd): number;
}

export function journalCallLog(journal: Journal, payer: Payer): CallLog {
  const store = journal.store(CallStore);
  return {
    lastTokens: (purpose, model, from) => store.lastTokens(purpose, model, from, payer),
    totalCostUsd: (from, to) => store.spentUsd(payer, from, to),
    paidUsd: () => store.paidUsdBy(payer),
    begin(call) {
      let id = 0;
      journal.durably(() => {
        id = store.begin(call, payer);
      });
      return id;
    },
    end: (id, call) => journal.transaction(() => store.end(id, call)),
    addCached: (call) =>
      journal.transaction(() => {
        const id = store.begin(call, payer);
        store.end(id, call);
        return id;
      }),
  };
}

/** A log that keeps nothing, for a model that is asked only once. */
export const NO_CALL_LOG: CallLog = {
  lastTokens: () => undefined,
  totalCostUsd: () => 0,
  paidUsd: () => 0,
  begin: () => 0,
  end: () => {},
  addCached: () => 0,
};
