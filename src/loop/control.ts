import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';

export type Command = 'pause' | 'resume' | 'flatten';

/** What a person has asked for. The CLI and Telegram write it, and the guard reads it every round. */
export interface Control {
  paused: boolean;
  /** Counts, so that the guard can tell a new command from one it has carried out. */
  resumes: number;
  flattens: number;
}

const CONTROL: StateKey<Control> = 'control';

export const readControl = (journal: Journal): Control =>
  journal.state.get(CONTROL) ?? { paused: false, resumes: 0, flattens: 0 };

/** `flatten` also pauses, or the next signal would open a new position. */
export function command(journal: Journal, name: Command): void {
  journal.transaction(() => {
    const { resumes, flattens } = readControl(journal);
    journal.state.set(CONTROL, {
      paused: name !== 'resume',
      resumes: resumes + Number(name === 'resume'),
      flattens: flattens + Number(name === 'flatten'),
    });
  });
}
