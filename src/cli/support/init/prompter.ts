import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Failure, InputError } from '../../../lib/errors.ts';
import { remark } from '../output.ts';

const MAX_TRIES = 5;

/** Questions on the terminal. It does its own echoing, so that it can leave a secret out. */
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

  /** Asks until `accept` throws no InputError. A bare Enter is undefined. */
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
