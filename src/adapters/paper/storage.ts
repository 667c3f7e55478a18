import type { Alerts } from '../../domain/events.ts';
import type { Journal } from '../../journal/journal.ts';
import type { StateKey } from '../../journal/state.ts';
import { messageOf } from '../../lib/errors.ts';
import type { PaperState, PaperStorage } from './broker.ts';

const PAPER: StateKey<PaperState> = 'paper';

/** Keeps the paper account in the journal. On a full disk it lives on in memory, so its stop still works. */
export function journalStorage(journal: Journal, alerts: Alerts): PaperStorage {
  return {
    load: () => journal.state.get(PAPER),
    save(state) {
      try {
        journal.state.set(PAPER, state);
      } catch (error) {
        alerts.raise('journal', messageOf(error));
      }
    },
  };
}
