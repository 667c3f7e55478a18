/** The machine's two clocks, in milliseconds. */
export interface Clocks {
  /** The wall clock, which NTP or a person can step. */
  now(): number;
  /** A clock that never steps, and that every process on the machine shares. */
  monotonic(): number;
}

export type MachineClock = Pick<Clocks, 'now'> & Partial<Clocks>;

/** If the clock has no monotonic reading, as in a short command or a test, its wall time is used for both. */
export const clocksOf = (clock: MachineClock): Clocks => ({
  now: () => clock.now(),
  monotonic: () => clock.monotonic?.() ?? clock.now(),
});
