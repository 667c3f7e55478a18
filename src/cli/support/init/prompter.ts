import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Failure, InputError } from '../../../lib/errors.ts';
import { remark } from '../output.ts';

const MAX_TRIES = 5;

/** Asks questions on the terminal. It echoes the typing itself, so that it can hide a secret. */
export class Prompter {
  #hidden = false;
  readonly #terminal = createInterface({
    input: process.stdin,
    output: new Writable({
      write: (chunk, _encoding, done) => {
        if (!this.#hidden) process.stderr.write(chunk);
        done();
      },
    }),
    terminal: true,
    historySize: 0,
  });
  readonly #lines = this.#terminal[Symbol.asyncIterator]();

  /** Repeats the question while `accept` throws `InputError`. An empty answer is passed as undefined. */
  async ask<T>(question: string, accept: (answer: string | undefined) => T, { hidden = false } = {}): Promise<T> {
    for (let tries = 1; ; tries++) {
      const answer = await this.#read(question, hidden);
      try {
        return accept(answer || undefined);
      } catch (error) {
        if (!(error instanceof InputError) || tries === MAX_TRIES) throw error;
        remark(`  ${error.message}`);
      }
    }
  }

  close(): void {
    this.#terminal.close();
  }

  async #read(question: string, hidden: boolean): Promise<string> {
    this.#terminal.setPrompt(`${question}${hidden ? ' (hidden)' : ''}: `);
    this.#terminal.prompt();
    this.#hidden = hidden;
    const { done, value } = await this.#lines.next();
    this.#hidden = false;
    if (hidden || done) remark('');
    if (done) throw new Failure('Stopped. Nothing was written.');
    return value.trim();
  }
}
