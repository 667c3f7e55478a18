import type { Journal } from '../../src/journal/journal.ts';

/** Asked before and after every write. True kills the process at that very point. */
export type Reaper = (moment: 'before' | 'after', target: 'venue' | 'journal') => boolean;

const never = new Promise<never>(() => {});

/**
 * One process, from its start to `kill -9`. Code cannot be stopped in mid-function, so once killed it is cut off:
 * the journal refuses its writes, and its next request is never sent and never answered.
 */
export class Life {
  dead = false;
  readonly #halted: Promise<undefined>;
  #halt = () => {};
  readonly #journal: Journal;
  readonly #venueFetch: typeof fetch;
  readonly #fate: { reaper: Reaper; diskFull: boolean };

  constructor(journal: Journal, venueFetch: typeof fetch, fate: { reaper: Reaper; diskFull: boolean }) {
    this.#journal = journal;
    this.#venueFetch = venueFetch;
    this.#fate = fate;
    this.#halted = new Promise((resolve) => {
      this.#halt = () => resolve(undefined);
    });
    journal.db.pragma('query_only = OFF');
    journal.transaction = (work) => this.#transaction(work);
  }

  readonly fetch: typeof fetch = async (url, init) => {
    const writing = init?.method !== 'GET';
    if (writing) this.#tempt('before', 'venue');
    if (this.dead) return this.hang();
    const reply = this.#venueFetch(url, init);
    await reply.catch(() => {});
    if (writing) this.#tempt('after', 'venue');
    return this.dead ? this.hang() : reply;
  };

  kill(): void {
    this.dead = true;
    this.#journal.db.pragma('query_only = ON');
  }

  /** Where a killed process stays for ever. */
  hang(): Promise<never> {
    this.#halt();
    return never;
  }

  /** Resolves when the job is done, or can do nothing more. */
  run<T>(job: Promise<T>): Promise<T | undefined> {
    const finished = job.catch((error) => (this.dead ? undefined : Promise.reject(error)));
    return Promise.race([finished, this.#halted]);
  }

  #transaction<T>(work: () => T): T {
    const journal = this.#journal;
    const outermost = !journal.db.inTransaction;
    if (outermost) this.#tempt('before', 'journal');
    const attempt = this.#fate.diskFull ? () => this.#failAtCommit(work) : work;
    const result = Object.getPrototypeOf(journal).transaction.call(journal, attempt);
    if (outermost) this.#tempt('after', 'journal');
    return result;
  }

  #failAtCommit<T>(work: () => T): T {
    const changes = this.#journal.db.prepare('SELECT total_changes()').pluck();
    const before = changes.get();
    const result = work();
    if (changes.get() !== before) throw new Error('database or disk is full');
    return result;
  }

  #tempt(...point: Parameters<Reaper>): void {
    if (!this.dead && this.#fate.reaper(...point)) this.kill();
  }
}
