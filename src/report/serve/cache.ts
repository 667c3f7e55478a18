import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Clock } from '../../domain/ports.ts';
import type { Setup } from '../../domain/setup.ts';
import { packagePath } from '../../lib/paths.ts';
import { MINUTE_MS, SECOND_MS } from '../../lib/time.ts';
import type { PageBuildJob } from './builder.ts';

const BUILD_TIMEOUT_MS = 2 * MINUTE_MS;
const RETRY_AFTER_MS = 30 * SECOND_MS;

/** The builder is an entry of its own in the bundle, or its source file when we run from source. */
const BUILDER = join(import.meta.dirname, `builder${extname(import.meta.filename)}`);

/**
 * The page's data, as a file beside the journal. Reading years of journal takes a second and more memory than the
 * daemon has to spare, so a short-lived process does it: one at a time, and only when the journal has changed.
 */
export class PageCache {
  readonly #journalPath: string;
  readonly #path: string;
  readonly #stop = new AbortController();
  #revision: string | null = null;
  #building: Promise<void> | null = null;
  #retryAt = 0;
  readonly #setup: Setup;
  readonly #clock: Clock;

  constructor(journalPath: string, setup: Setup, clock: Clock) {
    this.#setup = setup;
    this.#clock = clock;
    this.#journalPath = resolve(journalPath);
    this.#path = `${this.#journalPath}.page`;
  }

  /** The file and the revision it holds, which is an older one if a build was already under way. */
  async get(revision: string): Promise<{ path: string; revision: string | null }> {
    if (revision !== this.#revision) {
      if (this.#clock.now() < this.#retryAt) throw new Error('the last build failed a moment ago');
      this.#building ??= this.#build(revision).finally(() => {
        this.#building = null;
      });
      await this.#building;
    }
    return { path: this.#path, revision: this.#revision };
  }

  /** Makes the next request rebuild the file, after it was found to be missing. */
  forget(): void {
    this.#revision = null;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#building?.catch(() => {});
    for (const path of [this.#path, `${this.#path}.new`]) rmSync(path, { force: true });
  }

  async #build(revision: string): Promise<void> {
    const job: PageBuildJob = {
      journalPath: this.#journalPath,
      setup: this.#setup,
      now: this.#clock.now(),
      out: this.#path,
    };
    try {
      // An empty environment: the builder has no use for a key.
      await promisify(execFile)(process.execPath, [BUILDER, JSON.stringify(job)], {
        cwd: packagePath(''),
        env: {},
        timeout: BUILD_TIMEOUT_MS,
        signal: this.#stop.signal,
      });
      this.#revision = revision;
    } catch (error) {
      this.#retryAt = this.#clock.now() + RETRY_AFTER_MS;
      throw error;
    }
  }
}
