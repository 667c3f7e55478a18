// A person's commands on trading. The CLI and Telegram store them, and the guard reads them each round.
import type { LoopEvent } from '../domain/events.ts';
import type { ExitCommand } from '../domain/trade.ts';
import type { Journal } from '../journal/journal.ts';
import type { StateKey } from '../journal/state.ts';
import { DAY_MS, durationMs, SECOND_MS, YEAR_DAYS } from '../lib/time.ts';

export type Command = 'pause' | 'resume' | ExitCommand;

/** What a person has asked for. The counts let the guard tell a new command from one that it has carried out. */
export interface Control {
  paused: boolean;
  /** When a timed pause ends. */
  until?: number;
  resumes: number;
  flattens: number;
  closes?: number;
}

const CONTROL: StateKey<Control> = 'control';

/** A timed pause that is over at `now` reads as no pause. Its end is not a resume, so it lifts no breaker. */
export function readControl(journal: Journal, now = 0): Control {
  const control = journal.state.get(CONTROL) ?? { paused: false, resumes: 0, flattens: 0 };
  const { until = Infinity, ...withoutEnd } = control;
  return now < until ? control : { ...withoutEnd, paused: false };
}

/**
 * Stores a command and returns the result. `flatten` also pauses, while `close` leaves any pause as it is.
 * `until` ends a pause, but is ignored while a pause without an end is in force.
 */
export function command(journal: Journal, name: Command, until?: number): Control {
  return journal.transaction(() => {
    const before = readControl(journal);
    const control: Control =
      name === 'close'
        ? { ...before, closes: (before.closes ?? 0) + 1 }
        : {
            ...before,
            paused: name !== 'resume',
            until: before.paused && !before.until ? undefined : until,
            resumes: before.resumes + Number(name === 'resume'),
            flattens: before.flattens + Number(name === 'flatten'),
          };
    journal.state.set(CONTROL, control);
    return control;
  });
}

/** Parses the length of a pause, such as "90m" or "2h". Returns undefined unless it is from a second to a year. */
export function pauseLengthMs(text: string): number | undefined {
  const ms = durationMs(text);
  return ms >= SECOND_MS && ms <= YEAR_DAYS * DAY_MS ? ms : undefined;
}

/** Returns the exit command that has not been carried out yet, if there is one. */
export function exitAsked(done: Control, asked: Control): ExitCommand | null {
  if (asked.flattens > done.flattens) return 'flatten';
  return (asked.closes ?? 0) > (done.closes ?? 0) ? 'close' : null;
}

/** The events that announce the change from the commands already carried out to those now asked for. */
export function* controlEvents(done: Control, asked: Control): Generator<LoopEvent> {
  const type = 'control';
  const exit = exitAsked(done, asked);
  if (exit) yield { type, command: exit };
  if (exit !== 'flatten' && asked.paused && (!done.paused || asked.until !== done.until))
    yield { type, command: 'pause', until: asked.until };
  if (asked.paused) return;
  if (asked.resumes > done.resumes) yield { type, command: 'resume' };
  else if (done.until) yield { type, command: 'pause_ended' };
}
