import type { Journal } from '../../src/journal/journal.ts';

/** Called before and after every write. If it returns true, the process is killed at that point. */
export type KillHook = (moment: 'before' | 'after', target: 'venue' | 'journal') => boolean;

/**
 * Simulates one daemon process, from its start to `kill -9`. Running code cannot be stopped, so a killed process is
 * isolated instead: the journal refuses its writes, and its next request is never sent or answered.
 */
export class SimulatedProcess {
  dead = false;
  readonly #hung = Promise.withResolvers<undefined>();
  readonly #journal: Journal;
  readonly #venueFetch: typeof fetch;
  readonly #machine: { shouldKill: KillHook; diskFull: boolean };

  constructor(journal: Journal, venueFetch: typeof fetch, machine: { shouldKill: KillHook; diskFull: boolean }) {
    this.#journal = journal;
    this.#venueFetch = venueFetch;
    this.#machine = machine;
    journal.db.pragma('query_only = OFF');
    journal.transaction = (work) => this.#transaction(work);
  }

  readonly fetch: typeof fetch = async (url, init) => {
    const writing = init?.method !== 'GET';
    if (writing) this.#maybeKill('before', 'venue');
    if (this.dead) return this.hang();
    const reply = this.#venueFetch(url, init);
    await reply.catch(() => {});
    if (writing) this.#maybeKill('after', 'venue');
    return this.dead ? this.hang() : reply;
  };

  kill(): void {
    this.dead = true;
    this.#journal.db.pragma('query_only = ON');
  }

  /** Returns a promise that never settles, on which the code of a killed process waits. */
  hang(): Promise<never> {
    this.#hung.resolve(undefined);
    // A shared promise would keep every killed process in memory.
    return new Promise(() => {});
  }

  /** Resolves when the job has finished, or the process has been killed and hangs. */
  run<T>(job: Promise<T>): Promise<T | undefined> {
    const finished = job.catch((error) => (this.dead ? undefined : Promise.reject(error)));
    return Promise.race([finished, this.#hung.promise]);
  }

  #transaction<T>(work: () => T): T {
    const journal = this.#journal;
    const outermost = !journal.db.inTransaction;
    if (outermost) this.#maybeKill('before', 'journal');
    const attempt = this.#machine.diskFull ? () => this.#failAtCommit(work) : work;
    const result = Object.getPrototypeOf(journal).transaction.call(journal, attempt);
    if (outermost) this.#maybeKill('after', 'journal');
    return result;
  }

  #failAtCommit<T>(work: () => T): T {
    const changes = this.#journal.db.prepare('SELECT total_changes()').pluck();
    const before = changes.get();
    const result = work();
    if (changes.get() !== before) throw new Error('database or disk is full');
    return result;
  }

  #maybeKill(...point: Parameters<KillHook>): void {
    if (!this.dead && this.#machine.shouldKill(...point)) this.kill();
  }
}
